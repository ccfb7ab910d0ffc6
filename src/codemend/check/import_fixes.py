"""Fixing the import of a deprecated name or module, together with its uses."""

import ast
import re

from codemend.catalog.api import Kind
from codemend.catalog.typetext import dotted
from codemend.check.layout import STRING_OR_COMMENT, name_span
from codemend.check.uses import NoFix
from codemend.semantic import imports
from codemend.semantic.flow import lookup
from codemend.semantic.names import BUILTINS
from codemend.semantic.resolver import Resolver
from codemend.semantic.scopes import Binding
from codemend.semantic.sites import Site, in_f_string, lines_with, sites_on, words_in
from codemend.semantic.spelling import Speller
from codemend.source.edits import Edit

_READS_NAMES = re.compile(r"(?:eval|exec|query|locals|globals|vars)\(")
_SEEMS_UNUSED = re.compile(r"[^\r\n]*#[^\r\n]*(?i:noqa(?!:)|F401|unused-import)")


class ImportFixes:
    """Plans edits for one file's imports."""

    def __init__(self, resolver: Resolver, speller: Speller) -> None:
        self._resolver, self._speller = resolver, speller
        self._module, self._source = resolver.module, resolver.module.source

    def uses(self, binding: Binding) -> list[Site]:
        """Return the names that may read an import."""
        sites = sites_on(self._module, lines_with(self._source, [binding.name]), {ast.Name})
        named = (site for site in sites if getattr(site.node, "id", "") == binding.name)
        reading = (site for site in named if not _is_assigned(site))
        return [site for site in reading if binding in lookup(binding.name, site.place)]

    def unused(self, binding: Binding) -> tuple[Edit, ...]:
        """Remove an import that nothing needs any more."""
        assert isinstance(binding.node, ast.alias)
        if self.uses(binding):
            raise NoFix("it is removed once its uses are fixed")
        if self._is_needed_by_name(binding):
            raise NoFix("other code may rely on this name")
        return (imports.remove(binding.place, binding.node),)

    def moved(self, binding: Binding, new: str, *, may_rename: bool) -> tuple[Edit, ...]:
        """Import `new` instead. The uses take its name where that is sure to be right, else the old name stays."""
        alias, statement, source = binding.node, binding.place.statement, self._source
        assert isinstance(alias, ast.alias) and isinstance(statement, imports.Import)
        module, _, name = new.rpartition(".")
        if module and self._speller.module_of(new) not in (module, new):
            return self.unused(binding)
        # A module's other name is only an attribute, and cannot be imported from.
        module = self._resolver.libraries.canonical(module) if module else ""
        if isinstance(statement, ast.Import) and not alias.asname:
            return self._moved_module(binding, new)
        uses, local = self.uses(binding), binding.name
        rename = may_rename and not alias.asname and name != local and self._can_rename(binding, uses)
        present = rename and all(self._means(name, new, site) for site in uses) and (uses or name in BUILTINS)
        if rename and (present or (self._speller.is_free(name) and not self._module.scope.index.stars)):
            local = name
        edits = [Edit(*name_span(source, site.node), local) for site in uses if local != binding.name]
        if present or (new == local and new in BUILTINS and not self._is_needed_by_name(binding)):
            return (imports.remove(binding.place, alias), *edits)
        module = module or ("builtins" if name in BUILTINS else "")
        written = name if local == name else f"{name} as {local}"
        if isinstance(statement, ast.Import):
            return (Edit(*name_span(source, alias), new),)
        if module == statement.module:
            return (Edit(*source.span(alias), written), *edits)
        line = f"from {module} import {written}" if module else f"import {written}"
        if len(statement.names) == 1:
            if not module:
                return (imports.replace_statement(binding.place, line), *edits)
            return (Edit(*module_span(source.text, statement, source.span(statement)[0]), module),) + (
                (Edit(*source.span(alias), written), *edits) if written != ast.unparse(alias) else ()
            )
        return (imports.remove(binding.place, alias), self._added(binding, module, written, line), *edits)

    def _added(self, binding: Binding, module: str, written: str, line: str) -> Edit:
        """Join the import that an earlier pass put just below, or add one there."""
        assert binding.place.statement
        for following in binding.block.body[binding.index + 1 :][:1]:
            match following:
                case ast.ImportFrom(names=[first, *_], level=0) if following.module == module and first.name != "*":
                    return imports.extend(self._source, following, written)
        edit = imports.insert_after(self._source, binding.place.statement, line)
        # As it is not shared, a second name that moves from this statement waits, and then joins the first.
        return Edit(edit.start, edit.end, edit.text)

    def _moved_module(self, binding: Binding, new: str) -> tuple[Edit, ...]:
        """`import a.old` binds `a`, so only the uses that go on to `old` change."""
        alias = binding.node
        assert isinstance(alias, ast.alias)
        root = new.partition(".")[0]
        if self._resolver.libraries.kind(new) not in (Kind.MODULE, None):
            raise NoFix("the replacement is not a module")
        if root != binding.name and (not self._speller.is_free(root) or self._is_needed_by_name(binding)):
            return self.unused(binding)
        edits = [Edit(*name_span(self._source, alias), new)]
        for site in self.uses(binding):
            while isinstance(site.above, ast.Attribute) and site.parent and dotted(site.node) != alias.name:  # type: ignore[arg-type]
                site = site.parent
            assert isinstance(site.node, ast.expr)
            if dotted(site.node) == alias.name and not in_f_string(site):
                self.require_member(new, getattr(site.above, "attr", None))
                edits.append(Edit(*self._source.span(site.node), new))
            elif root != binding.name or dotted(site.node) == alias.name:
                return self.unused(binding)
        return tuple(edits)

    def require_member(self, module: str, name: str | None) -> None:
        """Raise NoFix if a module that replaces another is known to lack a name that the code takes from it."""
        libraries = self._resolver.libraries
        if name is None or name == "*" or libraries.kind(module) is not Kind.MODULE:
            return
        entry, span = libraries.find(f"{module}.{name}"), libraries.span(module)
        if entry is None or (span and not entry.exists(span.target)):
            raise NoFix(f"`{module}` has no `{name}`")

    def _means(self, name: str, path: str, site: Site) -> bool:
        if name == path and name in BUILTINS:
            return self._speller.is_builtin(name, site.place)
        return all(binding and binding.imported == path for binding in lookup(name, site.place))

    def _can_rename(self, binding: Binding, uses: list[Site]) -> bool:
        alone = all(lookup(binding.name, site.place) == [binding] and not in_f_string(site) for site in uses)
        reads = all(isinstance(getattr(site.node, "ctx", None), ast.Load) for site in uses)
        return alone and reads and not self._is_needed_by_name(binding)

    def _is_marked_as_exported(self, binding: Binding) -> bool:
        """Whether the import is `x as x`, or a linter is told that it only seems unused."""
        alias, statement, source = binding.node, binding.place.statement, self._source
        assert isinstance(alias, ast.alias) and statement
        starts = (source.line_starts[line - 1] for line in (statement.lineno, alias.lineno))
        is_silenced = any(_SEEMS_UNUSED.match(source.text, start) for start in starts)
        return alias.asname == alias.name or (is_silenced and not self.uses(binding))

    def _is_needed_by_name(self, binding: Binding) -> bool:
        """Whether a string, such as one in `__all__`, or another module may refer to an imported name."""
        name, source, project = binding.name, self._source, self._resolver.project
        if re.search(rf"""['"](\w+\[)?{name}['".\[\]]|>>> .*\b{name}\b""", source.text):
            return True
        if name in binding.place.scope.index.shared or self._is_marked_as_exported(binding):
            return True
        strings = (found[0] for found in STRING_OR_COMMENT.finditer(source.text) if not found[1])
        if _READS_NAMES.search(source.text) and any(name in words_in(string) for string in strings):
            return True
        if binding.place.scope.is_deferred:
            return False
        if source.path.stem == "__init__" or binding.place.scope.is_class:
            return True
        others = filter(None, map(project.files.read, project.others_mentioning(name, self._module)))
        stem = re.compile(rf"\b{re.escape(source.path.stem)}\b")
        return any(stem.search(other.text) for other in others)


def _is_assigned(site: Site) -> bool:
    return isinstance(getattr(site.node, "ctx", None), ast.Store) and not isinstance(site.above, ast.AugAssign)


def module_span(text: str, statement: ast.ImportFrom, start: int) -> tuple[int, int]:
    """Return where the module's name stands in a `from` import that starts at `start`."""
    found = re.compile(r"from[\s\\]+(.*?)[\s\\]+import\b", re.DOTALL).match(text, start)
    assert found, statement
    return found.span(1)
