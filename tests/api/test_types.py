import pytest

from codemend.catalog.api import Case, Kind
from codemend.errors import CodemendError

PRELUDE = """\
import contextlib, functools
from typing import *
class Row: ...
class Shape(Protocol): ...
Rows = list[Row]
Kept = TypeVar("Kept", bound="Row")
"""


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [
        ("Optional['Row']", "acme.Row | None"),
        ("Rows | Literal['a']", "list[acme.Row] | str"),
        ("Iterable[tuple[Any, Row]]", "Iterator[tuple[Any, acme.Row]]"),
        ("tuple[Row, ...]", "tuple[acme.Row, ...]"),
        ("Kept", "acme.Row"),
        ("Row | Callable[[], int]", "acme.Row | Any"),
        ("Shape", None),
        ("'not a type ['", None),
    ],
)
def test_annotations(api, annotation, expected):
    assert api(f"{PRELUDE}def f() -> {annotation}: ...").find("acme.f").type == expected


@pytest.mark.parametrize(
    ("member", "expected"),
    [
        ("def m(self: Kept) -> Kept: ...", "Self"),
        ("def m(self): return self", "Self"),
        ("def m(self): return self._made().again()", "Self"),
        ("def m(self): return type(self)()", "Self"),
        ("def m(self): return self._constructor()", "acme.Row"),
        ("def m(self, a): x = Row(); return x, a", "tuple[acme.Row, Any]"),
        ("def m(self, a): return Row() if a else a", "acme.Row | Any"),
        ("def m(self, a): x = Row(); x = a; return x", "acme.Row | Any"),
        ("def m(self, Row): return Row()", None),
        ("def m(self, make=Row): return make()", "acme.Row | Any"),
        ("def m(self): yield Row(); return Row()", None),
        ("def m(self): return self.m()", None),
        ("def m(self) -> None: return Row()", None),
        ("async def m(self) -> Row: ...", None),
        ("def __init__(self): self.m = Row()", "acme.Row"),
        ("def __init__(self, a: Row): self.m = a", "acme.Row"),
        ("m = Lazy()", None),
    ],
)
def test_bodies(api, member, expected):
    source = f"""{PRELUDE}
class Lazy:
    def __get__(self, instance, owner): ...
class Table:
    {member}
    @classmethod
    def _made(cls): return cls()
    def again(self): return self
    @property
    def _constructor(self): return Row
"""
    assert api(source).find("acme.Table.m").type == expected


@pytest.mark.parametrize(
    ("doc", "expected"),
    [
        ("Returns\n-------\nRow or None\n    The row.", "acme.Row | Any"),
        ("Returns\n-------\nrows : list of `~.Row`", "list[acme.Row] | Any"),
        ("Returns\n-------\na : Row\nb : int\n\nNotes\n-----\nMore", "tuple[acme.Row, int] | Any"),
        ("Returns\n-------\na : Row\nb : int\n    Only if asked for.", None),
        ("Returns\n-------\nA row of the table", None),
        (":rtype: :py:class:`~acme.Row`", "acme.Row | Any"),
        ("Returns:\n    Row: the row.", "acme.Row | Any"),
    ],
)
def test_docstrings_give_guesses(api, doc, expected):
    doc = "Load.\n\n" + doc
    assert api(f"{PRELUDE}def f():\n    {doc!r}").find("acme.f").type == expected


def test_overloads_in_a_stub_give_cases_and_a_signature(api):
    stub = """
        from typing import Literal, overload
        class Row: ...
        class Reader: ...
        @overload
        def load(path: str, *, lazy: Literal[False] = ...) -> Row: ...
        @overload
        def load(path: str, *, lazy: Literal[True]) -> Reader: ...
    """
    entry = api({"acme/__init__.pyi": stub}).find("acme.load")
    assert str(entry.signature(None)) == "path, *, lazy="
    assert entry.type == "acme.Row"
    assert entry.cases[1:] == (
        Case((("lazy", "Literal[True]"),), "acme.Reader"),
        Case((("lazy", "Any"),), "acme.Row | acme.Reader"),
    )


def test_cases_that_no_call_could_meet_widen_the_type(api):
    stub = """
        from typing import overload
        @overload
        def draw() -> float: ...
        @overload
        def draw(first: int, /) -> list: ...
    """
    entry = api({"acme/__init__.pyi": stub, "acme/__init__.py": "def draw(size=None): ..."}).find("acme.draw")
    assert (entry.type, entry.cases) == ("float | list", ())


