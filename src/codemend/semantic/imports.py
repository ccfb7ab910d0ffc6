"""Edits to import statements."""

import ast
import re

from codemend.semantic.scopes import Module, Place
from codemend.source.edits import Edit
from codemend.source.text import Source

Import = ast.Import | ast.ImportFrom
_LINE_END = re.compile(r"\r\n?|\n")
_REST_OF_LINE = re.compile(r"[ \t]*(#[^\r\n]*)?(\r\n?|\n|\Z)")
_AFTER_ALIAS = re.compile(r"[ \t]*,[ \t]*")


def _newline(source: Source, offset: int) -> str:
    """Return the line end that the file uses around an offset."""
    found = _LINE_END.search(source.text, offset) or _LINE_END.search(source.text)
    return found[0] if found else "\n"


def _own_line(source: Source, statement: ast.stmt) -> tuple[str, re.Match[str]] | None:
    """Return a statement's indentation and the rest of its last line, if no other statement shares its lines."""
    start, end = source.span(statement)
    indent = source.text[source.line_starts[statement.lineno - 1] : start]
    rest = _REST_OF_LINE.match(source.text, end)
    return (indent, rest) if rest and not indent.strip() else None


def insert_after(source: Source, statement: ast.stmt, line: str) -> Edit:
    """Add a statement just after another, in the same block."""
    end = source.span(statement)[1]
    if not (own := _own_line(source, statement)):
        return Edit(end, end, f"; {line}", shared=True)
    indent, rest = own
    # Inserting before the line end keeps the new line in a notebook's cell, and serves a file without a last one.
    return Edit(rest.start(2), rest.start(2), f"{_newline(source, end)}{indent}{line}", shared=True)


def insert_before(source: Source, statement: ast.stmt, line: str) -> Edit | None:
    """Add a statement on a line above another. Return None if that one does not start its line."""
    top = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", ())])
    start = source.line_starts[top - 1]
    indent = source.text[start : source.offset(top, statement.col_offset)]
    return None if indent.strip() else Edit(start, start, indent + line + _newline(source, start), shared=True)


def insert_at_top(module: Module, user: ast.stmt, line: str) -> Edit:
    """Add an import to the module's first imports, below its header and above the top-level statement `user`."""
    source, body = module.source, module.tree.body
    anchor = None
    for statement in body[: body.index(user)]:
        if isinstance(statement, Import):
            anchor = statement
        elif anchor:
            break
    if anchor:
        return insert_after(source, anchor, line)
    documented = ast.get_docstring(module.tree, clean=False) is not None and user is not body[0]
    first = user if source.cells else body[documented]
    start = source.span(first)[0]
    return insert_before(source, first, line) or Edit(start, start, f"{line}; ", shared=True)


def extend(source: Source, statement: ast.ImportFrom, name: str) -> Edit:
    """Add a name to a `from` import. It rewrites all the names, so that any other change to them waits."""
    text, last = source.text, statement.names[-1]
    first, (start, end) = source.span(statement.names[0])[0], source.span(last)
    indent = text[source.line_starts[last.lineno - 1] : start]
    if indent.strip() or last.lineno == statement.lineno or "\\" in text[source.span(statement)[0] : start]:
        return Edit(first, end, f"{text[first:end]}, {name}", shared=True)
    return Edit(first, end, f"{text[first:start]}{name},{_newline(source, end)}{indent}{text[start:end]}", shared=True)


def remove(place: Place, alias: ast.alias) -> Edit:
    """Remove one name from an import, or the whole statement if it is the only one. Comments stay."""
    source, statement = place.scope.module.source, place.statement
    assert isinstance(statement, Import)
    if len(statement.names) == 1:
        return replace_statement(place, None)
    text, (start, end) = source.text, source.span(alias)
    position = statement.names.index(alias)
    comma = _AFTER_ALIAS.match(text, end)
    line_start = source.line_starts[alias.lineno - 1]
    rest = _REST_OF_LINE.match(text, comma.end() if comma else end)
    continued = text[max(line_start - 3, 0) : line_start].rstrip("\r\n").endswith("\\")
    if rest and not text[line_start:start].strip() and not continued:
        return Edit(start, rest.start(1), "") if rest[1] else Edit(line_start, rest.end(), "")
    if comma and position < len(statement.names) - 1:
        return Edit(start, comma.end(), "")
    if position == 0:
        return Edit(start, source.span(statement.names[1])[0], "")
    before = source.span(statement.names[position - 1])[1]
    return Edit(start, comma.end() if comma else end, "") if "#" in text[before:start] else Edit(before, end, "")


def replace_statement(place: Place, line: str | None) -> Edit:
    """Replace an import statement by another, or by nothing. Comments inside it move to its end."""
    source, statement = place.scope.module.source, place.statement
    assert statement
    start, end = source.span(statement)
    comments = re.findall(r"#[^\r\n]*", source.text[start:end])
    own = _own_line(source, statement)
    block, _ = place.scope.index.positions[statement]
    # Other fixes may remove the block's other imports in the same pass.
    needed = block.body[0] is statement and all(isinstance(other, Import) for other in block.body)
    if line is None and own and not (needed and (block.parent or place.scope.outer)):
        indent, rest = own
        kept = "".join(f"{indent}{comment}{_newline(source, end)}" for comment in comments)
        if rest[1]:
            return Edit(start - len(indent), rest.start(1), kept + indent)
        is_last_in_cell = rest.end() in source.cells or (source.cells and rest.end() == len(source.text))
        return Edit(start - len(indent), rest.start(2) if is_last_in_cell else rest.end(), kept)
    above = "".join(f"{comment}{_newline(source, end)}{own[0]}" for comment in comments) if own else ""
    return Edit(start, end, above + (line or "pass"))
