import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from codemend.errors import CodemendError
from codemend_lab.parsing.examples import Example
from codemend_lab.study.difficulty import complexity, markup_coverage
from codemend_lab.study.folds import Fold, cross_validation, leave_one_library_out
from codemend_lab.study.predictions import Prediction
from codemend_lab.study.profiles import PROFILES
from codemend_lab.study.runs import Run, run_path
from codemend_lab.study.scores import oracle_coverage, results_of, system_scores
from codemend_lab.study.shipped import usable_extras
from codemend_lab.study.systems import BY_LIBRARY, CROSS_VALIDATION, SYSTEMS, Outcome, Study, research_module
from codemend_lab.study.tables import tables


@pytest.fixture
def study(sample, tmp_path):
    return Study(sample, [], PROFILES["cpu"], tmp_path)


@pytest.mark.parametrize("divide", [cross_validation, leave_one_library_out])
def test_each_note_is_tested_once_and_never_trained_on_then(sample, divide):
    folds = divide(sample)
    assert Counter(example for fold in folds for example in fold.test) == Counter(sample)
    assert all(set(fold.train) == set(sample) - set(fold.test) for fold in folds)


def test_ten_folds_share_the_notes_in_the_grammar_whatever_their_order(sample):
    assert [len(fold.in_grammar().test) for fold in cross_validation(sample)] == [4] * 10
    assert cross_validation(sample[::-1]) == cross_validation(sample)


def test_extra_notes_of_the_held_out_library_are_not_trained_on(sample):
    extra = [Example("`x` is gone.", library, (("x", None),)) for library in ("acme", "bolt")]
    assert [usable_extras(extra, fold) for fold in leave_one_library_out(sample)] == [extra[1:], extra[:1]]


def test_extra_notes_that_repeat_a_test_note_are_not_trained_on():
    test = Example("`Box.load()` is deprecated.", "acme", (("Box.load()", None),))
    removal = Example("Removed `acme.Box.load`.", "acme", (("acme.Box.load", None),))
    copy = replace(test, library="bolt", pairs=())
    others = [replace(removal, library="bolt"), Example("Removed `load(mode)`.", "acme", (("load(mode)", None),))]
    assert usable_extras([removal, copy, *others], Fold("", (), (test,))) == others


def test_split_baseline_is_scored_by_unit_and_library(study):
    scores = system_scores(list(study.outcomes("split")))
    crossed = scores[CROSS_VALIDATION]
    assert (crossed["folds"], crossed["count"], crossed["exact_matches"], crossed["iou"]) == (10, 40, 20, 50.0)
    assert (crossed["out_of_grammar"], crossed["false_claims"]) == (20, 100.0)
    assert {unit: each["exact"] for unit, each in crossed["by_unit"].items()} == {"method": 100.0, "parameter": 0.0}
    assert scores[BY_LIBRARY]["folds"] == 2
    assert scores[BY_LIBRARY]["by_library"] == crossed["by_library"]
    assert scores["confusion"] is None
    assert "| method | 20 | 100.0 |" in tables({"systems": {"split": scores}})["Cross-validation, F1 by unit"]


def test_a_stopped_study_redoes_only_what_is_missing(study):
    first = next(study.outcomes("split"))
    [path] = study.cache.rglob("*.json")
    marked = replace(first.run, seconds=1234.0)
    marked.write(path)
    resumed = list(study.outcomes("split"))
    assert resumed[0].run == marked
    assert len(resumed) == len(list(study.cache.rglob("*.json"))) == 12


def test_other_labels_or_settings_do_not_reuse_a_run(sample, tmp_path):
    fold = cross_validation(sample)[0]
    relabelled = replace(fold, train=(replace(fold.train[0], pairs=()), *fold.train[1:]))
    paths = {run_path(tmp_path, "bart", p.bart, each) for p in PROFILES.values() for each in (fold, relabelled)}
    assert len(paths) == 4


def test_confusion_counts_the_choices_of_cross_validation_alone(sample, tmp_path):
    choices = (("shift", "shift"), ("skip", "shift"), ("shift", "shift"))
    Run((Prediction((("f()", None),), choices),), 1.0).write(tmp_path / "run.json")
    run, fold = Run.read(tmp_path / "run.json"), Fold("", (), (sample[0],))
    scores = system_scores([Outcome(CROSS_VALIDATION, fold, run), Outcome(BY_LIBRARY, fold, run)])
    assert scores["confusion"] == {"shift": {"shift": 2}, "skip": {"shift": 1}}


def test_oracle_coverage_counts_trees_that_need_a_name_from_outside_the_text(sample):
    unreachable = Example("`load()` is deprecated.", "acme", (("Box.load()", None),))
    assert oracle_coverage([*sample[:3], unreachable]) == {"in_grammar": 3, "derived": 2, "coverage": 66.7}


def test_difficulty_of_a_note():
    example = Example("The mode parameter of `load` is deprecated.", "acme", (("acme.load(mode)", None),))
    assert complexity(example) == 10
    assert markup_coverage(example) == 0.5


def test_a_missing_package_is_a_message():
    with pytest.raises(CodemendError, match=r"is not installed.*lab\[research\]"):
        research_module("absent")


def test_the_plots_are_drawn_even_if_the_oracle_never_fails(study, tmp_path):
    pytest.importorskip("matplotlib")
    results = {"stack-lstm": results_of(study.outcomes("split"), CROSS_VALIDATION)}
    research_module("figures").draw(results, {"stack-lstm": {"confusion": {"shift": {"skip": 2}}}}, tmp_path / "plots")
    assert [path.read_bytes()[1:4] for path in (tmp_path / "plots").iterdir()] == [b"PNG"] * 4


def test_the_docs_show_the_recorded_results():
    root = Path(__file__).parents[3]
    results = json.loads((root / "lab/results/parser.json").read_text("utf-8"))
    page = (root / "docs/parser-study.md").read_text("utf-8")
    assert tuple(results["systems"]) == SYSTEMS
    assert [title for title, table in tables(results).items() if table not in page] == []
