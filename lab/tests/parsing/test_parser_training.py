import numpy as np
import pytest

from codemend.notes import network
from codemend.notes.model import Model
from codemend.notes.passage import read_passage
from codemend_lab.parsing.ensemble import side_by_side
from codemend_lab.parsing.examples import Example
from codemend_lab.parsing.gradients import gradient
from codemend_lab.parsing.lessons import as_batch, joined, lesson
from codemend_lab.parsing.metrics import exact_match
from codemend_lab.parsing.oracle import derive
from codemend_lab.parsing.synthetic import synthetic_examples
from codemend_lab.parsing.training import Recipe, initial_parameters, train

RENAME = Example("Renamed `x` to `y` in `f()`. `x` warns, unlike `B`.", "acme", (("f(x)", "f(y)"),))
NOTHING = Example("Fixed `g()`.", "acme", ())


def derivation(example):
    return derive(example, read_passage(example.text, example.library))


def test_the_oracle_takes_the_plainest_derivation():
    assert " ".join(move.name for move in derivation(RENAME)) == (
        "SHIFT ARG ONE_DEPR SHIFT ARG ONE_REPL ROOT SHIFT FUNC SKIP SKIP SPREAD_FUNC"
    )


def test_the_oracle_gives_up_on_a_name_that_the_text_lacks():
    assert derivation(Example("`f()` is deprecated.", "acme", (("A.f()", None),))) is None


def test_the_oracle_derives_nearly_all_sentence_patterns():
    examples = synthetic_examples(200, seed=1)
    assert examples == synthetic_examples(200, seed=1)
    assert sum(derivation(example) is not None for example in examples) >= 190


def random_model(seed):
    """Return a tiny untrained model and a batch for it."""
    lessons, rng = [lesson(RENAME), lesson(NOTHING)], np.random.default_rng(seed)
    features = sorted({feature for each in lessons for feature in each.features()})
    weights = initial_parameters(Recipe(width=6, memory=5), rng)
    weights["features"] = np.vstack([weights["features"], rng.normal(0, 0.3, (len(features), 6))]).astype("f")
    model = Model({feature: row for row, feature in enumerate(features, 1)}, weights)
    return model, joined([as_batch(each, model) for each in lessons])


def test_joined_networks_give_the_mean_of_their_scores():
    def scores(model):
        encoding = network.encode(model.parameters, batch.notes)
        slots = network.slot_vectors(model.parameters, encoding.mentions)
        states = network.state_vectors(model.parameters, slots, batch.in_view, batch.features)
        heads = {"move": states, "role": encoding.mentions, "kind": encoding.notes}
        return np.concatenate([network.logits(model.parameters, *head).ravel() for head in heads.items()])

    (one, batch), (other, _) = random_model(0), random_model(1)
    assert np.allclose(scores(side_by_side([one, other])), (scores(one) + scores(other)) / 2, atol=1e-5)


def test_the_gradient_is_the_slope_of_the_loss():
    model, batch = random_model(0)
    weights = model.parameters

    def at(changed):
        return gradient(weights | changed, batch, np.random.default_rng(0), dropout=0.2)

    found = at({})
    for name, slope in found.arrays.items():
        step = np.zeros_like(weights[name])
        step[found.rows if name == "features" else ...] = 0.003 * slope / np.linalg.norm(slope)
        rise = at({name: weights[name] + step}).loss - at({name: weights[name] - step}).loss
        assert rise / 0.006 == pytest.approx(np.linalg.norm(slope), rel=0.03), name


def test_training_learns_its_examples(tmp_path):
    recipe = Recipe(width=16, memory=8, patterns=60, pattern_epochs=1, epochs=80, replayed=1, rate=0.02, dropout=0.1)
    model = Model.from_arrays(train([RENAME, NOTHING] * 2, recipe, tmp_path).to_arrays())
    for example in (RENAME, NOTHING):
        assert exact_match(example, model.readings(read_passage(example.text, "acme"))[0].pairs)
