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
_WINDOW = 120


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
    for number, hunk in enumerate(_Matcher(old, new).get_grouped_opcodes()):
        if number == 0:
            yield from (b"--- %s\n" % label, b"+++ %s\n" % label)
        yield b"@@ -%s +%s @@\n" % (_range(hunk[0][1], hunk[-1][2]), _range(hunk[0][3], hunk[-1][4]))
        for tag, *bounds in hunk:
            sides = [(b" " if tag == "equal" else b"-", old[bounds[0] : bounds[1]])]
            for sign, lines in sides + [(b"+", new[bounds[2] : bounds[3]])] * (tag != "equal"):
                for line in lines:
                    yield sign + line if line.endswith(b"\n") else sign + line + b"\n"
                    yield from [b"\\ No newline at end of file\n"] * (not line.endswith(b"\n"))


def _range(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + (end > start), end - start)


class _Matcher(difflib.SequenceMatcher[bytes]):
    """Compares a window at a time. On a whole file, difflib's time grows with the square of the changes."""

    def __init__(self, old: list[bytes], new: list[bytes]) -> None:
        super().__init__(None, [], [])
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[difflib.Match]:
        blocks, a, b = [difflib.Match(0, 0, 0)], 0, 0
        while a < len(self._old) and b < len(self._new):
            window = difflib.SequenceMatcher(None, self._old[a : a + _WINDOW], self._new[b : b + _WINDOW])
            *found, end = window.get_matching_blocks()
            # Lines near the window's end may have their real partners beyond it.
            found = [match for match in found if match.a < _WINDOW // 2] or found[:1]
            for i, j, size in found:
                last = blocks[-1]
                if (last.a + last.size, last.b + last.size) == (a + i, b + j):
                    blocks[-1] = last._replace(size=last.size + size)
                else:
                    blocks.append(difflib.Match(a + i, b + j, size))
            reached = found[-1] if found else end
            a, b = a + reached.a + reached.size, b + reached.b + reached.size
        return [*blocks, difflib.Match(len(self._old), len(self._new), 0)]
