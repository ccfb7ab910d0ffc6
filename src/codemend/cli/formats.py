"""The output formats. Each turns a report into lines."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TextIO

from codemend.check.finding import Finding
from codemend.cli.frames import frame
from codemend.cli.terminal import BOLD, RED, Pen
from codemend.project.results import FileReport, Report, short_name
from codemend.project.settings import Settings

Format = Callable[[Report, Settings, TextIO], Iterable[str]]
"""Given the stream only to know whether it shows colour."""


def full(report: Report, settings: Settings, stream: TextIO) -> Iterator[str]:
    pen = Pen(stream)
    for file in report.files:
        for finding in file.findings:
            assert file.document is not None
            yield _headline(file, finding, pen)
            yield from frame(file.document, finding, pen)
            yield ""


def concise(report: Report, settings: Settings, stream: TextIO) -> Iterator[str]:
    pen = Pen(stream)
    for file in report.files:
        for finding in file.findings:
            yield _headline(file, finding, pen) + f" [{finding.fix} fix]" * bool(finding.fix)


def as_json(report: Report, settings: Settings, stream: TextIO) -> Iterator[str]:
    yield _array(report.findings)


FORMATS: dict[str, Format] = {"full": full, "concise": concise, "json": as_json}


def statistics(report: Report, settings: Settings, stream: TextIO) -> Iterator[str]:
    """Count the findings of each symbol, commonest first."""
    fixes: dict[str, Counter[str | None]] = {}
    for finding in (finding for file in report.files for finding in file.findings):
        fixes.setdefault(finding.symbol, Counter())[finding.fix] += 1
    rows = sorted(fixes.items(), key=lambda row: (-row[1].total(), row[0]))
    if settings.output_format == "json":
        yield _array({"symbol": s, "count": n.total(), "safe": n["safe"], "unsafe": n["unsafe"]} for s, n in rows)
    elif rows:
        pen = Pen(stream)
        yield pen(f"{'count':>6}{'safe':>7}{'unsafe':>8}  symbol", BOLD)
        yield from (pen(f"{n.total():>6}{n['safe']:>7}{n['unsafe']:>8}  {symbol}") for symbol, n in rows)


def _array(records: Iterable[object]) -> str:
    lines = ",\n".join(map(json.dumps, records))
    return f"[\n{lines}\n]" if lines else "[]"


def _headline(file: FileReport, finding: Finding, pen: Pen) -> str:
    at = file.position(finding.start)
    place = short_name(file.path) + f":cell {at.cell}" * bool(at.cell) + f":{at.line}:{at.column}:"
    # A message that starts with the symbol need not say it twice.
    symbol = "" if finding.symbol in finding.message else f"{pen(finding.symbol, RED)} "
    return f"{pen(place, BOLD)} {symbol}{pen(finding.message)}"
