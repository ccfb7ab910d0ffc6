"""From a library's name, and any sources that the user gives, to its pack."""

from codemend.learn.gather.inputs import Reporter
from codemend.learn.gather.learning import Learned, came_from_index, learn
from codemend.learn.gather.request import Request, parse_request, read_requests

__all__ = ["Learned", "Reporter", "Request", "came_from_index", "learn", "parse_request", "read_requests"]
