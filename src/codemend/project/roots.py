"""Where a project starts."""

import os
import stat
from collections.abc import Collection
from pathlib import Path

_MARKS = frozenset(
    [".codemend", ".git", "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "environment.yml"]
)


def is_root(names: Collection[str]) -> bool:
    """Whether a folder with these entries is a project's root. A package may well have a module named `setup`."""
    marks = _MARKS.intersection(names)
    return bool(marks - {"setup.py"} if "__init__.py" in names else marks)


def roots_above(folder: Path) -> list[Path]:
    """Return the roots of the projects that hold a real folder, nearest first, up to its repository's."""
    roots = []
    for candidate in [folder, *folder.parents]:
        # Stray files in the home folder or a shared temporary one do not make all below it one project.
        if candidate != folder and _is_common(candidate):
            break
        names = [name for name in (*_MARKS, "__init__.py") if os.path.lexists(os.path.join(candidate, name))]
        if is_root(names):
            roots.append(candidate)
        if ".git" in names:
            break
    return roots


def find_root(folder: Path) -> Path:
    """Return the root of the nearest project; without one, the working folder if it holds `folder`, else `folder`."""
    folder, here = Path(os.path.realpath(folder)), Path.cwd()
    return next(iter(roots_above(folder)), here if folder.is_relative_to(here) else folder)


def _is_common(folder: Path) -> bool:
    if folder == folder.parent or str(folder) == os.path.realpath(os.path.expanduser("~")):
        return True
    return os.path.isdir(folder) and bool(folder.stat().st_mode & stat.S_ISVTX)
