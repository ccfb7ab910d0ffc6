"""What `check` and `fix` share."""

import argparse
import contextlib
import gc
import sys

from codemend.cli.formats import FORMATS, statistics
from codemend.cli.options import add_project_options, given_options
from codemend.cli.summary import summary
from codemend.cli.terminal import ProgressBar, complain, printable
from codemend.errors import CodemendError
from codemend.project.results import Report, short_name
from codemend.project.run import Run
from codemend.project.settings import Settings
from codemend.source.document import MAX_NOTEBOOK_BYTES

_STDIN_NAME = "stdin.py"


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files and folders, or - for standard input (default: this folder)")
    add_project_options(parser)
    add("--select", action="append", metavar="SYMBOL", help="only these symbols, prefixes or libraries; repeatable")
    add("--ignore", action="append", metavar="SYMBOL", help="leave these out; repeatable")
    add("--exclude", action="append", metavar="PATTERN", help="skip these files, written as in .gitignore; repeatable")
    add("--stdin-filename", metavar="PATH", help="read standard input, as if it were this file")
    add("--output-format", choices=FORMATS, help="how findings are shown (default: full)")
    add("--statistics", action=argparse.BooleanOptionalAction, help="count the findings of each symbol")
    add("--quiet", "-q", action="store_true", default=None, help="leave out the summary and the progress bar")
    add("--no-cache", action="store_true", default=None, help="neither read nor write the cache")
    add("--jobs", "-j", type=int, metavar="N", help="processes to use (default: as many as the work pays for)")


def run(args: argparse.Namespace, *, fix: bool) -> int:
    # The engine breaks its own cycles, and the collector would spend a seventh of the run visiting trees.
    gc.disable()
    piped = "-" in args.paths or args.stdin_filename is not None
    if piped and args.paths not in ([], ["-"]):
        raise CodemendError("standard input cannot be checked together with other paths")
    job = Run([args.stdin_filename or _STDIN_NAME] if piped else args.paths, given_options(args))
    settings = job.project.settings
    if settings.output_format not in FORMATS:
        raise CodemendError(f'output-format "{settings.output_format}" is not one of {", ".join(FORMATS)}')
    diff = fix and settings.diff
    if piped:
        data = sys.stdin.buffer.read(MAX_NOTEBOOK_BYTES + 1)
        report = job.text(data, fix=fix)
        if fix and not diff:
            # An editor replaces its text with this output, so all of the input comes back even if it was refused.
            sys.stdout.buffer.write(next((file.change.after for file in report.files if file.change), data))
            sys.stdout.buffer.writelines(sys.stdin.buffer if len(data) > MAX_NOTEBOOK_BYTES else ())
    else:
        with contextlib.closing(ProgressBar(settings.quiet)) as progress:
            report = job.files(fix=fix, progress=progress)
    if diff:
        from codemend.cli.diffs import write_diffs

        write_diffs(report)
    else:
        show = statistics if settings.statistics else FORMATS[settings.output_format]
        stream = sys.stderr if piped and fix else sys.stdout
        stream.write("".join(f"{line}\n" for line in show(report, settings, stream)))
    sys.stdout.flush()
    _conclude(report, settings, fix)
    return 2 if report.errors else int(any(file.findings or (diff and file.change) for file in report.files))


def _conclude(report: Report, settings: Settings, fix: bool) -> None:
    for error in report.errors:
        complain(error)
    warnings = [f"warning: {short_name(file.path)}: {note}" for file in report.files for note in file.notes]
    for line in [*warnings, *([] if settings.quiet else summary(report, settings, fix))]:
        print(printable(line), file=sys.stderr)
