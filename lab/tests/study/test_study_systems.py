"""The systems, without their pretrained models. Tests of those that need the `research` extra skip without it."""

import math

import pytest

from codemend.notes.model import MOVE_IDS
from codemend.notes.passage import read_passage
from codemend.notes.transitions import Move, State, apply_move
from codemend_lab.parsing.oracle import replay
from codemend_lab.study.batching import training_batches
from codemend_lab.study.derivations import constituent, derivation, masked_words, parse
from codemend_lab.study.folds import leave_one_library_out
from codemend_lab.study.profiles import LogisticSettings
from codemend_lab.study.syntax import MASK, SyntaxFeatures
from codemend_lab.study.targets import read_target, write_target


@pytest.mark.parametrize(
    "pairs", [(("A.f(x)", "A.f(y)"),), (("a", None), ("b", None)), (("a", None), ("f(x, y)", "g()"), ("c", None))]
)
def test_a_translation_target_keeps_its_pairs(pairs):
    assert read_target(write_target(pairs)) == pairs


def test_a_malformed_translation_is_read_as_it_is():
    assert read_target("f(, g") == (("f(", None), ("g", None))
    assert read_target("a<s>b,c") == (("a", "b"),)
    assert read_target("") == ()


def test_each_epoch_has_every_item_once():
    batches = training_batches(range(1, 11), 4, float, epochs=2)
    for epoch in (batches[:3], batches[3:]):
        assert sorted(item for batch in epoch for item in batch) == list(range(1, 11))


def test_code_is_masked_and_english_is_not():
    passage = read_passage("The axis parameter of `Box.load()` and read_csv", "acme")
    assert masked_words(passage, "?") == ["The", "axis", "parameter", "of", "?", "and", "?"]


def test_a_stack_item_unfolds_into_the_papers_tree(paper_example):
    gold = derivation(paper_example)
    mentions = gold.passage.mentions
    levels, codes, copy = ([m.path for m in mentions].index(path) for path in ("levels", "codes", "MultiIndex.copy"))
    side = next(state.closed[0] for state, _ in replay(gold.moves, mentions) if state.closed)
    names = tuple(("ns", (copy, ("func", (copy, ("arg", (arg,)))))) for arg in (levels, codes))
    assert constituent(side, mentions) == ("depr", names)


def test_a_scorer_that_follows_the_oracle_is_right_and_never_confused(paper_example):
    wanted = {step.state: step.move for step in derivation(paper_example).decisions}
    prediction = parse(paper_example, lambda state, moves: [0.0 if m is wanted.get(state) else -20.0 for m in moves])
    assert prediction.pairs == paper_example.pairs
    assert prediction.choices == tuple((move, move) for move in wanted.values())


def test_features_follow_the_dependency_parse():
    spacy = pytest.importorskip("spacy")
    passage = read_passage("Use `x` of `f`", "acme")
    document = spacy.tokens.Doc(
        spacy.blank("en").vocab,
        masked_words(passage, MASK),
        lemmas=["use", "x", "of", "x"],
        pos=["VERB", "NOUN", "ADP", "NOUN"],
        heads=[0, 0, 1, 2],
        deps=["ROOT", "dobj", "prep", "pobj"],
    )
    state = State()
    for move in (Move.SHIFT, Move.ARG):
        state = apply_move(state, move, passage.mentions)
    assert set(SyntaxFeatures(passage, document).of(state)) >= {
        "q0 dep=pobj",
        "q0 root=use",
        "s0 label=arg",
        "s0 child0=of",
        "s0 head_pos=VERB",
        "q0-s0 path_lemma=<code> of <code>",
        "q0-s0 path_dep=pobj prep dobj",
        "s1 empty",
    }


def test_logistic_parser_carries_a_wording_to_another_library(sample):
    pytest.importorskip("sklearn")
    pytest.importorskip("en_core_web_sm")
    from codemend_lab.study.logistic import Logistic

    fold = leave_one_library_out(sample)[0].in_grammar()
    assert [each.pairs for each in Logistic(LogisticSettings()).predict(fold)] == [each.pairs for each in fold.test]


def test_the_beam_gets_the_scores_that_training_computes(sample, paper_example):
    torch = pytest.importorskip("torch")
    from codemend_lab.study.network import Entities, Network, Reader, Trace

    torch.manual_seed(0)
    network = Network(context_size=6, pieces=9, width=8, dropout=0.25).eval()
    traces, stepwise = [], []
    for gold in map(derivation, (sample[0], paper_example, sample[1])):
        mentions = gold.passage.mentions
        entities = Entities(torch.randn(len(mentions), 6), torch.randint(9, (len(mentions), 4)))
        traces.append(Trace.of(entities, mentions, [step.state for step in gold.decisions]))
        reader = Reader(network, entities, mentions)
        stepwise += [(step.legal, reader(step.state, step.legal)) for step in gold.decisions]
    batched = network(traces)
    for row, (legal, scores) in zip(batched, stepwise, strict=True):
        assert row[[MOVE_IDS[move] for move in legal]].log_softmax(0).tolist() == pytest.approx(scores, abs=1e-5)
        assert sum(map(math.exp, scores)) == pytest.approx(1)
    batched.sum().backward()
    assert [name for name, weight in network.named_parameters() if not weight.grad.any()] == []
