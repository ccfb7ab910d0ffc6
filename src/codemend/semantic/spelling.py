"""How to write a dotted name at a place: with the imports that are there, else with a new one."""

import ast
import builtins
import keyword
import re
import sys
from typing import NamedTuple

from codemend.catalog.api import Kind
from codemend.semantic import imports
from codemend.semantic.flow import lookup
from codemend.semantic.names import BUILTINS, exported, is_local
from codemend.semantic.resolver import Resolver
from codemend.semantic.scopes import TRIES, Binding, How, Module, Place, Scope
from codemend.semantic.sites import lines_with, sites_on
from codemend.source.edits import Edit

_NAMING = {ast.Name, ast.arg, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom}
_NAMING |= {ast.ExceptHandler, ast.MatchAs, ast.MatchStar}


class Spelling(NamedTuple):
    text: str
    edits: tuple[Edit, ...] = ()


class Speller:
    """Spells names in the checked file. `retired` are deprecated imports, which new code must not lean on."""

    def __init__(self, resolver: Resolver, retired: set[Binding]) -> None:
        self._resolver, self._retired = resolver, retired
        self._module: Module = resolver.module
        self._free: dict[str, bool] = {}
        self._imports: dict[Scope, list[Binding]] = {}

    def spell(self, path: str, place: Place, *, loaded: str = "", beside: Binding | None = None) -> Spelling | None:
        """Return None if the name cannot be written here.

        `loaded` is a path that the old code reaches, so its modules need no import. A new import goes next to
        `beside`, the import that the old code used, which may be local or optional on purpose.
        """
        root, _, rest = path.partition(".")
        if root in BUILTINS:
            if self.is_builtin(root, place):
                return Spelling(path)
            return self.spell(f"builtins.{path}", place, beside=beside)
        if is_local(self._resolver, path, self._module) and self._resolver.libraries.shelf.owner(root):
            return None
        module = self.module_of(path) if rest else root
        visible = self._visible(place, self._resolver.libraries.shelf.owner(loaded))
        usable = [b for b in visible if _leads_to(b.imported or "", path) and self._reaches(b, module, loaded)]
        if usable:
            best = max(usable, key=lambda binding: len(binding.imported or ""))
            return Spelling(best.name + path.removeprefix(best.imported or ""))
        return self._import(path, self._importable(module, visible), place, visible, beside)

    def _importable(self, module: str, visible: list[Binding]) -> str:
        """A module that is its parent's attribute may be no more than that, so the parent is what gets imported."""
        imported = {(binding.imported or "").rpartition(".")[0] for binding in visible}
        libraries = self._resolver.libraries
        while module not in imported and module not in libraries.nicknames and "." in module:
            entry = libraries.find(module)
            if not (entry and entry.attached) and libraries.canonical(module) == module:
                break
            module = module.rpartition(".")[0]
        return module

    def is_builtin(self, name: str, place: Place) -> bool:
        """Whether a builtin's name still means the builtin here."""
        stars = self._module.scope.index.stars
        return lookup(name, place) == [None] and not any(self._may_provide(star, name) for star in stars)

    def _may_provide(self, star: Binding, name: str) -> bool:
        """Whether `from module import *` may give a builtin's name another meaning."""
        origin, libraries = (star.imported or "").removesuffix("*").removesuffix(".") or ".", self._resolver.libraries
        if module := self._resolver.project.imported(origin, self._module):
            return bool(exported(self._resolver, module, name).options) or bool(module.scope.index.stars)
        if libraries.find(origin):
            return libraries.kind(f"{origin}.{name}") is Kind.FUNCTION
        # Libraries replace functions such as `sum` and `all`, but hardly the builtin classes.
        return not isinstance(getattr(builtins, name), type)

    def module_of(self, path: str) -> str:
        """Return the longest start of a path that can be imported."""
        libraries, parts = self._resolver.libraries, path.split(".")
        for end in range(2, len(parts) + 1):
            kind = libraries.kind(".".join(parts[:end]))
            # Without a table, the modules are the names before the last one or the first class.
            guessed = kind is None and end < len(parts) and parts[end - 1].islower() and parts[end - 1] != parts[0]
            if kind is not Kind.MODULE and not guessed:
                return ".".join(parts[: end - 1])
        return path

    def is_loaded(self, module: str, reached: str) -> bool:
        """Whether code that has reached one path can get to a module by attributes alone."""
        while not _leads_to(module, reached) and (entry := self._resolver.libraries.find(module)) and entry.attached:
            module = module.rpartition(".")[0]
        return _leads_to(module, reached)

    def is_free(self, name: str) -> bool:
        """Whether no code in the file binds or reads a name."""
        if name not in self._free:
            sites = sites_on(self._module, lines_with(self._module.source, [name]), _NAMING)
            taken = name in BUILTINS or keyword.iskeyword(name) or any(name in _names(site.node) for site in sites)
            self._free[name] = not taken and not self._would_leak(name)
        return self._free[name]

    def _would_leak(self, name: str) -> bool:
        """Whether another module that has this name takes all of this one's with `import *`."""
        project, path = self._resolver.project, self._module.source.path
        if "__all__" in self._module.scope.index.bindings or name in self._resolver.libraries.nicknames.values():
            return False
        star = re.compile(rf"{re.escape(path.parent.name if path.stem == '__init__' else path.stem)} +import +\*")
        others = filter(None, map(project.files.read, project.others_mentioning(name, self._module)))
        return name not in sys.stdlib_module_names and any(star.search(other.text) for other in others)

    def _can_bind(self, name: str, path: str, place: Place) -> bool:
        """Whether an import may give a name this meaning in the scopes around a place, changing no other's."""
        current: Place | None = place
        while current:
            # A function's own import of the name has not run yet, or it would have served.
            bindings = current.scope.index.bindings.get(name, ())
            if any(binding.imported != path or current.scope.is_deferred for binding in bindings):
                return False
            current = current.scope.outer
        # A name that the module does not bind may still come from a star import, `global` or a notebook's magic.
        known = any(lookup(name, place)) or not (self._module.scope.index.stars or self._module.source.cells)
        is_ours = known and name not in BUILTINS and f"global {name}" not in self._module.source.text
        return self.is_free(name) or (is_ours and not self._would_leak(name))

    def _visible(self, place: Place, library: str | None) -> list[Binding]:
        """Return the imports that are sure to have run, and to be what their name means here.

        The old code uses `library`, so an optional import of that one has succeeded.
        """
        found = []
        current: Place | None = place
        while current:
            scope = current.scope
            if scope not in self._imports:
                every = (binding for bindings in scope.index.bindings.values() for binding in bindings)
                self._imports[scope] = [b for b in every if b.how is How.IMPORT and b not in self._retired]
            for binding in self._imports[scope]:
                meanings = [other for other in lookup(binding.name, place) if not _stands_in(other, binding)]
                same = all(other and other.imported == binding.imported for other in meanings)
                if (
                    meanings
                    and same
                    and _has_run(
                        binding, current, self._resolver.libraries.shelf.owner(binding.imported or "") == library
                    )
                ):
                    found.append(binding)
            current = scope.outer
        return found

    def _reaches(self, binding: Binding, module: str, loaded: str) -> bool:
        """Whether going on from an imported name passes no submodule that may not have been imported."""
        imported = binding.imported or ""
        if self.is_loaded(module, imported) or self.is_loaded(module, loaded):
            return True
        assert isinstance(binding.node, ast.alias)
        written = f"{binding.name}{module.removeprefix(imported)}."
        return _leads_to(module, binding.node.name) or written in self._module.source.text

    def _import(
        self, path: str, module: str, place: Place, visible: list[Binding], beside: Binding | None
    ) -> Spelling | None:
        source = self._module.source
        inside = path.removeprefix(module).lstrip(".")
        first, root = inside.partition(".")[0], module.partition(".")[0]
        nickname = self._resolver.libraries.nicknames.get(module)
        statements = [b.place.statement for b in [*visible, *filter(None, [beside])]]
        same = [s for s in statements if isinstance(s, ast.ImportFrom) and s.module == module and not s.level]
        first_is_free = bool(first) and self._can_bind(first, f"{module}.{first}", place)
        if first_is_free and same:
            return Spelling(inside, (imports.extend(source, same[0], first),))
        choices = []
        if nickname and self._can_bind(nickname, module, place):
            choices.append((nickname + path.removeprefix(module), f"import {module} as {nickname}"))
        root_is_free = self._can_bind(root, root, place)
        if root_is_free and (module == root or any(binding.name == root for binding in visible)):
            choices.append((path, f"import {module}"))
        if first_is_free:
            choices.append((inside, f"from {module} import {first}"))
        if root_is_free:
            choices.append((path, f"import {module}"))
        if self.is_free(alias := f"{module.replace('.', '_')}_module"):
            choices.append((alias + path.removeprefix(module), f"import {module} as {alias}"))
        if not choices:
            return None
        text, line = choices[0]
        related = [b for b in visible if _leads_to(root, b.imported or "")]
        anchor = next((b for b in [beside, *related] if b and not b.place.scope.is_class), None)
        if anchor and anchor.place.statement and self._is_sure(anchor, place):
            return Spelling(text, (imports.insert_after(source, anchor.place.statement, line),))
        # A package that the file takes care to import late, or only for type checkers, stays out of its start.
        is_late = (
            root not in sys.stdlib_module_names
            and re.search(rf"(import|from) {root}\b", source.text)
            and not any(_leads_to(root, binding.imported or "") for binding in self._module.scope.index.stars + related)
        )
        inner = _outermost_statement(place, in_function=True) if is_late else None
        if inner and (edit := imports.insert_before(source, inner, line)):
            return Spelling(text, (edit,))
        return Spelling(
            text, (imports.insert_at_top(self._module, _outermost_statement(place) or self._module.tree.body[0], line),)
        )

    def _is_sure(self, binding: Binding, place: Place) -> bool:
        """Whether the old code could not have run here without that import running first."""
        meanings = [other for other in lookup(binding.name, place) if not _stands_in(other, binding)]
        return meanings == [binding] or binding.name == "*"


