"""Find the moves that derive an example's pairs.

The search takes the cheapest derivation, so that like notes get like moves, and leaves a state as soon as it
holds something that cannot become part of the answer.
"""

import heapq
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import count

from codemend.notes.grammar import Name
from codemend.notes.lexicon import GONE_WORDS
from codemend.notes.passage import Form, Mention, Passage
from codemend.notes.transitions import LABELLING, Move, Node, State, apply_move, legal_moves
from codemend_lab.parsing.examples import Example
from codemend_lab.parsing.metrics import exact_match

_MAX_STATES = 1500
_COSTS = {
    Move.MORE_DEPR: 1.5,
    Move.MORE_REPL: 1.5,
    Move.ONE_ROOT: 0.5,
    Move.MATCH_ROOT: 1.2,
    Move.LEFT_ROOT: 1.5,
    Move.SWAP: 1.6,
    Move.SPREAD_FUNC: 1.0,
    Move.SPREAD_NS: 1.0,
    Move.SHARE_NS: 0.1,
    Move.REUSE_NS: 0.2,
    Move.REUSE_FUNCS: 0.1,
    Move.REUSE_ARGS: 0.1,
    Move.REUSE_OWNER: 0.3,
}
_FORM_COSTS = {Form.WORD: 0.45, Form.CODE: 0.05}
_POINTING_WORDS = GONE_WORDS | {"use", "instead", "favor", "alternative"}


def derive(example: Example, passage: Passage) -> tuple[Move, ...] | None:
    """Return moves over `passage.mentions` that give exactly the example's pairs, or None."""
    goal = _Goal(example, passage)
    if not goal.needed <= goal.ahead[0]:
        return None
    # Rewarding progress gives up the cheapest derivation, but gets through long lists.
    return goal.search(haste=0.0) or goal.search(haste=1.0)


def replay(moves: Iterable[Move], mentions: Sequence[Mention]) -> Iterator[tuple[State, Move]]:
    """Yield each move with the state in which it is made."""
    state = State()
    for move in moves:
        yield state, move
        state = apply_move(state, move, mentions)


class _Goal:
    """An example's pairs, and the tests of whether a state can still reach them."""

    def __init__(self, example: Example, passage: Passage) -> None:
        self.example, self.mentions = example, passage.mentions
        self.pairs = [(self._name(old), self._name(new) if new else None) for old, new in example.pairs]
        self.sides = ({old for old, _ in self.pairs}, {new for _, new in self.pairs if new})
        self.known_targets: dict[tuple[bool, Name], set[Name]] = {}
        self.needed = {part for side in self.sides for name in side for part in _parts(name)}
        self.parts = [{*mention.path.split("."), *mention.args} for mention in self.mentions]
        self.ahead: list[set[str]] = [set()]
        for parts in reversed(self.parts):
            self.ahead.insert(0, self.ahead[0] | (parts & self.needed))
        pointing = {
            sentence
            for sentence, token in zip(passage.sentences, passage.tokens, strict=True)
            if token.word_class in _POINTING_WORDS
        }
        # Of several mentions of one name, the first marked one in a sentence about deprecation is meant.
        self.shift_costs = [
            _FORM_COSTS.get(passage.tokens[mention.token].form, 0.0)
            + 0.15 * (passage.sentences[mention.token] not in pointing)
            + 0.0001 * index
            for index, mention in enumerate(self.mentions)
        ]

    def _name(self, expr: str) -> Name:
        return Name.from_expr(self.example.unprefixed(expr))

    def search(self, haste: float) -> tuple[Move, ...] | None:
        order = count()
        agenda = [(0.0, 0, State(), frozenset[str]())]
        seen: set[Hashable] = set()
        while agenda and len(seen) < _MAX_STATES:
            cost, _, state, held = heapq.heappop(agenda)
            moves = legal_moves(state, self.mentions)
            key = (state.position, state.stack, Move.SKIP in moves)
            if key in seen:
                continue
            seen.add(key)
            if not moves and self._reached(state):
                return state.moves
            for move in moves:
                if self._worth_trying(state, move, held):
                    after = apply_move(state, move, self.mentions)
                    if move is Move.SKIP or move is Move.SHIFT or self._viable(after):
                        step = self._cost(state, move, held) - haste * (after.position - state.position)
                        taken = held | self.parts[state.position] if move is Move.SHIFT else held
                        heapq.heappush(agenda, (cost + step, -next(order), after, taken))
        return None

    def _reached(self, state: State) -> bool:
        whole = len(state.stack) == bool(state.found) and len(state.found) == len(state.pairs)
        return whole and exact_match(self.example, state.pairs)

    def _worth_trying(self, state: State, move: Move, held: frozenset[str]) -> bool:
        if state.open and state.open[-1].label == "code":
            return move in LABELLING
        if move is Move.SHIFT:
            return self.mentions[state.position].path.rpartition(".")[2] in self.needed
        return move is not Move.SKIP or self.needed <= held | self.ahead[state.position + 1]

    def _cost(self, state: State, move: Move, held: frozenset[str]) -> float:
        if move is Move.SHIFT:
            return self.shift_costs[state.position] + 0.7 * (self.parts[state.position] <= held)
        return _COSTS.get(move, 0.0)

    def _viable(self, state: State) -> bool:
        if state.open:
            # All open constituents end up on the same side of the clause.
            return any(all(self._targets(node) & side for node in state.open) for side in self.sides)
        top = state.closed[-1]
        if top.label == "root":
            return all(self._pair_fits(pair, state.position) for pair in top.children)
        side = self.sides[top.label == "repl"]
        if top.label == "repl" and len(state.closed) == 1 + bool(state.found):
            return all(self._targets(node) & side for node in top.children)
        return all(self._completions(node, state.position) & side for node in top.children)

    def _pair_fits(self, pair: Node, position: int) -> bool:
        olds, *news = (self._completions(side, position) for side in pair.children)
        if news:
            return any(old in olds and new in news[0] for old, new in self.pairs)
        # A name that comes up again can still be given its replacement.
        return any(
            old in olds and (not new or (old.arg or old.leaf) in self.ahead[position]) for old, new in self.pairs
        )

    def _completions(self, node: Node, position: int) -> set[Name]:
        """Find the names that a closed constituent is, or can become with owners yet to be read."""
        own = _parts(node.name)
        return {
            name
            for name in self._targets(node)
            if name.arg == node.name.arg and all(p in own or p in self.ahead[position] for p in _parts(name))
        }

    def _targets(self, node: Node) -> set[Name]:
        """Find the names of which a constituent is the inner part, or a namespace."""
        key = (node.label == "ns", node.name)
        if key not in self.known_targets:
            path, call, arg = node.name
            path = "." + self.example.unprefixed(path) if path else ""
            self.known_targets[key] = {
                name
                for name in self.sides[0] | self.sides[1]
                if (
                    f"{path}." in f".{name.path}"
                    if node.label == "ns"
                    else call == name.call and arg in ("", name.arg) and f".{name.path}".endswith(path)
                )
            }
        return self.known_targets[key]


def _parts(name: Name) -> list[str]:
    return [part for part in (*name.path.split("."), name.arg) if part]
