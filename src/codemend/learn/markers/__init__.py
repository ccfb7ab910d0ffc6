"""The second witness: what a release's source says is deprecated. docs/markers.md says what is recognised."""

from codemend.learn.markers.marker import Marker, Signal, Use, What, marker_from_fields
from codemend.learn.markers.reading import read_markers

__all__ = ["Marker", "Signal", "Use", "What", "marker_from_fields", "read_markers"]
