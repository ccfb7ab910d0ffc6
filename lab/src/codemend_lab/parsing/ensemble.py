"""Lay several networks side by side as one, which scores moves with the mean of their logits."""

from collections.abc import Sequence

import numpy as np

from codemend.notes.features import SLOTS
from codemend.notes.model import Model
from codemend.notes.network import Floats

_SECTIONS = {"input": (1, 8), "recurrent": (1, 4), "context": (6, 1), "slots": (1, SLOTS)}
"""How many vectors each inner matrix takes and gives, joined end to end: gates, directions or slots."""
_HEAD_SECTIONS = {"move": 1, "role": 1, "kind": 2}


def side_by_side(models: Sequence[Model]) -> Model:
    """Join networks of one size and vocabulary. One wide pass costs far less than a pass through each."""

    def each(name: str) -> list[Floats]:
        return [model.parameters[name] for model in models]

    joined = {name: _diagonal(each(name), *sections) for name, sections in _SECTIONS.items()}
    joined["features"] = np.hstack(each("features"))
    joined["input_bias"] = _interleaved(each("input_bias"), _SECTIONS["input"][1])
    for head, sections in _HEAD_SECTIONS.items():
        joined[head] = _interleaved(each(head), sections) / np.float32(len(models))
        joined[f"{head}_bias"] = np.mean(each(f"{head}_bias"), 0)
    return Model(models[0].vocabulary, joined)


def _interleaved(arrays: Sequence[Floats], sections: int) -> Floats:
    """Join arrays along their first axis, section by section."""
    parts = [np.split(array, sections) for array in arrays]
    return np.concatenate([own[section] for section in range(sections) for own in parts])


def _diagonal(matrices: Sequence[Floats], taken: int, given: int) -> Floats:
    """Build the matrix in which each network's outputs depend on its own inputs alone."""
    *outer, rows, columns = matrices[0].shape
    count = len(matrices)
    whole = np.zeros((*outer, taken, count, rows // taken, given, count, columns // given), np.float32)
    for index, matrix in enumerate(matrices):
        whole[..., index, :, :, index, :] = matrix.reshape(*outer, taken, rows // taken, given, -1)
    return whole.reshape(*outer, count * rows, count * columns)
