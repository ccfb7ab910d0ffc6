import textwrap

import pytest

WARN = "warnings.warn('this is going', FutureWarning)"


def function(signature, body):
    code = textwrap.indent(textwrap.dedent(body).replace("WARN", WARN), "    ")
    return f"_unset = object()\ndef f({signature}):\n{code}\n    return work(locals())\n"


@pytest.mark.parametrize(
    ("signature", "body", "expected"),
    [
        ("a", "WARN", ["f"]),
        ("a, b=None", "if b is not None: WARN", ["f(b=b) [b: not None]"]),
        ("a, b=_unset", "if b is not _unset: WARN", ["f(b=b)"]),
        ("a, b='deprecated'", "if b != 'deprecated': WARN", ["f(b=b)"]),
        ("a, b=False", "if b: WARN", ["f(b=True)"]),
        ("a, b='x'", "if b in ('y', 'z'): WARN", ["f(b='y')", "f(b='z')"]),
        ("a, b='x'", "if b.lower() == 'y': WARN", ["f(b='y')"]),
        ("a, b='warn'", "if b == 'warn': WARN", ["f(...) [no b]"]),
        ("a", "if isinstance(a, (list, set)): WARN", ["f(a=a) [a: list | set]"]),
        ("a, **kw", "if 'b' in kw: WARN", ["f(b=b)"]),
        ("a, **kw", "if kw.pop('b', None) is not None: WARN", ["f(b=b) [b: not None]"]),
        ("a, **kw", "for key in ['b', 'c']:\n    if key in kw: WARN", ["f(b=b)", "f(c=c)"]),
        ("a, *more, **kw", "if not (more or kw): WARN", ["f(a=a)"]),
        ("a, *more", "if more: WARN", ["f(a, extra1)"]),
        ("a, b=_unset, c=_unset", "if b is not _unset or c is not _unset: WARN", ["f(b=b)", "f(c=c)"]),
        ("a, b=_unset, c=_unset", "if b is not _unset and c is _unset: WARN", ["f(b=b) [no c]"]),
        ("a, b=_unset", "if b is _unset: return a\nWARN", ["f(b=b)"]),
        ("a, b=_unset", "if len(a) > 3: raise ValueError\nif b is not _unset: WARN", ["f(b=b)"]),
        ("a, b='x'", "match b:\n    case 'y': WARN", ["f(b='y')"]),
        ("a, b=_unset", "old = b is not _unset\nif old: WARN", ["f(b=b)"]),
    ],
)
def test_a_condition_becomes_a_demand_on_the_call(rules, signature, body, expected):
    assert rules(function(signature, body)) == expected


@pytest.mark.parametrize(
    ("signature", "body"),
    [
        ("a", "if a.size > 3: WARN"),
        ("a, b=None", "if b is not None and len(a) > 3: WARN"),
        ("a, b=None", "if b is None and a.is_old(): WARN"),
        ("a", "if a.fresh: return a\nWARN"),
        ("a", "try: a.go()\nexcept TypeError: WARN"),
        ("a", "for item in a: WARN"),
        ("a, b='x'", "if b not in ('x', 'y', 'z'): WARN"),
        ("a, b=None", "b = guess(a, b)\nif b == 'y': WARN"),
        ("a, **kw", "if kw: WARN"),
        ("a, **kw", "kw.update(a.options)\nif 'b' not in kw: WARN"),
    ],
)
def test_a_condition_that_is_partly_hidden_gives_no_rule(rules, signature, body):
    assert rules(function(signature, body)) == ["behaviour of f"]


def test_a_flat_statement_about_a_parameter_outweighs_a_hidden_condition(rules):
    body = "if a.size and b is not None: warnings.warn({!r}, FutureWarning)"
    assert rules(function("a, b=None", body.format("The 'b' keyword is deprecated."))) == ["f(b=b) [b: not None]"]
    assert rules(function("a, b=None", body.format("'b' is deprecated when a is sparse."))) == ["behaviour of f"]


def test_an_early_return_is_overlooked_only_for_a_message_without_reservation(rules):
    body = "if a.empty: return a\nif b == 'y': warnings.warn({!r}, FutureWarning)"
    assert rules(function("a, b='x'", body.format("Calling f with b='y' is deprecated."))) == ["f(b='y')"]
    assert rules(function("a, b='x'", body.format("Calling f with b='y' is deprecated for dates."))) == [
        "behaviour of f"
    ]


def test_an_error_after_the_warning_does_not_widen_it(rules):
    assert rules(function("a, **kw", "if kw: WARN\nraise NotImplementedError")) == ["behaviour of f"]


def test_a_keyword_that_stands_in_for_a_missing_one_is_the_one_deprecated(rules):
    body = """
        if path is None:
            if "file" not in kw:
                raise TypeError
            warnings.warn("'file' is deprecated", FutureWarning)
    """
    assert rules(function("path=None, **kw", body)) == ["f(file=file)"]


