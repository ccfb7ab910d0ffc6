from dataclasses import astuple

import pytest

from codemend.notes.changes import find_changes
from codemend.notes.passage import read_passage
from codemend.notes.reading import Reading


def changes(text):
    return [astuple(change) for change in find_changes(read_passage(text, "acme"))]


@pytest.mark.parametrize(
    "text",
    [
        'Passing `mode="fast"` to `Box.open()` is deprecated; use `mode="quick"` instead.',
        "`Box.open(mode='fast')` is deprecated in favor of `Box.open(mode='quick')`.",
        "The value `'fast'` for the `mode` parameter of `Box.open` is deprecated. Use `'quick'` instead.",
        "The `'fast'` mode of `Box.open()` is deprecated in favor of `'quick'`.",
        "In `Box.open()`, use `mode='quick'` instead of `mode='fast'`, which is deprecated.",
        "`Box.open(mode)`\nDeprecated since version 2.0: 'fast' was renamed to 'quick'.",
    ],
)
def test_deprecated_value(text):
    assert changes(text) == [("value", "Box.open", "mode", "'fast'", "'quick'", ())]


@pytest.mark.parametrize(
    "text",
    [
        "The default value of `sort` in `merge()` will change from `True` to `False` in 3.0.",
        "Changed the default of the `sort` argument of `merge` from True to False",
        "The default `sort=True` in `merge()` is deprecated in favor of `sort=False`.",
    ],
)
def test_changed_default(text):
    assert changes(text) == [("default", "merge", "sort", "True", "False", ())]


def test_parameters_that_become_keyword_only():
    assert changes("Passing the `a` and `b` arguments of `draw()` positionally is deprecated.") == [
        ("positional", "draw", "a", None, None, ()),
        ("positional", "draw", "b", None, None, ()),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Deprecated non-keyword arguments in `Box.save()` except for `path`",
        "All parameters of `Box.save()` other than `path` will become keyword-only.",
    ],
)
def test_all_parameters_but_some_become_keyword_only(text):
    assert changes(text) == [("positional", "Box.save", None, None, None, ("path",))]


def test_a_parameter_that_goes_altogether_has_no_deprecated_value():
    passage = read_passage("Deprecate `show(block=True)`", "acme")
    assert find_changes(passage)
    assert not find_changes(passage, Reading((("show(block)", None),), 0.9))


def test_a_warning_may_leave_the_function_unnamed():
    assert changes("engine='c' is deprecated.") == [("value", None, "engine", "'c'", None, ())]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "`Box.open()` now accepts `mode='fast'`.",
        "Fixed a deprecation warning with `mode='fast'` in `Box.open()`.",
        "`Box.peek()` is deprecated; use `Box.open(mode='peek')` instead.",
        "The `link` argument of `dump()` is deprecated and will be removed in version `3.6`.",
        "Some arguments of `dump()` will become keyword-only.",
        "`dump()` now has a keyword-only argument.",
        "The `n` parameter of `dump()` is deprecated and always `1`.",
        "Deprecated the behavior of `parse()` with `utc=False` on empty input.",
    ],
)
def test_look_alikes_change_nothing(text):
    assert changes(text) == []
