"""What the network is taught from one example: the oracle's moves, each mention's role and the note's kind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from codemend.notes.features import SLOTS, Features
from codemend.notes.model import MOVE_IDS, Model
from codemend.notes.network import Floats, Indices, Notes, padded
from codemend.notes.passage import read_passage
from codemend.notes.transitions import Move, legal_moves, roles_of
from codemend_lab.parsing.examples import Example
from codemend_lab.parsing.oracle import derive, replay


class Step(NamedTuple):
    """A choice of the oracle's. `also` is the move that would be scored as right too, or the same again."""

    in_view: tuple[int, ...]
    features: list[str]
    legal: list[Move]
    move: Move
    also: Move


@dataclass(frozen=True, slots=True)
class Lesson:
    tokens: list[list[str]]
    mentions: list[list[str]]
    mention_tokens: list[int]
    namesakes: list[int]
    steps: list[Step]
    roles: list[int]
    kind: int

    def features(self) -> Iterator[str]:
        for row in (*self.tokens, *self.mentions, *(step.features for step in self.steps)):
            yield from row


def lesson(example: Example) -> Lesson | None:
    """Follow the oracle through an example. None if it finds no derivation, or there is nothing to decide."""
    passage = read_passage(example.text, example.library)
    moves = derive(example, passage)
    if not moves:
        return None
    features = Features(passage)
    mentions = passage.mentions
    steps = []
    for state, move in replay(moves, mentions):
        leaf = "." + features.leaves[state.position - 1]
        uncued = move is Move.ATTR and any(f".{name}".endswith(leaf) for name in example.uncued)
        also = Move.FUNC if uncued else move
        legal = legal_moves(state, mentions)
        if len(legal) > 1:
            steps.append(Step(*features.state(state, range(len(mentions))), legal, move, also))
    tokens = [mention.token for mention in mentions]
    return Lesson(
        list(features.tokens()),
        list(features.mentions()),
        tokens,
        features.namesakes(),
        steps,
        roles_of(moves),
        bool(example.pairs),
    )


class Batch(NamedTuple):
    """Lessons as arrays. `legal`, `made` and `accepted` mark moves, a row for each step."""

    notes: Notes
    in_view: Indices
    features: Indices
    legal: Floats
    made: Floats
    accepted: Floats
    roles: Indices
    kinds: Indices


def as_batch(lesson: Lesson, model: Model) -> Batch:
    def ids(rows: Sequence[list[str]]) -> Indices:
        return padded([model.ids(row) for row in rows])

    def marked(rows: Sequence[Sequence[Move]]) -> Floats:
        marks = np.zeros((len(rows), len(Move)), np.float32)
        marks.flat[[len(Move) * at + MOVE_IDS[move] for at, row in enumerate(rows) for move in row]] = 1
        return marks

    steps = lesson.steps
    places = np.array(lesson.mention_tokens)
    return Batch(
        Notes(
            np.array([len(lesson.tokens)]),
            ids(lesson.tokens),
            ids(lesson.mentions),
            places,
            0 * places,
            np.array(lesson.namesakes),
        ),
        np.array([step.in_view for step in steps]).reshape(-1, SLOTS),
        ids([step.features for step in steps]),
        marked([step.legal for step in steps]),
        marked([[step.move] for step in steps]),
        marked([[step.move, step.also] for step in steps]),
        np.array(lesson.roles),
        np.array([lesson.kind], np.intp),
    )


def joined(batches: Sequence[Batch]) -> Batch:
    """Lay batches of one note each end to end."""
    notes = [batch.notes for batch in batches]
    lengths = np.concatenate([note.lengths for note in notes])
    counts = np.array([len(note.mentions) for note in notes])
    in_view = np.concatenate([batch.in_view for batch in batches])
    offsets = np.repeat(np.cumsum(counts) - counts, [len(batch.in_view) for batch in batches])
    return Batch(
        Notes(
            lengths,
            _stacked([note.tokens for note in notes]),
            _stacked([note.mentions for note in notes]),
            np.concatenate([note.mention_tokens for note in notes]) + np.repeat(np.cumsum(lengths) - lengths, counts),
            np.repeat(np.arange(len(notes)), counts),
            np.concatenate([note.namesakes for note in notes]) + np.repeat(np.cumsum(counts) - counts, counts),
        ),
        np.where(in_view < 0, -1, in_view + offsets[:, None]),
        _stacked([batch.features for batch in batches]),
        np.concatenate([batch.legal for batch in batches]),
        np.concatenate([batch.made for batch in batches]),
        np.concatenate([batch.accepted for batch in batches]),
        np.concatenate([batch.roles for batch in batches]),
        np.concatenate([batch.kinds for batch in batches]),
    )


def _stacked(matrices: Sequence[Indices]) -> Indices:
    result = np.zeros((sum(map(len, matrices)), max(matrix.shape[1] for matrix in matrices)), np.intp)
    row = 0
    for matrix in matrices:
        result[row : row + len(matrix), : matrix.shape[1]] = matrix
        row += len(matrix)
    return result