def test_other_warnings_and_mere_mentions_are_not_markers(rules):
    source = """
        def slow(a):
            warnings.warn("this is slow", RuntimeWarning)
        def young(a):
            warnings.warn("young is experimental", FutureWarning)
        def quiet(a):
            warnings.simplefilter("ignore", DeprecationWarning)
        def _old():
            warnings.warn("going", DeprecationWarning)
        def hushed(a):
            with warnings.catch_warnings():
                _old()
    """
    assert rules(source) == []


def test_own_categories_and_plain_messages_count(markers):
    source = """
        class Later(PendingDeprecationWarning): pass
        Next = Later
        def a():
            warnings.warn("a goes in version 3.0", category=Next)
        def b():
            warnings.warn("b was deprecated in 1.5 and will be removed in 3.0")
    """
    a, b = markers(source)
    assert (a.category, a.pending, b.pending, b.since, b.removal) == ("Later", True, False, "1.5", "3.0")


def test_a_private_validator_speaks_for_its_public_callers(rules):
    source = """
        def _check(how):
            if how == "old":
                warnings.warn("going", FutureWarning)
        def _read(path, style):
            _check(style)
        def read(path, mode="new"):
            return _read(path, mode)
        def fixed(path, mode="new"):
            return _read(path, "new")
    """
    assert rules(source) == ["read(mode='old')"]


def test_the_librarys_own_use_of_a_deprecated_function_is_not_its_callers(rules):
    source = """
        def old(a):
            warnings.warn("old is deprecated", FutureWarning)
            a.go()
        def summary(a):
            return old(a).sum()
    """
    assert rules(source) == ["old"]


def test_constructors_pass_on_to_subclasses_only_what_they_forward(rules):
    source = """
        class Field:
            def __init__(self, default=None, missing=None):
                if missing is not None:
                    warnings.warn("going", FutureWarning)
                self.missing = missing
        class Url(Field):
            def __init__(self, **options):
                super().__init__(**options)
        class Flag(Field):
            def __init__(self, missing=None):
                super().__init__(default=missing)
    """
    assert rules(source) == [f"{name}(missing=missing) [missing: not None]" for name in ("Field", "Url")]


def test_a_stored_parameter_is_tested_later(rules):
    source = """
        class Model:
            _options = {"solver": [Options({"fast", "slow"}, deprecated={"slow"})]}
            def __init__(self, loss="hinge", rounds="warn", solver="fast"):
                self.loss = loss
                self.rounds = rounds
            def fit(self, data):
                self._check()
            def _check(self):
                if self.loss == "log":
                    warnings.warn("The loss 'log' is deprecated", FutureWarning)
                if self.rounds == "warn":
                    warnings.warn("The default of rounds will change", FutureWarning)
    """
    found = [line for line in rules(source) if not line.startswith("behaviour")]
    assert found == ["Model(...) [no rounds]", "Model(loss='log')", "Model(solver='slow')"]


def test_members_and_special_methods(rules):
    source = """
        class Meta(type):
            @property
            def LIMIT(cls):
                warnings.warn("going", FutureWarning)
                return cls.MAX
        class Table(metaclass=Meta):
            def _put(self, value):
                warnings.warn("going", FutureWarning)
                self._rows = value
            rows = property(lambda self: self._rows, _put)
            def __init_subclass__(cls):
                warnings.warn("going", FutureWarning)
            def __getitem__(self, key):
                if key == "old":
                    warnings.warn("going", FutureWarning)
    """
    expected = ["Meta.LIMIT -> self.MAX", "Table.LIMIT -> self.MAX", "Table.rows = value", "Table['old']"]
    assert rules(source) == [*expected, "class _(Table)"]


def test_code_that_is_costly_to_follow_is_given_up(rules):
    tests = " or ".join(f"(a.x{n} and b.y{n})" for n in range(60))
    branches = "\n".join(f"if b == {n} and a.z{n}: return" for n in range(300))
    source = function("a, b=None", f"text = 'x' * 10**12\nwhile True:\n    text += text\n{branches}\nif {tests}: WARN")
    assert rules(source + "def g():\n    " + WARN)[-1] == "g"


def test_a_warning_about_an_override_is_not_about_the_method(rules):
    source = f"""
        class Admin:
            def old(self): pass
            def log(self):
                if type(self).old != Admin.old:
                    {WARN}
    """
    assert rules(source) == ["behaviour of Admin.log"]


def test_a_message_about_setting_a_value_is_not_about_the_parameter(rules):
    body = "if b == 'y': warnings.warn('Setting `b` to y is deprecated', FutureWarning)"
    assert rules(function("a, b='x'", body)) == ["f(b='y')"]
