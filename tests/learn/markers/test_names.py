import pytest


def test_module_getattr_with_chains_and_tables(markers, rules):
    source = """
        import math
        _moved = {"Old": (math.pi, "Old is deprecated")}
        _moved.update({name: (int, f"{name} is deprecated") for name in ["int0"]})
        _gone = {"fv": "Use the other package."}
        def __getattr__(name):
            if name == "maths":
                warnings.warn(f"{__name__}.{name} is deprecated", FutureWarning)
                return math
            try:
                value, text = _moved[name]
            except KeyError:
                pass
            else:
                warnings.warn(text, FutureWarning)
                return value
            if name in _gone:
                raise AttributeError(f"{name} was removed. {_gone[name]}")
            if name == "lazy":
                return math
            raise AttributeError(name)
    """
    assert rules(source) == ["Old -> math.pi", "fv", "int0 -> builtins.int", "maths -> math"]
    said = {marker.subject: (marker.signal, marker.message) for marker in markers(source)}
    assert said["acme.fv"] == ("error", "fv was removed. Use the other package.")
    assert said["acme.maths"] == ("warning", "acme.maths is deprecated")


def test_a_module_that_only_serves_warnings_is_deprecated(rules):
    shim = """
        from . import _filters
        __all__ = ["blur"]
        def __getattr__(name):
            if name not in __all__:
                raise AttributeError(name)
            warnings.warn("filters is deprecated", FutureWarning)
            return getattr(_filters, name)
    """
    files = {"acme/__init__.py": "", "acme/_filters.py": "def blur(): pass", "acme/filters.py": shim}
    assert rules(files) == ["filters", "filters.blur -> _filters.blur"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("WARN", "old"),
        ("import sys\nif sys.maxsize < 2**32: WARN", "behaviour of old"),
        ("try: import extra\nexcept ImportError: pass\nelse: WARN", "behaviour of old"),
        ("try: import extra\nexcept ImportError: WARN", "behaviour of old"),
    ],
)
def test_a_warning_on_import(rules, source, expected):
    text = source.replace("WARN", "warnings.warn('going', DeprecationWarning)")
    assert rules({"acme/__init__.py": "", "acme/old.py": text}) == [expected]


def test_pep_702_in_source_and_stubs(rules):
    stub = """
        from typing import Literal, overload
        from typing_extensions import deprecated
        @deprecated("going")
        class Old: ...
        @overload
        def read(mode: Literal["r"]) -> str: ...
        @overload
        @deprecated("going")
        def read(mode: Literal["r", "U"]) -> str: ...
        @overload
        def seek(at: int) -> None: ...
        @overload
        @deprecated("going")
        def seek(at: float) -> None: ...
    """
    source = "def new(a): pass\n@warnings.deprecated('use new')\ndef old(a): return new(a)"
    expected = ["behaviour of c.seek", "c.Old", "c.read(mode='U')", "old -> new"]
    assert rules({"acme/__init__.py": source, "acme/c.pyi": stub}) == expected


def documented(general="", about_b=""):
    return f'''
def f(a, b="x"):
    """Do it.

    {general}

    Parameters
    ----------
    a : int
        The first.
    b : {{"x", "y"}}
        The second.

        {about_b}
    """
'''


@pytest.mark.parametrize(
    ("general", "about_b", "expected"),
    [
        (".. deprecated:: 1.2 Use g instead.", "", ["f"]),
        (".. deprecated:: 1.2 The b parameter is deprecated.", "", ["f(b=b)"]),
        (".. deprecated:: 1.2 Passing a list is deprecated.", "", []),
        (".. deprecated:: 1.2 A later version will return a list.", "", []),
        ("", ".. deprecated:: 1.2", ["f(b=b)"]),
        ("", ".. deprecated:: 1.2 The 'y' option is deprecated.", ["f(b='y')"]),
        ("", ".. deprecated:: 1.2 The default will change.", []),
        ("", ".. deprecated:: 1.2 Use 'x' instead.", []),
    ],
)
def test_a_docstring_notice_is_about_what_it_stands_under_and_says(rules, general, about_b, expected):
    assert rules(documented(general, about_b)) == expected


def test_a_docstring_notice_keeps_its_version_and_words(markers):
    (found,) = markers(documented(".. deprecated:: 1.2\n        Use :func:`g` instead."))
    assert (found.signal, found.since) == ("docstring", "1.2")
    assert found.message == "Deprecated since version 1.2: Use `g()` instead."


def test_line_ends_and_a_byte_order_mark_change_nothing(release):
    from codemend.learn.markers import read_markers
    from codemend.learn.modules import Modules

    plain = release(
        "2.0", "def größe(a, b=None):\n    if b is not None:\n        warnings.warn('weg', FutureWarning)\n"
    )
    saved = {path: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n") for path, data in plain.files.items()}
    found = read_markers(Modules(plain))
    assert found and read_markers(Modules(type(plain)("acme", plain.version, saved))) == found


def test_a_table_of_deprecated_parameters_speaks_for_the_functions_that_have_them_all(rules):
    source = """
        _deprecated_defaults = {"squeeze": None, "prefix": None}
        def read(path, squeeze=None, prefix=None): pass
        def name(prefix=None): pass
    """
    assert rules(source) == ["read(prefix=prefix) [prefix: not None]", "read(squeeze=squeeze) [squeeze: not None]"]
