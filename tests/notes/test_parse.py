"""The shipped model, on notes about an invented library."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codemend.errors import CodemendError
from codemend.notes import MAX_CHARACTERS, parse


def best(text):
    return parse(text, "acme").readings[0]


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("`Box.open()` is deprecated. Use `unlock()` instead.", {"Box.open()": "Box.unlock()"}),
        ("Removed the `size` attribute of `Box`.", {"Box.size": None}),
        ("Deprecate the fname parameter of `load()` in favor of path.", {"load(fname)": "load(path)"}),
        ("Use `Crate.seal()` instead of the deprecated `Box.tape()`.", {"Box.tape()": "Crate.seal()"}),
        ("Renamed `n` to `count` in `Box.take()`.", {"Box.take(n)": "Box.take(count)"}),
        (
            "The `acme.io.load()` function has moved to the `acme.files` module.",
            {"acme.io.load()": "acme.files.load()"},
        ),
        ("Box.get_lid() is deprecated. Use Box.find_lid() instead.", {"Box.get_lid()": "Box.find_lid()"}),
        ("`load(fname)`\nDeprecated since version 2.0: Use `path` instead.", {"load(fname)": "load(path)"}),
        ("`Box.peek()` is deprecated. This does not affect `Crate`.", {"Box.peek()": None}),
        ("`Box.peek()` is deprecated; use `Box.open().first()` instead.", {"Box.peek()": None}),
    ],
)
def test_reads_a_deprecation(text, pairs):
    assert dict(best(text).pairs) == pairs


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "Fixed a deprecation warning in `Box.open()`.",
        "Passing a list to `Box.open()` is deprecated.",
        "Dropped support for Python 3.8.",
    ],
)
def test_says_nothing_of_a_note_that_deprecates_no_name(text):
    assert (best(text).pairs, best(text).tree) == ((), None)


def test_gives_a_tree_and_a_confidence():
    reading = best("`Box.open()` is deprecated.")
    assert reading.tree == "(root (depr (ns Box (func open))))"
    assert 0.8 < reading.confidence < 1


def test_a_deprecated_value_is_a_change_and_no_pair():
    result = parse("Passing `mode='fast'` to `Box.open()` is deprecated.", "acme")
    assert (result.readings[0].pairs, [change.old for change in result.changes]) == ((), ["'fast'"])


def test_refuses_a_text_past_the_limit():
    with pytest.raises(CodemendError, match="20,000"):
        parse("x" * MAX_CHARACTERS, "acme")


def test_reads_a_list_of_200_names_within_a_second():
    best("`warm`")
    names = [f"Box.get_{index}()" for index in range(200)]
    start = time.process_time()
    reading = best("Deprecated " + ", ".join(f"`{name}`" for name in names) + ".")
    assert time.process_time() - start < 1
    assert reading.pairs == tuple((name, None) for name in names)


PIECES = [*"`'\"()[]{}=,.:\n *\\\0é\ud800", "``", "a_b", "A.f", "1", "use", "deprecated", "default", "parameter", "to"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.sampled_from(["acme", ""]))
def test_any_text_has_readings_that_share_at_most_all_the_confidence(text, library):
    readings = parse(text, library).readings
    assert 1 <= len(readings) <= 10
    assert 0 < sum(reading.confidence for reading in readings) <= 1.0001
