"""What the paper's two parsers share: the product's transition system and beam, seen as the paper sees them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from codemend.notes.beam import Scorer, search
from codemend.notes.grammar import Tree
from codemend.notes.passage import Form, Mention, Passage, read_passage
from codemend.notes.transitions import Move, Node, State, legal_moves
from codemend_lab.parsing.examples import Example
from codemend_lab.parsing.oracle import derive, replay
from codemend_lab.study.predictions import Prediction


class Decision(NamedTuple):
    """A state in which the oracle had more than one legal move, and the one that it made."""

    state: State
    legal: list[Move]
    move: Move


@dataclass(frozen=True, slots=True)
class Derivation:
    """The oracle's way through a note. `moves` is empty if it finds none."""

    passage: Passage
    moves: tuple[Move, ...]
    decisions: tuple[Decision, ...]


@cache
def derivation(example: Example) -> Derivation:
    passage = read_passage(example.text, example.library)
    moves = derive(example, passage) or ()
    steps = (
        Decision(state, legal_moves(state, passage.mentions), move) for state, move in replay(moves, passage.mentions)
    )
    return Derivation(passage, moves, tuple(step for step in steps if len(step.legal) > 1))


def parse(example: Example, scorer: Scorer) -> Prediction:
    """Run the beam. Apart from that, ask the scorer for its choice at each of the oracle's decisions."""
    gold = derivation(example)
    choices = []
    for state, legal, move in gold.decisions:
        scores = list(scorer(state, legal))
        choices.append((move.value, legal[scores.index(max(scores))].value))
    return Prediction(search(gold.passage.mentions, scorer)[0].state.pairs, tuple(choices))


def masked_words(passage: Passage, mask: str) -> list[str]:
    """Spell each token for a model of English. A mention that may be an ordinary word stays as it is."""
    code = (Form.SPAN, Form.QUOTED, Form.CODE)
    return [mask if token.form in code else token.text.replace("\n", ".") for token in passage.tokens]


class Constituent(NamedTuple):
    """A subtree of the paper's grammar. Its leaves are indices of mentions."""

    label: str
    children: tuple["Constituent | int", ...]


def constituent(node: Node, mentions: Sequence[Mention]) -> Constituent | int:
    """Unfold an item of the stack. The product keeps a whole name in one node, where the paper nests three."""
    if node.label == "code":
        return node.mention
    if node.children:
        return Constituent(node.label, tuple(constituent(child, mentions) for child in node.children))
    if node.label in ("arg", "ns"):
        return Constituent(node.label, (node.mention,))
    return _unfolded(node.name.tree, node.mention, mentions)


def _unfolded(tree: Tree | str, near: int, mentions: Sequence[Mention]) -> Constituent | int:
    if not isinstance(tree, str):
        return Constituent(str(tree[0]), tuple(_unfolded(child, near, mentions) for child in tree[1:]))
    word = tree.rpartition(".")[2]
    holders = (at for at, mention in enumerate(mentions) if word in (*mention.path.split("."), *mention.args))
    return min(holders, key=lambda at: abs(at - near), default=near)
