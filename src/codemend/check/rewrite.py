"""Filling in a rule's `new` with the code that it matched."""

import ast
import re

from codemend.catalog.api import Kind
from codemend.catalog.pattern import Form, parse_template
from codemend.catalog.signature import Signature
from codemend.catalog.typetext import dotted
from codemend.check import call_rewrite
from codemend.check.layout import (
    Span,
    call_layout,
    level,
    level_needed,
    name_span,
    receiver_extent,
    value_extent,
)
from codemend.check.pieces import Piece, edits_for, text_of
from codemend.check.uses import Match, NoFix
from codemend.semantic.flow import lookup
from codemend.semantic.resolver import Resolver
from codemend.semantic.scopes import Binding, How
from codemend.semantic.sites import in_f_string
from codemend.semantic.spelling import Speller
from codemend.semantic.values import NONE, Symbol
from codemend.source.edits import Edit, apply

_HOLE = re.compile(r"_hole(\d+)_")


class Rewrite:
    """One match's rewrite. Building it raises NoFix if it cannot be made."""

    def __init__(self, resolver: Resolver, speller: Speller, found: Match, new: str) -> None:
        self._resolver, self._speller, self._found = resolver, speller, found
        self._source = source = resolver.module.source
        self._imports: list[Edit] = []
        self._string = in_f_string(found.site)
        whole = found.whole.node
        assert isinstance(whole, ast.expr | ast.Assign)
        self._layout = call_layout(source, whole) if isinstance(whole, ast.Call) else None
        template = parse_template(new)
        if (
            isinstance(template, ast.Assign)
            and isinstance(whole, ast.Call)
            and not isinstance(found.whole.above, ast.Expr)
        ):
            raise NoFix("the replacement is an assignment, and the call's result is used")
        self._main = self._main_call(template)
        if (
            found.referent.indirect
            and self._layout
            and not (template is self._main and self._is_subject(template.func))
        ):
            raise NoFix("the callable is reached through a variable or a subclass")
        pieces = self._render(template)
        if level(template) < level_needed(found.whole.above, whole) and not self._is_bracketed(whole):
            pieces = ["(", *pieces, ")"]
        if isinstance(found.whole.above, ast.pattern) and not re.fullmatch(
            r"\w+(\.\w+)+", text_of(source.text, pieces)
        ):
            raise NoFix("in a `case` pattern, only a dotted name is a value")
        self.pieces = pieces
        edits = edits_for(source.text, Span(*source.span(whole)), pieces, statement=isinstance(template, ast.Assign))
        self._check_f_string(edits)
        if not edits:
            raise NoFix("the code is already as the rule would write it")
        self.edits = tuple(dict.fromkeys(self._imports)) + tuple(edits)

    def _main_call(self, template: ast.AST) -> ast.Call | None:
        """Return the call in `new` that takes over the old call's parentheses, with their comments."""
        if self._layout is None:
            return None
        pattern = self._found.pattern
        calls = [node for node in ast.walk(template) if isinstance(node, ast.Call)]

        def passes(call: ast.Call, names: set[str | None]) -> bool:
            parts = [*call.args, *(keyword.value for keyword in call.keywords)]
            return any(getattr(getattr(part, "value", part), "id", "") in names for part in parts)

        with_rest = [call for call in calls if passes(call, {pattern.rest, pattern.star})]
        return next(iter(with_rest + [c for c in calls if passes(c, {*pattern.variables})] + calls), None)

    def _is_subject(self, node: ast.expr) -> bool:
        subject = self._found.pattern.subject
        return dotted(node) in (subject, f"self.{subject.rpartition('.')[2]}")

    def _is_bracketed(self, node: ast.expr | ast.stmt) -> bool:
        start, end = self._source.span(node)
        return self._source.text[start - 1 : start] == "(" and self._source.text[end : end + 1] == ")"

    def _render(self, template: ast.AST, parent: ast.AST | None = None) -> list[Piece]:
        """Print a part of `new`: `ast.unparse` does the operators, and holes stand for all that depends on the file."""
        if (special := self._special(template, parent)) is not None:
            return special
        holes: list[list[Piece]] = []
        parts = _HOLE.split(ast.unparse(self._hollowed(template, holes)))
        return [piece for n, part in enumerate(parts) for piece in (holes[int(part)] if n % 2 else [part])]

    def _hollowed(self, node: ast.AST, holes: list[list[Piece]]) -> ast.AST:
        def part(child: object) -> object:
            if not isinstance(child, ast.AST):
                return child
            if (pieces := self._special(child, node)) is None:
                return self._hollowed(child, holes)
            holes.append(pieces)
            return ast.Name(f"_hole{len(holes) - 1}_")

        fields = {k: [*map(part, v)] if isinstance(v, list) else part(v) for k, v in ast.iter_fields(node)}
        return ast.copy_location(type(node)(**fields), node)

    def _special(self, node: ast.AST, parent: ast.AST | None) -> list[Piece] | None:
        found, site = self._found, self._found.site.node
        match node:
            case ast.Constant(str() as text):
                return [self._quoted(text)]
            case ast.Name(name) if name in found.values:
                return [self._quoted(found.values[name])]
            case ast.Name(name) if name in found.variables:
                return self._variable(name, level_needed(parent, node), isinstance(parent, ast.Attribute))
            case ast.Name("self"):
                raise NoFix("the name is used without its receiver")
            case ast.Name() | ast.Attribute() if self._is_subject(node) and found.pattern.form is not Form.SUBSCRIPT:
                assert isinstance(site, ast.expr)
                return [Span(*self._source.span(site))]
            case ast.Attribute(ast.Name("self"), name) if isinstance(site, ast.Attribute):
                return [self._up_to_name(), name]
            case ast.Name() | ast.Attribute() if (path := dotted(node)) and not self._is_variable(path):
                return self._name(path)
            case ast.Call() if self._layout:
                return self._call(node)
        return None

    def _up_to_name(self) -> Span:
        """Return the text of the old attribute before its name: the receiver, the dot and their layout."""
        site = self._found.site.node
        assert isinstance(site, ast.Attribute)
        return Span(self._source.span(site)[0], name_span(self._source, site).start)

    def _is_variable(self, path: str) -> bool:
        return path.partition(".")[0] in self._found.pattern.variables | {"self"}

    def _variable(self, name: str, needed: int, before_dot: bool) -> list[Piece]:
        source, found = self._source, self._found
        node = found.variables[name]
        if isinstance(node, ast.Call) and dotted(node.func) == "super":
            raise NoFix("the rewrite needs the object itself, and not `super()`")
        extent = bare = Span(*source.span(node))
        if name == "self" and isinstance(found.site.node, ast.Attribute | ast.Subscript):
            extent = receiver_extent(source, found.site.node)
        for written in (argument.node for argument in found.taken if argument.value is node):
            assert self._layout
            extent = value_extent(source, written) if isinstance(written, ast.keyword) else self._layout.extents[node]
        if extent != bare:
            return [extent]
        text = source.text[extent.start : extent.end]
        loose_tuple = isinstance(node, ast.Tuple) and not (text.startswith("(") and node.col_offset < _first(node))
        # Out of the old call's parentheses, a line break inside the argument could end the statement.
        broken = name != "self" and needed > 1 and "\n" in text and not text.endswith(("]", "}"))
        number = before_dot and isinstance(node, ast.Constant) and isinstance(node.value, int)
        return ["(", extent, ")"] if level(node) < needed or loose_tuple or broken or number else [extent]

    def _name(self, path: str) -> list[Piece]:
        """Spell a library's name, from as much of the old name's text as leads to it."""
        found, libraries = self._found, self._resolver.libraries
        node = found.site.node
        module = self._speller.module_of(path)
        while isinstance(node, ast.Attribute) and dotted(node.value):
            node = node.value
            match [option for option in self._resolver.type_of(node, found.site.place).options if option != NONE]:
                case [Symbol(prefix)] if path.startswith(f"{prefix}.") or path == prefix:
                    loaded = any(self._speller.is_loaded(module, known) for known in (prefix, found.referent.path))
                    if loaded and libraries.kind(prefix) is not Kind.VALUE:
                        if getattr(found.site.node, "value", None) is node and path != prefix:
                            return [self._up_to_name(), path.removeprefix(f"{prefix}.")]
                        return [Span(*self._source.span(node)), path.removeprefix(prefix)]
        spelling = self._speller.spell(path, found.site.place, loaded=found.referent.path, beside=self._old_import())
        if spelling is None:
            raise NoFix(f"`{path}` cannot be named here")
        self._imports += spelling.edits
        return [spelling.text]

    def _old_import(self) -> Binding | None:
        node = self._found.site.node
        root = dotted(node) if isinstance(node, ast.expr) else None
        bindings = lookup(root.partition(".")[0], self._found.site.place) if root else []
        return bindings[0] if len(bindings) == 1 and bindings[0] and bindings[0].how is How.IMPORT else None

    def _call(self, call: ast.Call) -> list[Piece]:
        assert self._layout
        found, source, layout = self._found, self._source, self._layout
        callee = self._render(call.func, call)
        if call is not self._main:
            passes = {found.pattern.rest, found.pattern.star}
            if not any(isinstance(node, ast.Name) and node.id in passes for node in ast.walk(call)):
                plain = [self._render(argument, call) for argument in call.args]
                plain += [[f"{k.arg}=" if k.arg else "**", *self._render(k.value, k)] for k in call.keywords]
                return [*callee, "(", *call_rewrite.inline([call_rewrite.Slot(p, None) for p in plain]), ")"]
        same = self._is_subject(call.func)
        slots = call_rewrite.slots_for(
            source, found, layout, call, lambda node: self._render(node, call), self._signature(call.func), same
        )
        if layout.is_shared and call_rewrite.inline(slots) == list(layout.extents.values()):
            return [*callee, *layout.extents.values()]
        if call is not self._main or layout.is_shared:
            return [*callee, "(", *call_rewrite.inline(slots), ")"]
        assert isinstance(found.site.node, ast.expr)
        between = Span(source.span(found.site.node)[1], layout.opening)
        opening: Piece = between if ")" not in text_of(source.text, [between]) else "("
        arguments = call_rewrite.laid_out(source, layout, slots)
        return [*callee, opening, *arguments, Span(layout.closing, layout.closing + 1)]

    def _signature(self, callee: ast.expr) -> Signature | None:
        """Return the signature, at the target, of something that `new` calls."""
        found, libraries = self._found, self._resolver.libraries
        path = dotted(callee) or ""
        if path.startswith("self.") and path.count(".") == 1:
            path = found.referent.path.rpartition(".")[0] + path.removeprefix("self")
        entry, span = libraries.find(path) if path else None, libraries.span(path)
        return entry.signature(span.target if span else None) if entry else None

    def _quoted(self, text: str) -> str:
        """Write a string with the quotes that the code around it uses."""
        source = self._source
        if self._string:
            outer = re.search("['\"]", source.text[source.span(self._string)[0] :][:4])
            quote = "'" if outer and outer[0] == '"' else '"'
        else:
            assert isinstance(self._found.whole.node, ast.expr | ast.stmt)
            focus = self._found.focus
            start, end = source.span(self._found.whole.node)
            nearby = source.text[source.span(focus)[0] : end] if focus else ""
            seen = re.search("['\"]", nearby + source.text[start:end])
            sample = source.text[max(start - 2000, 0) : end + 2000].replace('"""', "")
            quote = seen[0] if seen else "'" if sample.count("'") > sample.count('"') else '"'
        written = repr(text) if source.text.isascii() is text.isascii() else ascii(text)
        if "\\" in text and text.isprintable() and not re.search(r"""['"]|\\$""", text) and not self._string:
            return f"r{quote}{text}{quote}"
        return written if "'" in text or '"' in text else quote + written[1:-1] + quote

    def _check_f_string(self, edits: list[Edit]) -> None:
        if not self._string:
            return
        start, end = self._source.span(self._string)
        moved = [Edit(edit.start - start, edit.end - start, edit.text) for edit in edits]
        try:
            changed = ast.parse(f"({apply(self._source.text[start:end], moved)})", mode="eval")
        except (SyntaxError, ValueError):
            raise NoFix("the rewrite does not fit inside this f-string") from None
        # A field that ends in = prints its own code, and a colon or a brace would change what the field is.
        if _literal_parts(getattr(changed, "body", changed)) != _literal_parts(self._string):
            raise NoFix("the rewrite would change the f-string's text")


def _first(node: ast.Tuple) -> float:
    return node.elts[0].col_offset if node.elts and node.elts[0].lineno == node.lineno else float("inf")


def _literal_parts(node: ast.AST) -> list[object]:
    parts = getattr(node, "values", [])
    return [part.value if isinstance(part, ast.Constant) else bool(part.format_spec) for part in parts]
