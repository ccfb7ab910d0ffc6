"""The scorer's network, on NumPy.

A bidirectional LSTM reads the tokens. A mention's vector joins its place in that reading, the places of
the same name elsewhere, a summary of the whole note and its own features.
A state's vector joins the mentions in view and the state's features.
Features index one table of embeddings, whose row 0 is zero and pads the lists.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.intp]
Parameters: TypeAlias = Mapping[str, Floats]


class Notes(NamedTuple):
    """Some notes laid end to end: a row of feature ids for each token and for each mention."""

    lengths: Indices
    tokens: Indices
    mentions: Indices
    mention_tokens: Indices
    mention_notes: Indices
    namesakes: Indices
    """A number for each mention, shared within a note by those that end in the same name."""


class Recurrence(NamedTuple):
    """The LSTM's values by step, direction and note. `cells` and `hidden` begin with the zero state."""

    gates: Floats
    cells: Floats
    hidden: Floats


class Encoding(NamedTuple):
    """Each layer's output. Parsing needs `notes` and `mentions`, and training needs them all."""

    inputs: Floats
    places: tuple[Indices, Indices, Indices]
    """Where each token is read: its step in each direction, the direction, and its note."""
    recurrence: Recurrence
    tokens: Floats
    notes: Floats
    sharing: Floats
    """Averages over each mention's other namesakes."""
    contexts: Floats
    mentions: Floats


def padded(rows: Sequence[Sequence[int]]) -> Indices:
    """Make a matrix of lists of feature ids."""
    width = max(map(len, rows), default=1)
    return np.array([[*row, *[0] * (width - len(row))] for row in rows], np.intp).reshape(-1, width)


def encode(weights: Parameters, notes: Notes, noise: tuple[Floats, Floats] | None = None) -> Encoding:
    """Read notes of at least one token. In training, `noise` scales the LSTM's inputs and the contexts."""
    starts = np.cumsum(notes.lengths) - notes.lengths
    owners = np.repeat(np.arange(len(starts)), notes.lengths)
    steps = np.arange(len(owners)) - starts[owners]
    places = (np.stack([steps, notes.lengths[owners] - 1 - steps], 1), np.arange(2)[None], owners[:, None])

    inputs = weights["features"][notes.tokens].sum(1)
    if noise:
        inputs *= noise[0]
    size = weights["recurrent"].shape[-1]
    gates = np.zeros((notes.lengths.max(), 2, len(starts), size), np.float32)
    gates[places] = (inputs @ weights["input"] + weights["input_bias"]).reshape(-1, 2, size)
    recurrence = _recur(gates, weights["recurrent"])
    tokens = recurrence.hidden[1:][places].reshape(len(owners), -1)
    summaries = np.maximum.reduceat(tokens, starts)

    own = tokens[notes.mention_tokens]
    sharing = (notes.namesakes[:, None] == notes.namesakes).astype(np.float32)
    np.fill_diagonal(sharing, 0)
    sharing /= np.maximum(sharing.sum(1, keepdims=True), 1)
    contexts = np.hstack([own, sharing @ own, summaries[notes.mention_notes]])
    if noise:
        contexts *= noise[1]
    mentions = np.maximum(contexts @ weights["context"] + weights["features"][notes.mentions].sum(1), 0)
    return Encoding(inputs, places, recurrence, tokens, summaries, sharing, contexts, mentions)


def _recur(gates: Floats, recurrent: Floats) -> Recurrence:
    """Run both directions at once. `gates` holds the inputs' share, and is overwritten by the activations."""
    size = recurrent.shape[1]
    cells = np.zeros((len(gates) + 1, *gates.shape[1:-1], size), np.float32)
    hidden = np.zeros_like(cells)
    # A sigmoid is a shifted tanh, so one call serves the input, forget and output gates and the candidate.
    shift = np.repeat(np.array([0.5, 0.5, 0.5, 0], np.float32), size)
    scale = 1 - shift
    enter, keep, show, candidate = np.split(gates, 4, -1)
    for step, gate in enumerate(gates):
        gate += hidden[step] @ recurrent
        np.tanh(gate, out=gate)
        gate *= scale
        gate += shift
        cells[step + 1] = keep[step] * cells[step] + enter[step] * candidate[step]
        np.multiply(show[step], np.tanh(cells[step + 1]), out=hidden[step + 1])
    return Recurrence(gates, cells, hidden)


def slot_vectors(weights: Parameters, mentions: Floats) -> Floats:
    """Compute what each mention adds to a state in each slot. The last row is zero, for an empty slot."""
    size = mentions.shape[1]
    rows: Floats = np.vstack([mentions, np.zeros(size, np.float32)])
    return (rows @ weights["slots"]).reshape(len(mentions) + 1, -1, size)


def state_vectors(weights: Parameters, slots: Floats, in_view: Indices, features: Indices) -> Floats:
    """Compute the vector of one state, or of each row of states."""
    seen = slots[in_view, np.arange(slots.shape[1])]
    vectors: Floats = np.maximum(seen.sum(-2) + weights["features"][features].sum(-2), 0)
    return vectors


def logits(weights: Parameters, head: str, vectors: Floats) -> Floats:
    """Score the classes of a head: `move` for states, `role` for mentions or `kind` for notes."""
    return vectors @ weights[head] + weights[f"{head}_bias"]


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    probabilities: Floats = powers / powers.sum(-1, keepdims=True)
    return probabilities
