"""Section 3.6: the neural representation of a parser state, in equations 1 to 4.

`Network.forward` scores many states of many notes at once, for training. `Reader` gives the same scores one state
at a time, for the beam, and never computes a tree, a stack or a history twice.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from codemend.notes.model import MOVE_IDS
from codemend.notes.passage import Mention
from codemend.notes.transitions import Move, Node, State
from codemend_lab.study.derivations import Constituent, constituent

_LABELS = ("arg", "attr", "func", "ns", "depr", "repl", "pair", "root")
_START = len(Move)
"""Stands before the first move of a history."""


class Entities(NamedTuple):
    """A row for each mention: BERT's embedding, and the numbers of its sub-tokens, padded with 0."""

    contexts: Tensor
    pieces: Tensor


class Trace(NamedTuple):
    """States along one derivation. For each there is its place in the queue, its stack and its number of moves."""

    entities: Entities
    moves: tuple[Move, ...]
    positions: list[int]
    stacks: list[list[Constituent | int]]
    times: list[int]

    @classmethod
    def of(cls, entities: Entities, mentions: Sequence[Mention], states: Sequence[State]) -> "Trace":
        stacks = [[constituent(node, mentions) for node in state.stack] for state in states]
        return cls(entities, states[-1].moves, [s.position for s in states], stacks, [len(s.moves) for s in states])


class Network(nn.Module):  # type: ignore[misc]  # torch is not there when types are checked.
    def __init__(self, context_size: int, pieces: int, width: int, dropout: float) -> None:
        super().__init__()
        half = width // 2
        self.projection = nn.Linear(context_size, half, bias=False)
        self.pieces = nn.Embedding(pieces, half, padding_idx=0)
        self.convolution = nn.Conv1d(half, half, 3, padding=1)
        self.labels = nn.Embedding(len(_LABELS), width)
        self.moves = nn.Embedding(len(Move) + 1, width)
        self.guard = nn.Parameter(torch.zeros(1, width))
        """Lies at the bottom of the stack and the end of the queue, so that neither is ever empty."""
        self.queue, self.stack, self.siblings, self.history = (
            nn.LSTM(width, width, batch_first=True) for _ in range(4)
        )
        self.composition = nn.Linear(2 * width, width)
        self.dropout = nn.Dropout(dropout)
        self.classifier = nn.Sequential(nn.Linear(3 * width, width), nn.ReLU(), nn.Linear(width, len(Move)))

    def embed(self, entities: Entities) -> Tensor:
        """Equation 2."""
        filtered = self.convolution(self.pieces(entities.pieces).transpose(1, 2)).relu()
        pooled = (filtered * (entities.pieces > 0)[:, None]).amax(2)
        return self.dropout(torch.cat([self.projection(self.dropout(entities.contexts)), pooled], 1))

    def read_queues(self, notes: Sequence[Tensor]) -> Tensor:
        """Equation 1. Row n of a note stands for the queue when it holds the last n mentions."""
        backwards = [torch.cat([self.guard, embedded.flip(0)]) for embedded in notes]
        return self.queue(pad_sequence(backwards, batch_first=True))[0]

    def compose(self, labels: Sequence[str], children: Tensor) -> Tensor:
        """Equation 4, given what the LSTM over each tree's children ended with."""
        embedded = self.labels(torch.tensor([_LABELS.index(label) for label in labels]))
        return self.composition(torch.cat([embedded, children], 1)).tanh()

    def classify(self, queues: Tensor, stacks: Tensor, histories: Tensor) -> Tensor:
        return self.classifier(self.dropout(torch.cat([queues, stacks, histories], -1)))

    def forward(self, traces: Sequence[Trace]) -> Tensor:
        """Score every move in each state of the traces."""
        counts = [len(trace.entities.pieces) for trace in traces]
        embedded = self.embed(Entities(*map(torch.cat, zip(*(trace.entities for trace in traces), strict=True))))
        notes = [note for note, trace in enumerate(traces) for _ in trace.times]
        waiting = [count - at for count, trace in zip(counts, traces, strict=True) for at in trace.positions]
        queues = self.read_queues(embedded.split(counts))[notes, waiting]
        made = _padded([[_START, *(MOVE_IDS[move] for move in trace.moves)] for trace in traces])
        histories = self.history(self.moves(made))[0][notes, [time for trace in traces for time in trace.times]]
        return self.classify(queues, self._read_stacks(traces, embedded), histories)

    def _read_stacks(self, traces: Sequence[Trace], embedded: Tensor) -> Tensor:
        """Equation 3. All trees of one height are encoded together, into further rows of a table of vectors."""
        table = torch.cat([self.guard, embedded])
        leaves = ((note, at) for note, trace in enumerate(traces) for at in range(len(trace.entities.pieces)))
        rows: dict[tuple[int, Constituent | int], int] = {leaf: row for row, leaf in enumerate(leaves, 1)}
        for level in _levels(traces):
            children = [[rows[note, child] for child in tree.children] for note, tree in level]
            trees = self.compose([tree.label for _, tree in level], _last_outputs(self.siblings, table, children))
            rows |= {key: row for row, key in enumerate(level, len(table))}
            table = torch.cat([table, trees])
        stacks = [
            [0, *(rows[note, item] for item in stack)] for note, trace in enumerate(traces) for stack in trace.stacks
        ]
        return _last_outputs(self.stack, table, stacks)


