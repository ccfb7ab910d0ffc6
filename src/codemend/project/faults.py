"""What the user is told when codemend itself goes wrong."""

import os

DEBUG = "CODEMEND_DEBUG"


def describe_fault(error: Exception) -> str:
    """Return a line in place of a traceback, or raise the error again if the user asked for tracebacks."""
    if os.environ.get(DEBUG):
        raise error
    return f"met a fault in codemend ({error!r}); set {DEBUG}=1 for details, and please report it"
