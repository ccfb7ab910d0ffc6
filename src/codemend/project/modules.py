"""Which of the project's files an import names."""

import os
from collections.abc import Sequence
from pathlib import Path

from codemend.project.environment import names_in

_SOURCE_FOLDERS = ("src", "lib")


class Modules:
    """Knows flat layouts, src layouts, and scripts that import their neighbours."""

    def __init__(self, roots: Sequence[Path]) -> None:
        self._roots = [str(root) for root in roots]
        self._names: dict[str, frozenset[str]] = {}
        self._search_paths: dict[str, list[str]] = {}
        self._found: dict[tuple[str, str], str] = {}

    def locate(self, module: str, folder: str) -> str:
        """Return the real path for a module that a file in `folder` imports; nothing if it is not the project's."""
        if (module, folder) not in self._found:
            name = module.lstrip(".")
            if level := len(module) - len(name):
                starts = [os.path.normpath(os.path.join(folder, *[".."] * (level - 1)))]
            else:
                starts = self._search_path(folder)
            paths = (self._file(start, name.split(".") if name else []) for start in starts)
            path = next(filter(None, paths), None)
            self._found[module, folder] = os.path.realpath(path) if path and os.path.isfile(path) else ""
        return self._found[module, folder]

    def top_package(self, folder: str) -> str | None:
        """Return the outermost package that holds a folder."""
        top = None
        while self._is_package(folder) and folder != top:
            top, folder = folder, os.path.dirname(folder)
        return top

    def _search_path(self, folder: str) -> list[str]:
        if folder not in self._search_paths:
            # A module in a package cannot import its siblings by their bare names, and so does not hide a library.
            first = os.path.dirname(top) if (top := self.top_package(folder)) else folder
            between = [str(p) for p in Path(first).parents if any(map(p.is_relative_to, self._roots))]
            sources = [os.path.join(root, name) for root in self._roots for name in _SOURCE_FOLDERS]
            folders = dict.fromkeys([first, *between, *self._roots, *sources])
            self._search_paths[folder] = [f for f in folders if self._listing(f) and not self._is_package(f)]
        return self._search_paths[folder]

    def _file(self, folder: str, parts: list[str]) -> str | None:
        for part in parts[:-1]:
            if part not in self._listing(folder):
                return None
            folder = os.path.join(folder, part)
        package = os.path.join(folder, *parts[-1:])
        is_folder = not parts or parts[-1] in self._listing(folder)
        for suffix in (".py", ".pyi"):
            if is_folder and f"__init__{suffix}" in self._listing(package):
                return os.path.join(package, f"__init__{suffix}")
            if parts and parts[-1] + suffix in self._listing(folder):
                return package + suffix
        return None

    def _is_package(self, folder: str) -> bool:
        return "__init__.py" in self._listing(folder)

    def _listing(self, folder: str) -> frozenset[str]:
        if folder not in self._names:
            self._names[folder] = frozenset(names_in(Path(folder)))
        return self._names[folder]
