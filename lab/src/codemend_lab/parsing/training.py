"""Train the shipped scorer: first on sentence patterns, then on real notes with some patterns mixed in."""

import hashlib
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from codemend import weights
from codemend.learn.fetch.index import default_cache
from codemend.notes.features import FEATURE_VERSION, SLOTS
from codemend.notes.model import Model
from codemend.notes.network import Floats
from codemend.notes.transitions import ROLES, Move
from codemend_lab.parsing.ensemble import side_by_side
from codemend_lab.parsing.examples import Example
from codemend_lab.parsing.gradients import Gradient, gradient
from codemend_lab.parsing.lessons import Batch, Lesson, as_batch, joined, lesson
from codemend_lab.parsing.synthetic import synthetic_examples

_SOURCES = {
    "codemend.notes": "features.py grammar.py lexicon.py network.py passage.py transitions.py",
    "codemend_lab.parsing": "gradients.py lessons.py oracle.py patterns.toml synthetic.py training.py",
}


@dataclass(frozen=True, slots=True)
class Recipe:
    """The sizes and settings of a training run."""

    seed: int = 0
    members: int = 2
    """How many networks are trained from different starts, and then joined."""
    width: int = 64
    memory: int = 64
    patterns: int = 24_000
    pattern_epochs: int = 3
    pattern_dropout: float = 0.25
    epochs: int = 12
    replayed: int = 700
    """How many made-up notes join the real ones in each epoch."""
    batch: int = 16
    rate: float = 0.004
    dropout: float = 0.4


def train(examples: Iterable[Example], recipe: Recipe | None = None, cache_folder: Path | None = None) -> Model:
    """Train a model. The slow part needs no real note, and is kept in `cache_folder` or the user's cache."""
    recipe = recipe or Recipe()
    bases, patterns = _pretrained(recipe, cache_folder or default_cache() / "parser")
    lessons = list(filter(None, map(_lesson, examples)))
    rng = np.random.default_rng(recipe.seed)
    members = [_extended(base, lessons, 2, rng) for base in bases]
    real = [as_batch(each, members[0]) for each in lessons]
    for member in members:
        draws = rng.choice(len(patterns), (recipe.epochs, recipe.replayed))
        epochs = [real + [patterns[index] for index in draw] for draw in draws]
        _fit(member, epochs, recipe.batch, recipe.dropout, recipe.rate, rng)
    return side_by_side(members)


_lesson = cache(lesson)


