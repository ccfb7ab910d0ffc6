import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codemend.source.edits import Edit, apply, choose

TEXT = "0123456789"


def made(*fixes):
    chosen, edits = choose(fixes)
    return chosen, apply(TEXT, edits)


def test_a_fix_that_overlaps_waits_with_all_its_edits():
    assert made([Edit(2, 5, "a")], [Edit(8, 9, "b"), Edit(4, 6, "c")], [Edit(5, 6, "d")]) == ([0, 2], "01ad6789")


def test_insertions_of_two_fixes_at_one_point_take_turns():
    assert made([Edit(3, 3, "(")], [Edit(3, 3, "(")], [Edit(3, 4, "x")]) == ([0], "012(3456789")


def test_shared_insertions_are_made_once_each_and_in_order():
    first, second = Edit(0, 0, "z;", shared=True), Edit(0, 0, "a;", shared=True)
    assert made([first, Edit(0, 1, "x")], [second], [first, Edit(5, 6, "y")]) == ([0, 1, 2], "z;a;x1234y6789")


def test_different_shared_replacements_of_one_span_take_turns():
    assert made([Edit(1, 4, "a", shared=True)], [Edit(1, 4, "b", shared=True)]) == ([0], "0a456789")


def test_overlapping_edits_are_refused():
    with pytest.raises(ValueError, match="overlaps"):
        apply(TEXT, [Edit(1, 4, "a"), Edit(3, 5, "b")])


spans = st.tuples(st.integers(0, 8), st.integers(0, 2), st.booleans())


@settings(derandomize=True, max_examples=200)
@given(st.lists(spans, min_size=1, max_size=6))
def test_chosen_fixes_land_whole_and_others_leave_no_trace(drawn):
    fixes = [[Edit(start, start + size, "abcdef"[n], shared)] for n, (start, size, shared) in enumerate(drawn)]
    chosen, text = made(*fixes)
    gone = {str(offset) for n in chosen for offset in range(fixes[n][0].start, fixes[n][0].end)}
    assert chosen[0] == 0
    assert sorted(text) == sorted([*(set(TEXT) - gone), *("abcdef"[n] for n in chosen)])
