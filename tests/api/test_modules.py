import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codemend.learn.outline import outline


@pytest.mark.parametrize(
    "paths",
    [
        ["acme/__init__.py", "acme/io.py", "acme-1.0.dist-info/METADATA"],
        ["acme-1.0.data/purelib/acme/__init__.py", "acme-1.0.data/purelib/acme/io.py", "acme-1.0.dist-info/RECORD"],
        ["src/acme/__init__.py", "src/acme/io.py", "setup.py", "tests/test_io.py"],
        ["lib/acme/__init__.py", "lib/acme/io.py", "src/fast.c"],
        ["acme/__init__.py", "acme/io.py", "release.py", "docs/conf.py", "helpers/__init__.py"],
        ["acme/__init__.py", "acme/io.cpython-311-x86_64-linux-gnu.so", "acme/tests/io.py", "acme/_vendor/six.py"],
        ["__init__.py", "io.py"],
        ["acme/io.py"],
    ],
)
def test_every_layout_gives_the_importable_modules(modules, paths):
    assert list(modules(dict.fromkeys(paths, ""))) == ["acme", "acme.io"]


def test_a_package_for_the_users_tests_is_kept(modules):
    found = modules(dict.fromkeys(["acme/__init__.py", "acme/test/client.py", "acme/io/test/test_load.py"], ""))
    assert list(found) == ["acme", "acme.test", "acme.test.client"]


@pytest.mark.parametrize(("library", "name"), [("build", "build"), ("python", "venv")])
def test_a_library_may_be_named_like_a_projects_chores(modules, library, name):
    assert list(modules({f"{name}/__init__.py": "", "test/__init__.py": ""}, library=library)) == [name]


LIBRARY = {
    "acme/__init__.py": """
        import warnings as w
        from . import core
        from .core import *
        from .core.table import Table as Frame
        try:
            from ._fast import load
        except ImportError:
            from .slow import load
        Grid = Frame
        SIZE = core.LIMIT
    """,
    "acme/_fast.so": "",
    "acme/slow.py": "def load(): ...\nload = cached(load)",
    "acme/core/__init__.py": "from . import table\nfrom .table import *\nLIMIT = 3\n__all__ = [*table.__all__]",
    "acme/core/table.py": """
        __all__ = ["Table"]
        __all__ += ["join"]
        class Base:
            def items(self): ...
            pairs = items
        class Table(Base): ...
        def join(): ...
        def helper(): ...
    """,
}


@pytest.mark.parametrize(
    ("name", "definition"),
    [
        ("Table", "acme.core.table.Table"),
        ("join", "acme.core.table.join"),
        ("Grid.pairs", "acme.core.table.Base.items"),
        ("core.table.helper", "acme.core.table.helper"),
        ("helper", None),
        ("load", "acme.slow.load"),
        ("SIZE", "acme.SIZE"),
        ("w.warn", "warnings.warn"),
        ("int", "builtins.int"),
        ("Table.missing", None),
    ],
)
def test_names_resolve_to_their_definitions(modules, name, definition):
    assert modules(LIBRARY).resolve("acme", name) == definition


def test_cycles_end(modules):
    found = modules(
        {"acme/a.py": "from .b import *\nx = y\nclass A(B): ...", "acme/b.py": "from .a import *\ny = x\nB = A"}
    )
    assert found.resolve("acme.a", "A.missing") is None


def test_a_class_can_take_the_name_of_its_base(modules):
    found = modules({"acme/a.py": "class Table: ...", "acme/b.py": "from .a import Table\nclass Table(Table): ..."})
    assert [cls.path for cls in found.mro(found.find("acme.b.Table"))] == ["acme.b.Table", "acme.a.Table"]


def test_a_shared_ancestor_follows_its_subclasses(modules):
    found = modules("class A: ...\nclass B(A): ...\nclass C(A): ...\nclass D(B, C): ...")
    assert [cls.path[-1] for cls in found.mro(found.find("acme.D"))] == list("DBCA")


@pytest.mark.parametrize(("version", "names"), [("3.8.1", ["old"]), ("3.9.0", ["new"])])
def test_stubs_of_the_standard_library_are_read_for_one_version(modules, version, names):
    stub = "import sys\nif sys.version_info >= (3, 9):\n    new: int\nelse:\n    old: int\n"
    found = modules({"array.pyi": stub, "later.pyi": "", "VERSIONS": "later: 3.10-\n"}, version, "python")
    assert list(found) == ["array"]
    assert found.namespace("array").visible() == names


def test_syntax_that_is_too_new_is_reported_and_the_rest_is_read(modules):
    found = modules("def odd():\n    return a ?? b\n\ndef even(): ...\n")
    assert found.resolve("acme", "even") == "acme.even"
    assert "read in part" in found.unreadable["acme/__init__.py"]


@pytest.mark.parametrize("data", [b"def f(:\n", b"\xff\xfe\x00", b"x = " + b"(" * 5000])
def test_a_broken_file_is_reported(modules, data):
    found = modules({"acme/__init__.py": data})
    assert found.resolve("acme", "int") == "builtins.int"
    assert list(found.unreadable) == ["acme/__init__.py"]


def test_byte_order_marks_and_line_ends_change_nothing(modules):
    found = modules({"acme/__init__.py": "\ufeffdef café():\r\n    pass\r\n".encode()})
    assert found.resolve("acme", "café") == "acme.café"
    assert not found.unreadable


@pytest.mark.parametrize(
    ("text", "python"),
    [
        ("cdef class A(B):\n    cdef readonly int x, y", "class A(B):\n    x = y = __unread__()"),
        ("cpdef int f(ndarray[int, ndim=1] a, bint b=True) except -1:\n    pass", "def f(a, b=True):\n    pass"),
        (
            "def f(object a not None):\n    cdef:\n        int i",
            "def f(a):\n    while __unread__():\n        __unread__()",
        ),
        ("from a cimport (\n    b,  # why\n)", "from a import b"),
        ("def f[T: (int, str), *Ts = X](a: T) -> T: ...", "def f(a: T) -> T: ..."),
    ],
)
def test_outlines_keep_definitions_and_line_numbers(text, python):
    try:
        python = ast.unparse(ast.parse(text)) if text.startswith("def f[") else python
    except SyntaxError:
        assert "[T" not in outline(text)
    assert ast.dump(ast.parse(outline(text))) == ast.dump(ast.parse(python))
    assert outline(text).count("\n") == text.count("\n")


@pytest.mark.filterwarnings("ignore:.*invalid escape")
@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from([*"()[]:,=@'\"#\\\n x", "def ", "cdef ", "class ", "type ", "if ", "'''"]), max_size=25)
)
def test_an_outline_of_any_text_has_its_lines(parts):
    text = "".join(parts)
    assert outline(text).count("\n") == text.count("\n")
