"""The one exception that is meant for the user to read."""


class CodemendError(Exception):
    """Bad input or a failed step. The message is one line: what failed, and what to do next."""