def _leads_to(start: str, path: str) -> bool:
    return path == start or path.startswith(f"{start}.")


def _names(node: ast.AST) -> list[str | None]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [alias.asname or alias.name.partition(".")[0] for alias in node.names]
    return [getattr(node, "id", None) or getattr(node, "arg", None) or getattr(node, "name", None)]


def _stands_in(other: Binding | None, binding: Binding) -> bool:
    """Whether this is what a name is when its optional import fails: None, or nothing."""
    is_optional = isinstance(binding.block.owner, TRIES) and binding.block.role == "body"
    return is_optional and (other is None or (other.how is How.VALUE and isinstance(other.node, ast.Constant)))


def _has_run(binding: Binding, place: Place, is_installed: bool) -> bool:
    """Whether an import comes before a statement of its scope, in the same block or one around it."""
    if place.statement is None:
        return False
    home, position = binding.block, binding.index
    block, index = place.scope.index.positions[place.statement]
    around = {block: index}
    while block.parent:
        index, block = block.index, block.parent
        around[block] = index
    if home not in around and is_installed and home.parent and isinstance(home.owner, TRIES) and home.role == "body":
        home, position = home.parent, home.index
    return position < around.get(home, -1)


def _outermost_statement(place: Place, *, in_function: bool = False) -> ast.stmt | None:
    """Return the statement that holds a place at the top of its module, or of its nearest function."""
    while place.scope.outer and not (in_function and place.scope.is_deferred and place.scope.name):
        place = place.scope.outer
    if place.statement is None or (in_function and not place.scope.outer):
        return None
    block, index = place.scope.index.positions[place.statement]
    while block.parent:
        index, block = block.index, block.parent
    return block.body[index]
