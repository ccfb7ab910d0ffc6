"""One project: its settings, environment, dependencies, packs and versions."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from codemend.errors import CodemendError
from codemend.project.environment import Environment, find_environment, running_environment
from codemend.project.packs import Inventory, PackFile, find_packs, load_shelf
from codemend.project.requirements import Requirement, read_pyproject, read_requirements
from codemend.project.roots import find_root, roots_above
from codemend.project.settings import load_settings, normalise
from codemend.project.versions import Choice, choose_versions

if TYPE_CHECKING:
    from codemend.catalog.shelf import Shelf


class Project:
    """Reads each fact once. A project inside another takes from that one whatever it does not say itself."""

    def __init__(self, root: Path, options: Mapping[str, Any] | None = None) -> None:
        """`options` are keys of `[tool.codemend]`, and go before the project's own."""
        self.root, self.options = root, dict(options or {})
        above = roots_above(root)
        self.marked = root in above
        """Whether a file such as pyproject.toml says that this is a project."""
        self.roots = above if self.marked else [root, *above]
        self._pyprojects = {folder: read_pyproject(folder) for folder in self.roots}
        tables = [(folder / "pyproject.toml", document) for folder, document in self._pyprojects.items()]
        self.settings = load_settings(tables, self.options)

    @classmethod
    def holding(cls, path: Path, options: Mapping[str, Any] | None = None) -> "Project":
        """Return the project that a file or folder belongs to. The file need not exist."""
        path = Path(os.path.realpath(path))
        return cls(find_root(path if os.path.isdir(path) else path.parent), options)

    @cached_property
    def environment(self) -> Environment | None:
        return find_environment(self.settings, self.roots)

    @cached_property
    def requirements(self) -> dict[str, list[Requirement]]:
        """By library, from the nearest folder that gives it a version, and any lock file further up."""
        found: dict[str, list[Requirement]] = {}
        for folder, pyproject in self._pyprojects.items():
            pinned = {r.library for group in found.values() for r in group if r.pinned}
            bounded = {r.library for group in found.values() for r in group if r.lower or r.upper}
            for requirement in read_requirements(folder, pyproject):
                if requirement.library not in pinned and (requirement.locked or requirement.library not in bounded):
                    found.setdefault(requirement.library, []).append(requirement)
        return found

    @cached_property
    def declared(self) -> list[str]:
        """The direct dependencies, from the nearest folder that declares any."""
        for folder, pyproject in self._pyprojects.items():
            if direct := {r.library for r in read_requirements(folder, pyproject) if not r.locked} - {"python"}:
                return sorted(direct)
        return []

    def dependencies(self) -> dict[str, str | None]:
        """Return each direct dependency with its targeted, installed, locked or pinned version."""
        choices = {library: self._choice(library, ()) for library in self.declared}
        return {library: choice.target if choice else None for library, choice in choices.items()}

    @cached_property
    def pack_files(self) -> tuple[PackFile, ...]:
        return find_packs(self.roots, self.settings.rules, self.environment or self._running)

    @cached_property
    def shelf(self) -> "Shelf":
        return load_shelf(self.pack_files)[0]

    @cached_property
    def inventory(self) -> Inventory:
        """The libraries that have a pack. The cache sets this, to spare a run the loading."""
        return load_shelf(self.pack_files)[1]

    @cached_property
    def owners(self) -> dict[str, str]:
        """The library of each top-level module that has a pack."""
        return {module: name for name, library in self.inventory.libraries.items() for module in library.modules}

    @cached_property
    def targets(self) -> dict[str, str]:
        """By library. People also call one by its module: `sklearn`."""
        aliases = {normalise(module): name for module, name in self.owners.items() if name != "python"}
        libraries = self.inventory.libraries
        return {name if name in libraries else aliases.get(name, name): v for name, v in self.settings.target}

    @cached_property
    def versions(self) -> dict[str, Choice]:
        choices = [self._choice(name, library.versions) for name, library in self.inventory.libraries.items()]
        return {choice.library: choice for choice in choices if choice}

    @cached_property
    def without_pack(self) -> list[str]:
        """The targeted and declared libraries that no pack covers."""
        return sorted({*self.declared, *self.targets} - self.inventory.libraries.keys())

    @cached_property
    def select(self) -> list[str]:
        prefixes = self._prefixes(self.settings.select)
        for prefix in prefixes:
            if prefix.partition("(")[0].partition(".")[0] not in self.owners:
                raise CodemendError(f'--select: no pack has rules for "{prefix}"; give a symbol, a prefix or a library')
        return prefixes

    @cached_property
    def ignore(self) -> list[str]:
        return self._prefixes(self.settings.ignore)

    def _prefixes(self, names: tuple[str, ...]) -> list[str]:
        """Replace the name of a library by its modules."""
        libraries = [self.inventory.libraries.get(normalise(n)) if "." not in n else None for n in names]
        return [p for name, found in zip(names, libraries, strict=True) for p in (found.modules if found else [name])]

    @cached_property
    def _running(self) -> Environment:
        return running_environment()

    def _choice(self, library: str, known: tuple[str, ...]) -> Choice | None:
        return choose_versions(
            library,
            targeted=self.targets.get(library),
            installed=self.environment.version(library) if self.environment else None,
            beside=None if self.environment else self._running.version(library),
            requirements=self.requirements.get(library, []),
            known=known,
        )
