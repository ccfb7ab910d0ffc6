"""The second witness: what a release's source says is deprecated."""

from codemend.learn.markers.marker import Marker, Signal, Use, What, marker_from_fields

__all__ = ["Marker", "Signal", "Use", "What", "marker_from_fields"]