def _levels(traces: Sequence[Trace]) -> list[list[tuple[int, Constituent]]]:
    """Group the distinct subtrees of each note's stacks by height, lowest first."""
    levels: dict[int, list[tuple[int, Constituent]]] = defaultdict(list)

    @cache
    def height(note: int, tree: Constituent | int) -> int:
        if isinstance(tree, int):
            return 0
        found = 1 + max(height(note, child) for child in tree.children)
        levels[found].append((note, tree))
        return found

    for note, trace in enumerate(traces):
        for stack in trace.stacks:
            for item in stack:
                height(note, item)
    return [levels[found] for found in sorted(levels)]


def _padded(rows: Sequence[list[int]]) -> Tensor:
    longest = max(map(len, rows))
    return torch.tensor([row + [0] * (longest - len(row)) for row in rows])


def _last_outputs(lstm: Any, table: Tensor, sequences: Sequence[list[int]]) -> Tensor:
    """Run an LSTM over sequences of a table's rows. One that begins another is read off the longer one."""
    longest: list[list[int]] = []
    hosts = [0] * len(sequences)
    for index in sorted(range(len(sequences)), key=sequences.__getitem__, reverse=True):
        if not longest or longest[-1][: len(sequences[index])] != sequences[index]:
            longest.append(sequences[index])
        hosts[index] = len(longest) - 1
    outputs = lstm(nn.functional.embedding(_padded(longest), table))[0]
    return outputs[hosts, [len(sequence) - 1 for sequence in sequences]]


class Reader:
    """The beam's scorer for one note."""

    def __init__(self, network: Network, entities: Entities, mentions: Sequence[Mention]) -> None:
        self.network, self.mentions = network, mentions
        self.embedded = network.embed(entities)
        self.queues = network.read_queues([self.embedded])[0].flip(0)
        self._tree, self._stack, self._history = cache(self._tree_of), cache(self._stack_of), cache(self._history_of)

    def __call__(self, state: State, moves: Sequence[Move]) -> list[float]:
        stack, history = self._stack(state.stack)[0], self._history(state.moves)[0]
        scores = self.network.classify(self.queues[state.position], stack[0], history[0])
        return list(scores[[MOVE_IDS[move] for move in moves]].log_softmax(0).tolist())

    def _tree_of(self, tree: Constituent | int) -> Tensor:
        if isinstance(tree, int):
            return self.embedded[tree, None]
        memory = None
        for child in tree.children:
            memory = _step(self.network.siblings, self._tree(child), memory)
        assert memory
        return self.network.compose([tree.label], memory[0])

    def _stack_of(self, nodes: tuple[Node, ...]) -> tuple[Tensor, Tensor]:
        if not nodes:
            return _step(self.network.stack, self.network.guard, None)
        return _step(self.network.stack, self._tree(constituent(nodes[-1], self.mentions)), self._stack(nodes[:-1]))

    def _history_of(self, moves: tuple[Move, ...]) -> tuple[Tensor, Tensor]:
        embedded = self.network.moves.weight[MOVE_IDS[moves[-1]] if moves else _START, None]
        return _step(self.network.history, embedded, self._history(moves[:-1]) if moves else None)


def _step(lstm: Any, vector: Tensor, memory: tuple[Tensor, Tensor] | None) -> tuple[Tensor, Tensor]:
    """Feed one row to an LSTM, whose own call is made for long sequences and slow to start."""
    hidden, cell = torch.lstm_cell(vector, memory or [torch.zeros_like(vector)] * 2, *lstm.all_weights[0])
    return hidden, cell
