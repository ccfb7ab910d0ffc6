"""The third witness: a library's API, read from its files, in each release and across them."""

from codemend.learn.api.departures import Departure, departures
from codemend.learn.api.history import History
from codemend.learn.api.reader import read_snapshot
from codemend.learn.api.snapshot import SNAPSHOT_FORMAT, Snapshot
from codemend.learn.api.tables import build_api

__all__ = ["SNAPSHOT_FORMAT", "Departure", "History", "Snapshot", "build_api", "departures", "read_snapshot"]