@cache
def _pretrained(recipe: Recipe, folder: Path) -> tuple[list[Model], list[Batch]]:
    """Return the networks trained on sentence patterns alone, and some of those notes to go over again."""
    notes = synthetic_examples(recipe.patterns, recipe.seed)
    again = list(filter(None, map(lesson, notes[: len(notes) // 4])))
    names = [f"{_fingerprint(recipe)}-{index}" for index in range(recipe.members)]
    if not all((folder / f"{name}.json").exists() for name in names):
        lessons = again + list(filter(None, map(lesson, notes[len(notes) // 4 :])))
        rng = np.random.default_rng(recipe.seed)
        members = [_extended(Model({}, initial_parameters(recipe, rng)), lessons, 6, rng) for _ in names]
        epochs = [[as_batch(each, members[0]) for each in lessons]] * recipe.pattern_epochs
        for name, member in zip(names, members, strict=True):
            _fit(member, epochs, 2 * recipe.batch, recipe.pattern_dropout, recipe.rate, rng)
            weights.save(name, member.to_arrays(), weights.Manifest(FEATURE_VERSION, name, recipe.seed, "", {}), folder)
    # Reading them back rounds the weights alike whether or not the cache was warm.
    bases = [Model.from_arrays(weights.load(name, FEATURE_VERSION, folder)[0]) for name in names]
    return bases, [as_batch(each, bases[0]) for each in again]


def _fingerprint(recipe: Recipe) -> str:
    """Hash all that the first stage depends on."""
    settings = replace(recipe, epochs=0, replayed=0, dropout=0.0)
    digest = hashlib.sha256(f"{settings} {sys.version_info[:2]}".encode())
    for package, names in _SOURCES.items():
        for name in names.split():
            digest.update(files(package).joinpath(name).read_bytes())
    return digest.hexdigest()[:16]


def initial_parameters(recipe: Recipe, rng: np.random.Generator) -> dict[str, Floats]:
    width, memory = recipe.width, recipe.memory
    shapes = {
        "input": (width, 8 * memory),
        "recurrent": (2, memory, 4 * memory),
        "context": (6 * memory, width),
        "slots": (width, SLOTS * width),
        "move": (width, len(Move)),
        "role": (width, ROLES),
        "kind": (2 * memory, 2),
    }
    found = {name: rng.normal(0, 0.6 * shape[-2] ** -0.5, shape) for name, shape in shapes.items()}
    found |= {f"{head}_bias": np.zeros(shapes[head][1]) for head in ("move", "role", "kind")}
    # The forget gates start open, so that a cue can reach the far end of a list.
    found |= {"input_bias": np.tile(np.repeat([0, 0.5, 0, 0], memory), 2), "features": np.zeros((1, width))}
    return {name: array.astype(np.float32) for name, array in found.items()}


def _extended(model: Model, lessons: Sequence[Lesson], least: int, rng: np.random.Generator) -> Model:
    """Copy a model, adding an embedding for each new feature that occurs in at least `least` lessons."""
    counts = Counter(feature for each in lessons for feature in set(each.features()))
    new = sorted(feature for feature, count in counts.items() if count >= least and feature not in model.vocabulary)
    vocabulary = {feature: row for row, feature in enumerate([*model.vocabulary, *new], 1)}
    parameters = {name: array.copy() for name, array in model.parameters.items()}
    added = rng.normal(0, 0.02, (len(new), parameters["features"].shape[1])).astype(np.float32)
    return Model(vocabulary, parameters | {"features": np.vstack([parameters["features"], added])})


def _fit(
    model: Model,
    epochs: Sequence[Sequence[Batch]],
    size: int,
    dropout: float,
    top_rate: float,
    rng: np.random.Generator,
) -> None:
    """Update a model in place, at a rate that rises briefly and then falls to zero."""
    groups = [group for epoch in epochs for group in _groups(epoch, size, rng)]
    optimiser = _Adam(dict(model.parameters))
    for step, group in enumerate(groups):
        rate = top_rate * min((step + 1) / 30, 1 - step / len(groups))
        optimiser.step(gradient(model.parameters, joined(group), rng, dropout), rate)


def _groups(notes: Sequence[Batch], size: int, rng: np.random.Generator) -> Iterator[list[Batch]]:
    """Group notes of about the same length, so that little work goes to padding."""
    order = np.argsort([len(note.notes.tokens) for note in notes] * rng.uniform(0.8, 1.2, len(notes)))
    for start in rng.permutation(range(0, len(notes), size)):
        yield [notes[index] for index in order[start : start + size]]


class _Adam:
    """Adam that touches only the embeddings in use."""

    def __init__(self, parameters: dict[str, Floats]) -> None:
        self.parameters, self.steps = parameters, 0
        self.means = {name: np.zeros_like(array) for name, array in parameters.items()}
        self.squares = {name: np.zeros_like(array) for name, array in parameters.items()}

    def step(self, found: Gradient, rate: float) -> None:
        self.steps += 1
        rate *= (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for name, slope in found.arrays.items():
            rows = found.rows if name == "features" else slice(None)
            self.means[name][rows] = mean = 0.9 * self.means[name][rows] + 0.1 * slope
            self.squares[name][rows] = square = 0.99 * self.squares[name][rows] + 0.01 * slope * slope
            self.parameters[name][rows] -= rate * mean / (np.sqrt(square) + 1e-3)
