"""The loss of the product's network on a batch, and its gradient by back-propagation."""

from typing import NamedTuple

import numpy as np

from codemend.notes import network
from codemend.notes.network import Encoding, Floats, Indices, Parameters
from codemend_lab.parsing.lessons import Batch

_STRICTNESS = 0.2
"""The share of the loss that asks for the oracle's very move, where another would be accepted too."""
_ROLE_WEIGHT = 0.5


class Gradient(NamedTuple):
    """`arrays["features"]` has only the embeddings listed in `rows`."""

    loss: float
    arrays: dict[str, Floats]
    rows: Indices


def gradient(weights: Parameters, batch: Batch, rng: np.random.Generator, dropout: float) -> Gradient:
    """Differentiate the summed cross-entropy of moves, roles and kinds, with some features and units dropped."""

    def thinned(ids: Indices) -> Indices:
        return ids * (rng.random(ids.shape, np.float32) >= dropout / 2)

    def noise(*shape: int) -> Floats:
        return (rng.random(shape, np.float32) >= dropout) * np.float32(1 / (1 - dropout))

    notes = batch.notes._replace(tokens=thinned(batch.notes.tokens), mentions=thinned(batch.notes.mentions))
    features = thinned(batch.features)
    masks = noise(len(notes.tokens), len(weights["input"])), noise(len(notes.mentions), len(weights["context"]))
    encoding = network.encode(weights, notes, masks)
    slots = network.slot_vectors(weights, encoding.mentions)
    states = network.state_vectors(weights, slots, batch.in_view, features)

    found: dict[str, Floats] = {}
    losses = []

    def head(name: str, vectors: Floats, targets: list[tuple[float, Floats]], legal: Floats | int = 1) -> Floats:
        """Return the gradient of the vectors. A target marks the classes whose summed probability counts."""
        chances = network.softmax(network.logits(weights, name, vectors) + np.float32(1e4) * (legal - 1))
        errors = np.zeros_like(chances)
        for share, target in targets:
            wanted = (chances + 1e-12) * target
            total = wanted.sum(1, keepdims=True)
            losses.append(-share * float(np.log(total).sum()))
            errors += share * (chances - wanted / total)
        found[name], found[f"{name}_bias"] = vectors.T @ errors, errors.sum(0)
        return errors @ weights[name].T

    def one_hot(name: str, classes: Indices) -> Floats:
        return np.eye(weights[name].shape[1], dtype=np.float32)[classes]

    d_states = head("move", states, [(_STRICTNESS, batch.made), (1 - _STRICTNESS, batch.accepted)], batch.legal)
    d_states *= states > 0
    places = batch.in_view % len(slots) * slots.shape[1] + np.arange(slots.shape[1])
    d_slots = _scatter(places, d_states, len(slots) * slots.shape[1]).reshape(len(slots), -1)[:-1]
    found["slots"] = encoding.mentions.T @ d_slots

    d_mentions = head("role", encoding.mentions, [(_ROLE_WEIGHT, one_hot("role", batch.roles))])
    d_mentions = (d_mentions + d_slots @ weights["slots"].T) * (encoding.mentions > 0)
    found["context"] = encoding.contexts.T @ d_mentions
    d_own, d_shared, d_summary = np.hsplit(d_mentions @ weights["context"].T * masks[1], 3)

    d_notes = head("kind", encoding.notes, [(1.0, one_hot("kind", batch.kinds))])
    d_notes += _scatter(notes.mention_notes[:, None], d_summary, len(d_notes))
    owners = encoding.places[2][:, 0]
    d_tokens = d_notes[owners] * (encoding.tokens == encoding.notes[owners])
    d_tokens[notes.mention_tokens] += d_own + encoding.sharing.T @ d_shared
    d_inputs = _through_time(weights, encoding, d_tokens, found) * masks[0]

    bags = [(notes.tokens, d_inputs), (notes.mentions, d_mentions), (features, d_states)]
    rows, found["features"] = _embeddings(bags, len(weights["features"]))
    return Gradient(sum(losses), found, rows)


def _scatter(places: Indices, vectors: Floats, size: int) -> Floats:
    """Add each vector to every place in its row of `places`. A product is far quicker than `np.add.at`."""
    matrix = np.zeros((size, len(vectors)), np.float32)
    matrix[places, np.arange(len(vectors))[:, None]] = 1
    return matrix @ vectors


def _embeddings(bags: list[tuple[Indices, Floats]], size: int) -> tuple[Indices, Floats]:
    """Gather the gradient of each embedding in use. The bags have no feature in common."""
    rows, sums = [], []
    for ids, vectors in bags:
        used = np.zeros(size, bool)
        used[ids] = used[0] = True
        rows.append(np.flatnonzero(used)[1:])
        sums.append(_scatter((np.cumsum(used) - 1)[ids], vectors, len(rows[-1]) + 1)[1:])
    return np.concatenate(rows), np.concatenate(sums)


def _through_time(weights: Parameters, encoding: Encoding, d_tokens: Floats, found: dict[str, Floats]) -> Floats:
    """Add the LSTM's gradients to `found`, and return that of its inputs."""
    gates, cells, hidden = encoding.recurrence
    size = hidden.shape[-1]
    d_hidden = np.zeros_like(hidden[1:])
    d_hidden[encoding.places] = d_tokens.reshape(-1, 2, size)
    enter, keep, show, candidate = np.split(gates, 4, -1)
    squashed = np.tanh(cells[1:])
    into_cell = show * (1 - squashed * squashed)
    # Each gate's slope times what it multiplies; the loop then scales these by the gradients that arrive.
    d_gates = 2 * gates * (1 - gates)
    d_enter, d_keep, d_show, d_candidate = np.split(d_gates, 4, -1)
    d_enter *= candidate
    d_keep *= cells[:-1]
    d_show *= squashed
    d_candidate[:] = enter * (1 - candidate * candidate)
    back = np.ascontiguousarray(weights["recurrent"].swapaxes(1, 2))
    d_cell, d_later = np.zeros_like(cells[0]), np.zeros_like(cells[0])
    for step in reversed(range(len(gates))):
        d_output = d_hidden[step] + d_later
        d_cell += d_output * into_cell[step]
        d_gates[step] *= np.concatenate([d_cell, d_cell, d_output, d_cell], -1)
        d_cell *= keep[step]
        d_later = d_gates[step] @ back
    by_token = d_gates[encoding.places]
    found["recurrent"] = hidden[encoding.places].transpose(1, 2, 0) @ by_token.swapaxes(0, 1)
    flat = by_token.reshape(len(d_tokens), -1)
    found["input"], found["input_bias"] = encoding.inputs.T @ flat, flat.sum(0)
    return flat @ weights["input"].T