def test_the_body_of_a_dispatcher_is_not_its_result(api):
    source = "from . import _c\n@wrap(_c.dot)\ndef dot(a, b): return (a, b)"
    assert api({"acme/__init__.py": source, "acme/_c.so": ""}).find("acme.dot").type is None


def test_a_later_annotation_beats_a_guess_and_outlives_its_loss(api):
    releases = [f"class Row: ...\ndef f(a){rest}" for rest in (": return a or Row()", " -> Row: ...", ": ...")]
    assert api(*releases).find("acme.f").type == "acme.Row"


def test_generated_members(api):
    tables = api(
        {
            "acme/_c.so": "",
            "acme/__init__.py": """
                from ._c import Array
                add_doc("acme._c", "Array", ("tostring", "a.tostring(order='C')\\n"))
                class Dates:
                    _fields = ["week"]
                    def week(self, start=0): ...
                    def set_width(self, width): ...
                    @classmethod
                    def parse(cls, text): ...
                @delegate(Dates, Dates._fields + ["missing"])
                class Accessor: ...
                @aliases({"width": ["w"]})
                class Line(make(Dates)):
                    def set_width(self, width): ...
                def draw(table, style): ...
                Dates.draw = draw
                parse = Dates.parse
                week = Dates().week
                def forward(*args, **kwargs): return draw(*args, **kwargs)
            """,
        }
    )
    signatures = {
        "Array.tostring": "order=",
        "Accessor.week": "start=",
        "Line.set_w": "width",
        "Line.week": "start=",
        "Dates.draw": "style",
        "parse": "text",
        "week": "start=",
        "forward": "table, style",
    }
    assert {path: str(tables.find(f"acme.{path}").signature(None)) for path in signatures} == signatures
    assert tables.find("acme.Accessor.missing") is None


def test_a_class_method_that_a_module_offers_gives_its_class(api):
    source = "class File:\n    @classmethod\n    def open(cls): return cls()\nopen = File.open"
    assert api(source).find("acme.open").type == "acme.File"


def test_a_computed_all_may_hold_any_definition(api):
    source = "import os\nclass Law: ...\nnorm = Law()\n__all__ = collect() + ['Law']"
    tables = api({"acme/__init__.py": "from ._laws import *", "acme/_laws.py": source})
    assert (tables.find("acme.norm").type, tables.find("acme.os")) == ("acme.Law", None)


def test_lazy_tables_are_followed(api):
    source = "_LAZY = {'Row': '._rows'}\ndef __getattr__(name): return load(_LAZY[name])"
    assert api({"acme/__init__.py": source, "acme/_rows.py": "class Row: ..."}).find("acme.Row").kind is Kind.CLASS


def test_a_dataclass_has_its_fields_as_signature(api):
    entry = api("@dataclass\nclass Row:\n    a: int\n    b: str = ''\n    c: ClassVar[int] = 1").find("acme.Row")
    assert str(entry.signature(None)) == "a, b="


def test_names_and_nicknames_come_from_examples(history):
    examples = ">>> import acme as ac\n" + ">>> tbl = ac.Table()\n>>> result = ac.Table()\n" * 8
    found = history(f'"""\n{examples}"""\nclass Table: ...')
    assert found.nicknames == (("acme", "ac"),)
    assert found.names == (("tbl", "acme.Table"),)
    assert found.lookup("ac.Table") == ["acme.Table"]


@pytest.mark.parametrize(
    "source",
    [
        "def f(a): return " + " or ".join(["a"] * 3000),
        "def f(a): return a" + ".g()" * 400,
        "".join(f"def f{n}(): return f{n + 1}()\n" for n in range(600)) + "f = f0",
        "class C0: ...\n" + "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(100)) + "f = C100",
        "A = 'A | B'\nB = 'list[A] | dict[A, B] | B'\ndef f() -> A: ...",
    ],
    ids=["operands", "calls", "functions", "classes", "recursive alias"],
)
def test_long_chains_are_survived(api, source):
    assert api(source).find("acme.f")


def test_aliases_past_all_reason_get_a_message(api):
    with pytest.raises(CodemendError, match="too deeply"):
        api("".join(f"f{n} = f{n + 1}\n" for n in range(1000)))
