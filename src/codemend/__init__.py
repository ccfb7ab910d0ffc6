"""codemend keeps Python code current. docs/python-api.md describes these functions.

Their options are the keys of `[tool.codemend]`, with underscores. Bad ones raise `CodemendError`.
"""

from __future__ import annotations

from codemend.errors import CodemendError

# Every command imports this module, and `typing` alone would add to its start.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from codemend.project.results import Report
    from codemend.project.run import Run
    from codemend.project.session import Session

__all__ = ["CodemendError", "check_paths", "check_text", "fix_paths", "fix_text", "open_session"]
__version__ = "0.1.0"


def check_paths(*paths: str | Path, **options: object) -> Report:
    """Check files and folders, by default the working folder. A file that cannot be read is among the errors."""
    return _run(paths, options).files()


def fix_paths(*paths: str | Path, **options: object) -> Report:
    """Fix files and folders in place, and report what is left. With `diff=True` nothing is written."""
    return _run(paths, options).files(fix=True)


def check_text(text: str, path: str | Path = "text.py", **options: object) -> Report:
    """Check a text as if it were the file at `path`, which need not exist."""
    return _run((path,), options).text(text)


def fix_text(text: str, path: str | Path = "text.py", **options: object) -> str:
    """Return the text with its fixes made. Raise CodemendError if it must be parsed and cannot be."""
    from codemend.source.document import spell

    report = _run((path,), options).text(text, fix=True)
    if report.errors:
        raise CodemendError(report.errors[0])
    return next((spell(file.path, file.change.after) for file in report.files if file.change), text)


def open_session(path: str | Path = ".", **options: object) -> Session:
    """Return an object that checks many unsaved texts of the project that holds `path`, loading its packs once."""
    from codemend.project.session import Session

    return Session(_run((path,), options).project)


def _run(paths: tuple[str | Path, ...], options: dict[str, object]) -> Run:
    from codemend.project.run import Run
    from codemend.project.workers import can_fork

    # A worker that is not forked would run the caller's main module again.
    return Run(paths, options if can_fork() else {"jobs": 1} | options)
