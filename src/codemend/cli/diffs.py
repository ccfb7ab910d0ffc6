"""Changes as a unified diff."""

import difflib
import io
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from codemend.cli.terminal import BLUE, GREEN, RED, Pen
from codemend.project.results import Change, Report, short_name
from codemend.source.document import decode, is_notebook

_COLOURS = {b"-": RED, b"+": GREEN, b"@": BLUE}


def write_diffs(report: Report) -> None:
    """Write exact bytes, which `patch -p0` takes, unless they go to a terminal. A notebook's diff is by cell."""
    lines = [line for file in report.files if file.change for line in _file_diff(file.path, file.change)]
    if sys.stdout.isatty():
        pen = Pen(sys.stdout)
        for line in lines:
            print(pen(line.rstrip(b"\r\n").decode(errors="backslashreplace"), _COLOURS.get(line[:1])))
    else:
        sys.stdout.buffer.write(b"".join(lines))


def _file_diff(path: Path, change: Change) -> Iterator[bytes]:
    name = short_name(path)
    if not is_notebook(path):
        yield from _diff(name, change.before, change.after)
        return
    before, after = ({c.code.number: c.code.text for c in decode(path, d).cells} for d in (change.before, change.after))
    for number, text in before.items():
        old, new = (f"{version}\n".encode(errors="backslashreplace") for version in (text, after.get(number, "")))
        yield from _diff(f"{name}:cell {number}", old, new)


def _diff(name: str, before: bytes, after: bytes) -> Iterator[bytes]:
    # `patch` takes a name with spaces only if a tab ends it.
    label = os.fsencode(name) + b"\t" * (" " in name)
    old, new = (io.BytesIO(data).readlines() for data in (before, after))
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, label, label):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
