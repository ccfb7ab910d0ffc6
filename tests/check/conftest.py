import ast
import re
import textwrap
from dataclasses import replace
from pathlib import Path

import pytest

from codemend.catalog.api import Api, Case, Entry, Kind
from codemend.catalog.rulefile import read_rule_file
from codemend.catalog.shelf import Shelf
from codemend.catalog.versions import Span
from codemend.check.checker import Checker
from codemend.source.edits import MAX_PASSES, apply, choose
from codemend.source.text import Source


def callable_(kind, signature="", returns=None, *cases):
    return Entry(kind, returns, tuple(Case(tuple(w.items()), t) for w, t in cases), (("1.0", signature),))


def function(*description):
    return callable_(Kind.FUNCTION, *description)


def method(*description):
    return callable_(Kind.METHOD, *description)


API = {
    **dict.fromkeys(["", ".abc", ".errors", ".legacy", ".tools"], Entry(Kind.MODULE)),
    **dict.fromkeys([".prod", ".product", ".all", ".alltrue", ".mean", ".tools.smooth", ".tools.blur"], function("a")),
    **dict.fromkeys([".legacy.smooth", ".legacy.blur", ".legacy.odd"], function("a")),
    **dict.fromkeys([".Column", ".Plot", ".Array", ".Base", ".abc.Sized", ".abc.Mapping"], Entry(Kind.CLASS)),
    ".text": Entry(Kind.MODULE, attached=True),
    ".maths": Entry(Kind.ALIAS, target="acme.tools"),
    ".errors.Oops": Entry(Kind.CLASS),
    ".core": Entry(Kind.MODULE),
    ".core.Table": Entry(Kind.ALIAS, target="acme.Table"),
    ".options": Entry(Kind.VALUE, "dict"),
    ".load": function("path=, mode=, mangle=, limit=, **more", "acme.Table"),
    ".concat": function("tables, *, renumber=", "acme.Table"),
    ".dates": function("start=, freq="),
    ".between": function("low, high"),
    **dict.fromkeys([".dead", ".soften", ".scalar", ".square", ".ignore"], function("a")),
    ".plots": function("rows=", "tuple[int, acme.Plot | acme.Array[acme.Plot]]"),
    ".Array.__getitem__": method("key", "Self | T"),
    ".BaseRecord": Entry(Kind.CLASS, sources=("BaseRecord",)),
    ".BaseRecord.json": method(),
    ".BaseRecord.read_row": function("row", "Self"),
    ".Rows": Entry(Kind.CLASS, sources=("Rows", "rows")),
    ".Rows.get": method("key"),
    ".Table.rows": method("", "acme.Rows"),
    ".Plot3D": Entry(Kind.CLASS, bases=("acme.Plot",)),
    ".Plot3D.w_axis": Entry(Kind.VALUE, removed="2.0"),
    ".Plot3D.__getattr__": method("name"),
    ".Table": callable_(Kind.CLASS, "data=, quick=, **more"),
    **dict.fromkeys([".Table.iteritems", ".Table.items"], method("", "Iterator[tuple[str, acme.Column]]")),
    **dict.fromkeys([".Column.iteritems", ".Column.items", ".Table.as_plain_matrix", ".Table.to_wide"], method()),
    ".Table.append": method("other, renumber=", "Self"),
    ".Table.clean": method("", "Self"),
    ".Table.drop": method("labels, axis=, inplace=", "Self"),
    ".Table.save": method("path=, newline=, **more"),
    ".Table.total": method("axis=, level="),
    ".Table.groups": method("by=, level="),
    ".Table.agg": method("func="),
    ".Table.put": method("key, value"),
    ".Table.applymap": method("func"),
    ".Table.week": Entry(Kind.VALUE, removed="2.0"),
    ".Table.title": Entry(Kind.VALUE),
    ".Table.__getitem__": method("key", "Self | Any", ({"key": "str"}, "acme.Column"), ({"key": "list"}, "Self")),
    ".Table.__getattr__": method("name", "acme.Column | Any"),
    ".Table.__enter__": method("", "Self"),
    ".Table.__mul__": method("other", "Self"),
    ".Column.replace": method("pattern, to, regex="),
    ".Column.fill": method("value=, inplace="),
}


@pytest.fixture(scope="session")
def shelf():
    (rules,) = read_rule_file(Path(__file__).with_name("acme.toml"))
    api = Api({f"acme{path}": entry for path, entry in API.items()})
    names = (("tbl", "acme.Table"), ("col", "acme.Column"))
    return Shelf([replace(rules, versions=("1.0", "2.0"), api=api, names=names)], shipped=False)


class Texts:
    """A project held in memory."""

    def __init__(self, texts):
        self.sources = {Path(name): Source(Path(name), textwrap.dedent(text)) for name, text in texts.items()}

    def read(self, path):
        return self.sources.get(path)

    def locate(self, module, importer):
        dots = len(module) - len(module.lstrip("."))
        base = importer.parents[dots - 1] if dots else Path()
        stem = base.joinpath(*module[dots:].split("."))
        return next((p for p in (Path(f"{stem}.py"), stem / "__init__.py") if p in self.sources), None)

    def mentioning(self, word):
        return [path for path, source in self.sources.items() if re.search(rf"\b{word}\b", source.text)]


class Mend:
    """Runs the engine on `main.py`. Keyword arguments: `target`, `floor`, and `others`, the project's other files."""

    def __init__(self, shelf):
        self.shelf = shelf

    def findings(self, code, target="2.0", floor=None, others=None, **options):
        code = code if "\r" in code else textwrap.dedent(code)
        spans = {"acme": Span(target, floor or target), "python": Span("3.11", "3.11")}

        def check(prefilter):
            files = Texts({"main.py": code, **(others or {})})
            checker = Checker(self.shelf, spans, files, libraries=["acme"], prefilter=prefilter, **options)
            return checker.check(Source(Path("main.py"), code))

        found = check(True)
        assert found == check(False)
        return found

    def fixed(self, code, unsafe=False, **options):
        code = textwrap.dedent(code) if "\r" not in code else code
        for _ in range(MAX_PASSES):
            wanted = ("safe", "unsafe") if unsafe else ("safe",)
            _, edits = choose(f.edits for f in self.findings(code, **options) if f.fix in wanted)
            if not edits:
                return code
            code = apply(code, edits)
            ast.parse(code)
        raise AssertionError("the fixes never settle")

    def rewrites(self, before, after, **options):
        assert self.fixed(before, **options) == (textwrap.dedent(after) if "\r" not in after else after)

    def ignores(self, code, **options):
        assert self.findings(code, **options) == []

    def only(self, code, **options):
        (finding,) = self.findings(code, **options)
        return finding


@pytest.fixture
def mend(shelf):
    return Mend(shelf)
