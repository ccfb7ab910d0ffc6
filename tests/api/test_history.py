from codemend.catalog.api import Kind
from codemend.catalog.pack import Pack
from codemend.catalog.packfile import dump_pack, load_pack
from codemend.learn.api import Departure, build_api, departures

FIRST = {
    "acme/__init__.py": "from .core.table import Table, Column, Oops, load\nGrid = Table",
    "acme/core/base.py": """
        class Base:
            def first(self): ...
            def fill(self): ...
            def _private(self): ...
    """,
    "acme/core/table.py": """
        from .base import Base
        class Oops(Exception): ...
        class Table(Base):
            def append(self, other) -> "Table": ...
            def fill(self, value): ...
        class Column(Base): ...
        def load(path, squeeze=False): ...
    """,
}
SECOND = {
    "acme/__init__.py": "from ._table import Table, Column, load\nfrom . import errors\nGrid = Table",
    "acme/errors.py": "class Oops(Exception): ...",
    "acme/core/table.py": "from ..errors import Oops\nprint(Oops)\nfrom .._table import *",
    "acme/core/base.py": "class Base:\n    def fill(self, value, *, limit=0): ...",
    "acme/_table.py": """
        from .core.base import Base
        class Table(Base):
            def map(self, function): ...
        class Column(Base):
            def __getattr__(self, name): ...
        def load(path): ...
    """,
}


def test_entries_keep_their_path_when_definitions_move(api):
    tables = api(FIRST, SECOND)
    assert tables.canonical("acme.core.table.Table.append") == "acme.Table.append"
    append, added = tables.find("acme.Table.append"), tables.find("acme.Table.map")
    assert (append.type, append.added, append.removed) == ("acme.Table", None, "2.0")
    assert (added.added, added.removed) == ("2.0", None)
    assert tables.find("acme.load").signatures == (("1.0", "path, squeeze="), ("2.0", "path"))
    assert tables.find("acme.Table._private") is None


def test_a_member_that_moves_to_a_base_is_not_removed(api):
    fill = api(FIRST, SECOND).entries["acme.Table.fill"]
    assert fill.removed is None
    assert str(fill.signature("2.0")) == "value, *, limit="


def test_another_name_for_a_class_is_its_own_entry(api):
    grid = api(FIRST, SECOND).entries["acme.Grid"]
    assert (grid.kind, grid.bases) == (Kind.CLASS, ("acme.Table", "acme.core.base.Base"))


def test_a_living_path_is_never_an_alias_of_one_that_went(api):
    module = {"acme/errors.py": "class Oops: ..."}
    tables = api({"acme/__init__.py": "from .errors import Oops", **module}, {"acme/__init__.py": "", **module})
    assert tables.canonical("acme.Oops") == tables.canonical("acme.errors.Oops") == "acme.errors.Oops"


def test_a_path_that_warns_is_not_the_key(history):
    found = history(
        {
            "acme/__init__.py": """
                def __getattr__(name):
                    if name == "Oops":
                        warn("moved")
                        from .errors import Oops
                        return Oops
            """,
            "acme/errors.py": "class Oops: ...",
        }
    )
    assert found.canonical("acme.Oops") == "acme.errors.Oops"
    assert found.homes("acme.Oops") == ["acme.Oops"]


def test_functions_that_once_differed_are_not_aliases(api):
    top = {"acme/__init__.py": "def add(a, b): ..."}
    tables = api({**top, "acme/text.py": "def add(x): ..."}, {**top, "acme/text.py": "from . import add"})
    assert tables.canonical("acme.text.add") == "acme.text.add"


def test_members_of_an_internal_base_are_met_on_its_subclasses(history):
    found = history(FIRST, SECOND)
    assert found.homes("acme.core.base.Base.first", "1.0") == ["acme.Column.first", "acme.Table.first"]
    assert found.homes("acme.core.base.Base.fill", "1.0") == ["acme.Column.fill"]
    assert found.homes("acme.core.base.Base.fill", "1.0", overriding=True) == ["acme.Column.fill", "acme.Table.fill"]
    assert found.homes("acme.core.base.Base._private", "1.0") == []
    assert found.public_paths("acme.core.table.load", "1.0") == ["acme.load", "acme.core.table.load"]


def test_partial_names_are_looked_up(history):
    found = history(FIRST, SECOND)
    assert found.lookup("Table.append()") == ["acme.Table.append"]
    assert found.lookup(".first") == ["acme.Column.first", "acme.Table.first"]
    assert found.lookup("load") == ["acme.load"]
    assert found.lookup("Column.append") == found.lookup("") == []


def test_releases_of_paths_and_parameters(history):
    found = history(FIRST, SECOND)
    assert found.releases("acme.Oops") == found.releases("acme.load", "squeeze") == ("1.0",)
    assert found.releases("acme.Column.fill") == ("1.0", "2.0")
    assert (found.added("acme.errors.Oops"), found.added("acme.load")) == ("2.0", None)


def test_a_first_stub_adds_nothing(history):
    compiled = {"acme/__init__.py": "from ._c import *", "acme/_c.so": ""}
    later = {**compiled, "acme/__init__.py": "from ._c import *\ndef new(): ...", "acme/_c.pyi": "def old(): ..."}
    found = history(compiled, later)
    assert (found.added("acme.old"), found.added("acme.new")) == (None, "2.0")


def test_departures(history):
    assert departures(history(FIRST, SECOND)) == [
        Departure("acme.Column.first", None, "1.0", "2.0", dynamic=True, exported=True),
        Departure("acme.Oops", None, "1.0", "2.0", dynamic=False, exported=True),
        Departure("acme.Table.append", None, "1.0", "2.0", dynamic=False, exported=True),
        Departure("acme.Table.first", None, "1.0", "2.0", dynamic=False, exported=True),
        Departure("acme.load", "squeeze", "1.0", "2.0", dynamic=False, exported=True),
    ]


def test_a_module_is_attached_if_its_parent_always_imports_it(api):
    files = dict.fromkeys(["acme/a.py", "acme/b.py", "acme/c.py"], "")
    tables = api({**files, "acme/__init__.py": "from .a import x"}, {**files, "acme/__init__.py": "from . import a, b"})
    assert [tables.entries[f"acme.{name}"].attached for name in "abc"] == [True, False, False]


def test_unlisted_names_are_left_out_unless_a_rule_needs_them(history):
    found = history("__all__ = ['load']\ndef load(): ...\ndef helper(): ...")
    assert "acme.helper" not in build_api(found).entries
    assert "acme.helper" in build_api(found, keep=["acme.helper"]).entries


def test_the_tables_pass_the_checks_on_a_third_partys_pack(api):
    tables = api(FIRST, SECOND)
    text = dump_pack(Pack("acme", ("acme",), ("1.0", "2.0"), api=tables))
    assert dict(load_pack(text.encode(), "acme.json").api.entries) == tables.entries


def test_a_class_within_a_private_base_has_its_members(api):
    base = "class Base:\n    class View:\n        def pop(self): ..."
    tables = api({"acme/__init__.py": "from ._base import Base as _B\nclass Table(_B): ...", "acme/_base.py": base})
    assert tables.find("acme._base.Base.View.pop").kind is Kind.METHOD


def test_compiled_code_that_loses_its_stub_is_not_removed(api):
    compiled = {"acme/__init__.py": "from ._c import *", "acme/_c.so": ""}
    assert api({**compiled, "acme/_c.pyi": "def old(): ..."}, compiled).find("acme.old").removed is None
