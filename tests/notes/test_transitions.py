import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codemend.notes.beam import search
from codemend.notes.grammar import bracketed, tree_of
from codemend.notes.passage import read_passage
from codemend.notes.transitions import Move, State, apply_move, legal_moves, roles_of

SPANS = ["a", "b", "f()", "g()", "A", "B", "A.f", "B.g()", "m.A.f(x=1)", "h(x, y)"]


def mentions_of(spans):
    return read_passage(" ".join(f"`{span}`" for span in spans), "acme").mentions


def derived(spans, moves):
    """Run moves, in which a label such as ARG stands for a shift and then that label."""
    mentions, state = mentions_of(spans.split()), State()
    for name in re.sub(r"\b(ARG|ATTR|FUNC|NS|CALL)\b", r"SHIFT \1", moves).split():
        assert Move[name] in legal_moves(state, mentions), name
        state = apply_move(state, Move[name], mentions)
    assert not legal_moves(state, mentions)
    return state


def test_the_derivation_in_table_2_of_the_paper():
    state = derived(
        "levels codes MultiIndex.copy() set_levels() set_codes()",
        "ARG ARG SHIFT LEFT_FUNC_EACH DEPR SHIFT SHIFT REUSE_ARGS REUSE_NS REPL ROOT",
    )
    assert bracketed(tree_of(state.pairs)) == (
        "(root (depr (ns MultiIndex (func copy (arg levels))) (ns MultiIndex (func copy (arg codes))))"
        " (repl (ns MultiIndex (func set_levels (arg levels))) (ns MultiIndex (func set_codes (arg codes)))))"
    )


@pytest.mark.parametrize(
    ("spans", "moves", "expected"),
    [
        ("a b", "SKIP SKIP", ""),
        ("x", "ARG ONE_DEPR ONE_ROOT", ""),
        ("x f g", "ARG FUNC FUNC LEFT_FUNC DEPR ONE_ROOT", "f(x) g(x)"),
        ("f g x", "FUNC FUNC ARG RIGHT_FUNC DEPR ONE_ROOT", "f() g(x)"),
        ("f g x", "FUNC FUNC ARG RIGHT_FUNC_EACH DEPR ONE_ROOT", "f(x) g(x)"),
        ("a f A", "ATTR FUNC NS LEFT_NS_EACH DEPR ONE_ROOT", "A.a A.f()"),
        ("A B a", "NS NS ATTR RIGHT_NS_EACH DEPR ONE_ROOT", "A.a B.a"),
        ("m.A A.f", "NS FUNC RIGHT_NS ONE_DEPR ONE_ROOT", "m.A.f()"),
        ("A.a b", "ATTR ATTR SHARE_NS DEPR ONE_ROOT", "A.a A.b"),
        ("A f", "ATTR ONE_DEPR FUNC REUSE_OWNER MORE_DEPR ONE_ROOT", "A A.f()"),
        ("f(x=1) f.y", "CALL ONE_DEPR CALL ONE_REPL ROOT", "f(x)>f(y)"),
        ("m.f n", "FUNC ONE_DEPR NS REUSE_FUNCS ONE_REPL ROOT", "m.f()>n.f()"),
        ("A.f B.f g", "FUNC FUNC DEPR FUNC REUSE_NS REPL ROOT", "A.f()>A.g() B.f()>B.g()"),
        ("b c a d", "ATTR ONE_REPL ATTR MORE_REPL ATTR ATTR DEPR LEFT_ROOT", "a>b d>c"),
        ("b A.a", "ATTR ONE_REPL ATTR ONE_DEPR SWAP REUSE_NS ONE_REPL ROOT", "A.a>A.b"),
        ("x y f", "ARG ONE_DEPR ARG ONE_REPL ROOT FUNC SPREAD_FUNC", "f(x)>f(y)"),
        ("a b A", "ATTR ONE_DEPR ATTR ONE_REPL ROOT NS SPREAD_NS", "A.a>A.b"),
        ("get_x get_y y", "ATTR ATTR DEPR ATTR ONE_REPL MATCH_ROOT", "get_x get_y>y"),
        ("a a b", "ATTR ONE_DEPR ONE_ROOT ATTR ONE_DEPR ATTR ONE_REPL ROOT", "a>b"),
        (
            "f g x y a b",
            "FUNC FUNC ARG ARG RIGHT_FUNC_EACH DEPR ARG ARG REUSE_FUNCS REPL ROOT",
            "f(x)>f(a) f(y)>f(b) g(x)>g(a) g(y)>g(b)",
        ),
    ],
)
def test_moves_build_pairs(spans, moves, expected):
    assert " ".join(">".join(filter(None, pair)) for pair in derived(spans, moves).pairs) == expected


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(SPANS), max_size=8), st.randoms(use_true_random=False))
def test_any_legal_moves_end_with_well_formed_pairs(spans, rng):
    mentions, state = mentions_of(spans), State()
    while moves := legal_moves(state, mentions):
        assert len(set(moves)) == len(moves)
        assert len(state.moves) < 500
        state = apply_move(state, rng.choice(moves), mentions)
    assert state.position == len(roles_of(state.moves)) == len(mentions)
    assert len(dict(state.pairs)) == len(state.pairs)
    for old, new in state.pairs:
        assert old != new
        assert all(re.fullmatch(r"\w+(\.\w+)*(\(\w*\))?", expr) for expr in filter(None, (old, new)))


def uniform(_, moves):
    return [-math.log(len(moves))] * len(moves)


def test_the_beam_adds_up_derivations_of_the_same_pairs():
    beam = search(mentions_of(["a"]), uniform)
    chances = {state.pairs: math.exp(score) for score, state in beam}
    # Skipping, a parameter with no function, a namespace with no member and a lone replacement all say nothing.
    assert chances == pytest.approx({(): 7 / 8, (("a", None),): 1 / 16, (("a()", None),): 1 / 16})


def test_the_beam_keeps_ten_different_readings_best_first():
    beam = search(mentions_of(["a", "f()", "B"]), uniform, width=10)
    assert 1 < len({frozenset(state.pairs) for _, state in beam}) == len(beam) <= 10
    assert [score for score, _ in beam] == sorted((score for score, _ in beam), reverse=True)
