import textwrap

import pytest

WARN = "warnings.warn('deprecated: use new', FutureWarning)"


def shim(signature, *lines, new="a, b=1"):
    body = textwrap.indent("\n".join(lines).replace("WARN", WARN), "    ")
    return f"import math\n_unset = object()\ndef new({new}): use(a, b)\ndef old({signature}):\n{body}\n"


def rewrites(markers, source):
    uses = [use for marker in markers(source) for use in marker.uses if use.new]
    return [f"{use.old} -> {use.new}".replace("acme.", "").replace(", **rest", "") for use in uses]


@pytest.mark.parametrize(
    ("signature", "result", "expected"),
    [
        ("a, b=1", "new(a, b)", ["old -> new"]),
        ("*args, **kwargs", "new(*args, **kwargs)", ["old -> new"]),
        ("a, b=2", "new(a, b)", ["old(a=a) -> new(a, 2)", "old(a=a, b=b) -> new(a, b)"]),
        ("x, y=1", "new(x, b=y)", ["old(x=x) -> new(x)", "old(x=x, y=y) -> new(x, b=y)"]),
        ("x, b=1", "new(x, b)", ["old(x=x) -> new(x)"]),
        ("b, a", "new(a, b)", ["old(b=b, a=a) -> new(a, b)"]),
        ("a", "new([a], b=math.pi)", ["old(a=a) -> new([a], b=math.pi)"]),
        ("a", "_private(a)", []),
        ("a", "new(a._inner)", []),
        ("a", "new(x for x in a)", []),
    ],
)
def test_forwards_mind_names_order_and_defaults(markers, signature, result, expected):
    assert rewrites(markers, shim(signature, "WARN", f"return {result}")) == expected


def test_a_shim_that_does_more_is_not_proved(markers):
    assert rewrites(markers, shim("a", "WARN", "a = clean(a)", "return new(a)")) == []
    assert rewrites(markers, shim("a", "WARN", "log(a)", "return new(a)")) == []


def test_a_result_that_the_shim_drops_spoils_the_proof(markers):
    source = shim("a", "WARN", "new(a)")
    assert rewrites(markers, source) == ["old -> new"]
    assert rewrites(markers, source.replace("use(a, b)", "return a")) == []


def test_a_forward_to_something_deprecated_is_withdrawn(markers):
    assert rewrites(markers, shim("a", "WARN", "return new(a)").replace("use(a, b)", WARN)) == []


def test_an_override_that_differs_spoils_the_proof(markers):
    source = f"class A:\n    def new(self): pass\n    def old(self):\n        {WARN}\n        return self.new()\n"
    assert rewrites(markers, source) == ["A.old -> self.new"]
    assert rewrites(markers, source + "class B(A):\n    def old(self): return 1\n") == []


@pytest.mark.parametrize(
    ("signature", "test", "action", "expected"),
    [
        ("a=1, b=_unset", "b is not _unset", "a = b", ["old(b=b) -> old(a=b)"]),
        ("a=1, b=_unset", "b is not _unset", "pass", ["old(b=b) -> old(**rest)"]),
        ("a='x'", "a == 'y'", "a = 'z'", ["old(a='y') -> old(a='z')"]),
        ("a='warn'", "a == 'warn'", "a = 10", ["old(**rest) -> old(a=10)"]),
        ("a=1, b=False", "b", "a = 'fast'", ["old(b=True) -> old(a='fast')"]),
        ("a=1, **kw", "'b' in kw", "a = kw.pop('b')", ["old(b=b) -> old(a=b)"]),
        ("a=1, b=_unset", "b is not _unset", "a = -b", []),
        ("a=1, b=_unset", "b is not _unset", "a = convert(b)", []),
        ("a=1, b=_unset", "b is not _unset", "a = b; log()", []),
        ("a=1, b=_unset", "b is not _unset", "return other(b)", []),
    ],
)
def test_an_argument_is_proved_when_both_calls_leave_the_same_state(markers, signature, test, action, expected):
    assert rewrites(markers, shim(signature, f"if {test}:", "    WARN", f"    {action}", "use(a)")) == expected


def test_a_parameter_that_is_read_later_is_not_proved(markers):
    lines = ["if b is not _unset:", "    WARN", "    a = b"]
    assert rewrites(markers, shim("a=1, b=_unset", *lines, "use(a, b)")) == []
    assert rewrites(markers, shim("a=1, b=_unset", *lines, "use(locals())")) == []


def test_a_value_is_not_moved_to_a_parameter_that_nothing_reads(markers):
    lines = ["if b is not _unset:", "    if a is not _unset:", "        raise TypeError", "    WARN", "use()"]
    assert "old(b=b) -> old(a=b)" not in rewrites(markers, shim("a=_unset, b=_unset", *lines))


def test_a_method_that_only_sets_an_attribute_becomes_an_assignment(markers):
    source = f"class A:\n    def set_name(self, text):\n        {WARN}\n        self.name = text\n"
    assert rewrites(markers, source) == ["A.set_name(text=value) -> self.name = value"]
    assert rewrites(markers, source.replace("self.name", "self._name")) == []


def test_an_argument_is_not_moved_to_another_deprecated_parameter(markers):
    lines = ["if b is not _unset:", "    WARN", "    a = b", "log()", "if a is not _unset:", "    WARN", "use(a)"]
    assert rewrites(markers, shim("a=_unset, b=_unset", *lines)) == []
