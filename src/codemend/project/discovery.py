"""Finding the Python files and notebooks below the paths that the user named."""

import contextlib
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from codemend.project.environment import installed_files
from codemend.project.roots import is_root, roots_above
from codemend.source.syntax import SourceError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

SUFFIXES = (".py", ".pyi", ".pyw", ".ipynb")

_NEVER = frozenset(
    [
        *(".bzr", ".git", ".hg", ".svn", ".codemend", ".direnv", ".eggs", ".ipynb_checkpoints", ".mypy_cache", ".nox"),
        *(".pixi", ".pyenv", ".pytest_cache", ".pytype", ".ruff_cache", ".tox", ".venv", ".virtual_documents"),
        *("__MACOSX", "__pycache__", "__pypackages__", "_build", "dist-packages", "node_modules", "site-packages"),
    ]
)
_NEVER_UNLESS_A_PACKAGE = frozenset(["dist", "venv"])

Excludes = Sequence[tuple[Path, str]]


@dataclass(frozen=True)
class _Patterns:
    """Lines as in a .gitignore, and the folder that they are relative to."""

    folder: str
    spec: "GitIgnoreSpec"

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True if the path is ignored, False if a `!` line takes it back, None if no line speaks of it."""
        relative = path.removeprefix(os.path.join(self.folder, ""))
        return self.spec.check_file(relative + "/" * is_folder).include if path != self.folder else None


@dataclass
class Found:
    """What a search came upon. Paths are real: links are resolved."""

    files: dict[Path, Path] = field(default_factory=dict)
    """Each file, once however many names it has, and the root of its project."""
    errors: list[SourceError] = field(default_factory=list)
    outside: list[Path] = field(default_factory=list)
    """Links that were not followed, since they lead out of the project or into an environment."""
    _seen: set[tuple[int, int]] = field(default_factory=set)

    def add(self, path: str, root: Path) -> None:
        try:
            status = os.stat(path)
        except OSError as error:
            self.errors.append(SourceError(Path(path), f"cannot be read: {error.strerror}"))
            return
        if not stat.S_ISREG(status.st_mode):
            self.errors.append(SourceError(Path(path), "is not a regular file; to check a pipe, read it as `-`"))
        elif not status.st_ino or (status.st_dev, status.st_ino) not in self._seen:
            self._seen.add((status.st_dev, status.st_ino))
            self.files[Path(path)] = root


def search(
    folder: Path, root: Path, excludes: Callable[[Path], Excludes], found: Found, most_entries: int | None = None
) -> None:
    """Add the files below a real folder of the project at `root`. Links to folders are not followed.

    `excludes` gives the patterns of a project by its root. The search stops after `most_entries` names of any kind.
    """
    links: list[tuple[str, Path]] = []
    pending = [(str(folder), root, _inherited(folder))]
    while pending and (most_entries is None or most_entries > 0):
        current, owner, ignores = pending.pop(0 if most_entries else -1)
        try:
            with os.scandir(current) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            found.errors.append(SourceError(Path(current), f"cannot be listed: {error.strerror}"))
            continue
        most_entries = most_entries and most_entries - len(entries)
        if current != str(folder):
            if "pyvenv.cfg" in entries or "conda-meta" in entries:
                continue
            owner = Path(current) if is_root(entries) else owner
        if ".gitignore" in entries or ".git" in entries:
            ignores = [*([] if ".git" in entries else ignores), *_ignore_files(current)]
        excluded, installed = _compiled(tuple(excludes(owner))), _installed(current, entries)
        for name, entry in sorted(entries.items()):
            is_folder = entry.is_dir(follow_symlinks=False)
            if name in installed or not (_is_searched(entry) if is_folder else _is_python(name)):
                continue
            if _ignored(ignores, entry.path, is_folder) or _ignored(excluded, entry.path, is_folder):
                continue
            if is_folder:
                pending.append((entry.path, owner, ignores))
            elif entry.is_symlink():
                links.append((entry.path, owner))
            else:
                found.add(entry.path, owner)
    for link, owner in links:
        _follow(link, owner, [folder, *roots_above(folder), root], excludes(owner), found)


def is_excluded(path: Path, excludes: Excludes) -> bool:
    return _ignored(_compiled(tuple(excludes)), str(path), os.path.isdir(path))


def _follow(link: str, owner: Path, folders: list[Path], excludes: Excludes, found: Found) -> None:
    target = Path(os.path.realpath(link))
    if not os.path.exists(target):
        found.add(link, owner)
    elif not any(target.is_relative_to(f) and _NEVER.isdisjoint(target.relative_to(f).parts) for f in folders):
        found.outside.append(Path(link))
    elif not target.is_dir() and not is_excluded(target, excludes):
        found.add(str(target), owner)


def _is_python(name: str) -> bool:
    # Emacs and macOS leave files with these prefixes beside the real ones.
    return name.lower().endswith(SUFFIXES) and not name.startswith((".#", "._"))


def _is_searched(entry: os.DirEntry[str]) -> bool:
    copies = entry.name == "build" and os.path.isdir(os.path.join(entry.path, "lib"))
    if copies or entry.name in _NEVER_UNLESS_A_PACKAGE:
        return os.path.exists(os.path.join(entry.path, "__init__.py"))
    return entry.name not in _NEVER


def _installed(folder: str, names: Iterable[str]) -> set[str]:
    """Return the names that `pip install --target` put in a folder."""
    records = (Path(folder, name) for name in names if name.endswith(".dist-info"))
    return {file.partition("/")[0] for record in records for file in installed_files(record)}


def _ignored(patterns: Sequence[_Patterns], path: str, is_folder: bool) -> bool:
    verdicts = (nearest.verdict(path, is_folder) for nearest in reversed(patterns))
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _inherited(folder: Path) -> list[_Patterns]:
    """Return the ignore files above a folder, but for those that ignore it: the user asked for it by name."""
    top = next(reversed(roots_above(folder)), folder)
    above = [parent for parent in reversed(folder.parents) if parent.is_relative_to(top)]
    return [found for parent in above for found in _ignore_files(str(parent)) if not found.verdict(str(folder), True)]


def _ignore_files(folder: str) -> Iterator[_Patterns]:
    for name in (".git/info/exclude", ".gitignore"):
        try:
            text = Path(folder, name).read_text("utf-8-sig", "surrogateescape")
        except OSError:
            continue
        if lines := [line for line in text.splitlines() if line.strip() and not line.startswith("#")]:
            yield _patterns(folder, lines)


@lru_cache(maxsize=32)
def _compiled(excludes: tuple[tuple[Path, str], ...]) -> list[_Patterns]:
    folders = dict.fromkeys(folder for folder, _ in excludes)
    return [_patterns(str(folder), [line for at, line in excludes if at == folder]) for folder in folders]


def _patterns(folder: str, lines: list[str]) -> _Patterns:
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in lines:
        # Git passes over a malformed line too.
        with contextlib.suppress(ValueError, re.error):
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return _Patterns(folder, GitIgnoreSpec(patterns))
