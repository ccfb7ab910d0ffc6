"""Beam search over the transition system, for any scorer."""

import heapq
import math
from collections.abc import Callable, Hashable, Sequence
from itertools import count
from typing import NamedTuple, TypeAlias

from codemend.notes.passage import Mention
from codemend.notes.transitions import Move, State, apply_move, legal_moves

WIDTH = 10
MARGIN = 9.0
"""A derivation this far behind the best in log-probability is given up."""

_STEPS_PER_SLOT = 12
"""Bounds the work at one mention when a scorer has no opinion."""

Scorer: TypeAlias = Callable[[State, Sequence[Move]], Sequence[float]]
"""Gives the log-probability of each legal move in a state of one passage."""


class Hypothesis(NamedTuple):
    """The best derivation of a result, and the summed probability of all that reach it, as a logarithm."""

    score: float
    state: State


def search(mentions: Sequence[Mention], scorer: Scorer, width: int = WIDTH) -> list[Hypothesis]:
    """Return up to `width` finished derivations with different pairs, best first.

    Derivations compete when they have read equally many mentions, however many moves that took.
    """
    beam = [Hypothesis(0.0, State())]
    for position in range(len(mentions) + 1):
        beam = _advance(beam, position, mentions, scorer, width)
    return beam


def _advance(
    beam: list[Hypothesis], position: int, mentions: Sequence[Mention], scorer: Scorer, width: int
) -> list[Hypothesis]:
    """Extend the likeliest derivations until `width` different ones pass this mention, or end."""
    order = count()
    agenda: list[tuple[float, int, State, Move | None]] = [(-s, next(order), state, None) for s, state in beam]
    reached: dict[Hashable, Hypothesis] = {}
    limit = math.inf
    for step in count():
        if not agenda or agenda[0][0] > limit or len(reached) == width:
            break
        if reached and step > width * _STEPS_PER_SLOT:
            break
        cost, _, state, move = heapq.heappop(agenda)
        if move:
            state = apply_move(state, move, mentions)
        moves = legal_moves(state, mentions) if state.position == position else []
        if moves:
            scores = scorer(state, moves) if len(moves) > 1 else [0.0]
            for option, score in zip(moves, scores, strict=True):
                if cost - score <= limit:
                    heapq.heappush(agenda, (cost - score, next(order), state, option))
            continue
        key = frozenset(state.pairs) if position == len(mentions) else state.stack
        if best := reached.get(key):
            reached[key] = Hypothesis(best.score + math.log1p(math.exp(-cost - best.score)), best.state)
        else:
            reached[key] = Hypothesis(-cost, state)
        limit = min(limit, cost + MARGIN)
    return sorted(reached.values(), key=lambda hypothesis: -hypothesis.score)
