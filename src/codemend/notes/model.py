"""The trained scorer, and the readings that the beam finds with it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from codemend import weights
from codemend.notes import network
from codemend.notes.beam import search
from codemend.notes.confidence import Candidates, Evidence, none_of_these, ranked
from codemend.notes.features import FEATURE_VERSION, Features
from codemend.notes.passage import Passage
from codemend.notes.reading import Reading
from codemend.notes.transitions import Move, State, roles_of

MOVE_IDS = {move: index for index, move in enumerate(Move)}

_SURELY_SKIPPED = 0.997
"""A mention this likely to have no role stays out of the buffer, which saves most of the search."""


@dataclass(frozen=True)
class Model:
    """A network's weights, and the row of its embeddings for each feature that it knows."""

    vocabulary: Mapping[str, int]
    parameters: network.Parameters

    @classmethod
    def from_arrays(cls, arrays: weights.Arrays) -> "Model":
        features = arrays["vocabulary"].tobytes().decode().split("\0")
        parameters = {name: array.astype(np.float32) for name, array in arrays.items() if name != "vocabulary"}
        return cls({feature: row for row, feature in enumerate(features, 1)}, parameters)

    def to_arrays(self) -> weights.Arrays:
        vocabulary = np.frombuffer("\0".join(self.vocabulary).encode(), np.uint8)
        # A coarse grid halves the compressed size of the embeddings, which are nearly all of the file.
        rounded = dict(self.parameters)
        rounded["features"] = (rounded["features"] * 128).round() / np.float32(128)
        return {"vocabulary": vocabulary} | {name: array.astype(np.float16) for name, array in rounded.items()}

    def ids(self, features: Iterable[str]) -> list[int]:
        return list(filter(None, map(self.vocabulary.get, features)))

    def readings(self, passage: Passage) -> tuple[Reading, ...]:
        """Parse a passage. There is at least one reading, and the best comes first."""
        return ranked(self.candidates(passage))

    def candidates(self, passage: Passage) -> Candidates:
        """Run the beam, and measure each reading that it finds."""
        if not passage.mentions:
            return Candidates([()], [Evidence(), none_of_these(0)])
        features = Features(passage)
        notes = network.Notes(
            np.array([len(passage.tokens)]),
            network.padded([self.ids(row) for row in features.tokens()]),
            network.padded([self.ids(row) for row in features.mentions()]),
            np.array([mention.token for mention in passage.mentions]),
            np.zeros(len(passage.mentions), np.intp),
            np.array(features.namesakes()),
        )
        encoding = network.encode(self.parameters, notes)
        roles = network.softmax(network.logits(self.parameters, "role", encoding.mentions))
        kept = np.flatnonzero(roles[:, 0] < _SURELY_SKIPPED).tolist()
        slots = network.slot_vectors(self.parameters, encoding.mentions)

        def scorer(state: State, moves: Sequence[Move]) -> list[float]:
            in_view, found = features.state(state, kept)
            vector = network.state_vectors(self.parameters, slots, np.array(in_view), np.array(self.ids(found)))
            every = network.logits(self.parameters, "move", vector).tolist()
            return _log_softmax([every[MOVE_IDS[move]] for move in moves])

        beam = search([passage.mentions[index] for index in kept], scorer)
        role_scores = np.log(roles[kept] + 1e-6).tolist()
        nothing, something = network.logits(self.parameters, "kind", encoding.notes)[0].tolist()
        found = [state.pairs for _, state in beam]
        evidence = [
            Evidence(
                moves=score,
                roles=sum(row[role] for row, role in zip(role_scores, roles_of(state.moves), strict=True)),
                claim=bool(pairs),
                note=bool(pairs) * (something - nothing),
                replacement=any(new for _, new in pairs),
            )
            for (score, state), pairs in zip(beam, found, strict=True)
        ]
        return Candidates(found, [*evidence, none_of_these(len(kept))])


def _log_softmax(scores: list[float]) -> list[float]:
    best = max(scores)
    total = best + math.log(sum([math.exp(score - best) for score in scores]))
    return [score - total for score in scores]


@cache
def shipped_model() -> Model:
    return Model.from_arrays(weights.load("parser", FEATURE_VERSION)[0])
