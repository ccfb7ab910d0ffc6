"""Run a library's tests, and record each line of them on which the library warns of a deprecation.

This is a script for the library's own environment, which has no codemend:
`python -c SOURCE MODULE OUTPUT PYTEST-ARGUMENT...`, from the folder that holds the tests.
"""

import importlib
import ipaddress
import itertools
import json
import os
import socket
import sys
import warnings
from collections.abc import Iterator
from types import FrameType, FunctionType, ModuleType
from typing import Any

_CATEGORIES = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)
_HELPERS = ("cryptography", "deprecated", "deprecation", "typing_extensions")
# Rewritten assertions lose their positions.
_OPTIONS = ("-q", "--tb=no", "-p", "no:cacheprovider", "--assert=plain")


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _speaker(frame: FrameType) -> str | None:
    """Return the package that a frame speaks for. A helper speaks for the module or function that it wraps."""
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    if package not in _HELPERS:
        return package
    values = frame.f_locals.values()
    names = [v.__name__ for v in values if isinstance(v, ModuleType)]
    names += [v.__module__ for v in values if isinstance(v, FunctionType | type)]
    return next((name.partition(".")[0] for name in names if not name.startswith((*_HELPERS, "builtins"))), None)


def _keep_to_this_machine(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    try:
        is_here = host in (None, "localhost", b"localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_here = False
    if not is_here:
        raise socket.gaierror("these tests run without a network")


def main(module: str, output: str, *arguments: str) -> int:
    root = os.getcwd() + os.sep
    raised = set()
    warn, warn_explicit = warnings.warn, warnings.warn_explicit

    def note(message: Any, category: Any) -> None:
        kind = type(message) if isinstance(message, Warning) else category or UserWarning
        if not (issubclass(kind, _CATEGORIES) or "deprecat" in f"{kind.__name__} {message}".lower()):
            return
        frames = list(_stack(sys._getframe(2)))
        inner = list(itertools.takewhile(lambda frame: not frame.f_code.co_filename.startswith(root), frames))
        if len(inner) < len(frames) and next(filter(None, map(_speaker, inner)), None) == module:
            code, offset = frames[len(inner)].f_code, frames[len(inner)].f_lasti
            first, last, _, _ = next(itertools.islice(code.co_positions(), offset // 2, None))
            raised.add((code.co_filename.removeprefix(root), first or 0, last or 0, str(message)))

    def noting_warn(message: Any, category: Any = None, stacklevel: int = 1, *rest: Any, **options: Any) -> None:
        note(message, category)
        warn(message, category, stacklevel + 1, *rest, **options)

    def noting_warn_explicit(message: Any, category: Any, *rest: Any, **options: Any) -> None:
        note(message, category)
        warn_explicit(message, category, *rest, **options)

    vars(warnings).update(warn=noting_warn, warn_explicit=noting_warn_explicit)
    sys.addaudithook(_keep_to_this_machine)
    status = importlib.import_module("pytest").main([*_OPTIONS, *arguments])
    with open(output, "w", encoding="utf-8") as file:
        json.dump(sorted(raised), file)
    return int(status)


if __name__ == "__main__":
    # Failing tests are expected: the releases are old, and there is no network.
    sys.exit(0 if main(*sys.argv[1:]) in (0, 1) else 1)
