"""Showing text safely, in colour where that is wanted."""

import os
import re
import sys
import time
from typing import Any, TextIO

BOLD, RED, GREEN, YELLOW, BLUE = "1", "31", "32", "33", "34"

# Control characters, and those that reorder or break a line, could hide code or command the terminal.
_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_PATIENCE_SECONDS = 1.0


def printable(text: str) -> str:
    """Return one line's text with each control character, but for the tab, spelled as an escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def complain(message: str) -> None:
    print(f"{Pen(sys.stderr)('error', RED)}: {printable(message)}", file=sys.stderr)


def counted(number: int, noun: str, plural: str = "s") -> str:
    return f"{number:,} {noun}{plural * (number != 1)}"


class Pen:
    """Makes text printable, and colours it for a terminal. NO_COLOR and FORCE_COLOR overrule that."""

    def __init__(self, stream: TextIO) -> None:
        wanted = os.environ.get("FORCE_COLOR") or (stream.isatty() and os.environ.get("TERM") != "dumb")
        self._coloured = bool(wanted) and not os.environ.get("NO_COLOR")

    def __call__(self, text: str, colour: str | None = None) -> str:
        return f"\x1b[{colour}m{printable(text)}\x1b[0m" if colour and self._coloured else printable(text)


class ProgressBar:
    """Appears on a terminal once the work has taken long enough for a person to wonder."""

    def __init__(self, quiet: bool) -> None:
        self._due = None if quiet or not sys.stderr.isatty() else time.monotonic() + _PATIENCE_SECONDS
        self._bar: Any = None

    def __call__(self, done: int, total: int) -> None:
        if self._bar is None and self._due is not None and time.monotonic() > self._due:
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # Its thread would stop later workers from being forked.
            self._bar = tqdm(total=total, initial=done, unit=" files", leave=False, miniters=1)
        if self._bar is not None:
            self._bar.total = total
            self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
