import numpy as np
import pytest

from codemend.notes.confidence import Candidates, Evidence, none_of_these, ranked
from codemend_lab.parsing.calibration import fit_confidence, reliability
from codemend_lab.parsing.examples import Example
from codemend_lab.parsing.folds import library_groups
from codemend_lab.parsing.metrics import exact_match, iou, subtree_f1, summarise

GOLD = Example("", "numpy", (("numpy.A.f()", "g"),), uncued=("g",))
NOTHING = Example("", "numpy", ())


def test_only_the_prefix_and_the_brackets_of_uncued_names_are_free():
    assert exact_match(GOLD, [("np.A.f()", "g()")])
    assert not exact_match(GOLD, [("A.f", "g")])


def test_subtrees_count_by_their_height():
    # Shared: func 2, ns 3, depr 4. The gold tree adds attr 2, repl 3, root 5; the other adds its root, 5.
    assert subtree_f1(GOLD, [("A.f()", None)]) == pytest.approx(2 * 9 / (19 + 14))
    assert (subtree_f1(GOLD, GOLD.pairs), subtree_f1(GOLD, [])) == (1, 0)


def test_iou_averages_the_two_sides():
    assert iou(GOLD, [("A.f()", "g"), ("b", "g")]) == 0.75


def test_notes_outside_the_grammar_count_only_as_false_claims():
    summary = summarise([(GOLD, GOLD.pairs), (NOTHING, [("a", None)]), (NOTHING, [])])
    assert (summary.in_grammar, summary.f1, summary.out_of_grammar, summary.false_claims) == (1, 100, 2, 50)


def test_no_library_is_in_two_groups():
    assert library_groups([Example("", name, ()) for name in "aaabbc"], 2) == [{"a"}, {"b", "c"}]


def test_calibration_corrects_a_scorer_that_is_too_sure():
    beam = Candidates([GOLD.pairs, ()], [Evidence(moves=0.0), Evidence(moves=-5.0), none_of_these(1)])
    examples = [GOLD] * 150 + [NOTHING] * 50
    weights = fit_confidence([(example, beam) for example in examples])
    bands = reliability([(example, ranked(beam, weights)[0]) for example in examples])
    assert np.allclose(bands, [(200, 0.75, 0.75)], atol=0.02)
