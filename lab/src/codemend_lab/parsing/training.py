"""Train the shipped scorer: first on sentence patterns, then on real notes with some patterns mixed in."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from codemend.notes.features import SLOTS
from codemend.notes.model import Model
from codemend.notes.network import Floats
from codemend.notes.transitions import Move
from codemend_lab.parsing.examples import Example
from codemend_lab.parsing.gradients import Gradient, gradient
from codemend_lab.parsing.lessons import KINDS, ROLES, Batch, Lesson, as_batch, joined, lesson
from codemend_lab.parsing.synthetic import synthetic_examples


@dataclass(frozen=True, slots=True)
class Recipe:
    """The sizes and settings of a training run."""

    seed: int = 0
    width: int = 64
    memory: int = 64
    patterns: int = 12_000
    pattern_epochs: int = 3
    epochs: int = 12
    replayed: int = 600
    """How many made-up notes join the real ones in each epoch."""
    batch: int = 16
    rate: float = 0.004
    dropout: float = 0.25


def train(examples: Iterable[Example], recipe: Recipe = Recipe()) -> Model:
    """Train a model. The part that needs no real note is done once for each recipe in a process."""
    base, patterns = _pretrained(recipe)
    return fine_tune(base, patterns, list(filter(None, map(_lesson, examples))), recipe)


_lesson = cache(lesson)


@cache
def _pretrained(recipe: Recipe) -> tuple[Model, list[Batch]]:
    return pretrain(list(filter(None, map(lesson, synthetic_examples(recipe.patterns, recipe.seed)))), recipe)


def pretrain(lessons: Sequence[Lesson], recipe: Recipe) -> tuple[Model, list[Batch]]:
    rng = np.random.default_rng(recipe.seed)
    model = _extended(Model({}, initial_parameters(recipe, rng)), lessons, 4, rng)
    batches = [as_batch(each, model) for each in lessons]
    return _fit(model, [batches] * recipe.pattern_epochs, 2 * recipe.batch, recipe, rng), batches


def fine_tune(base: Model, patterns: Sequence[Batch], lessons: Sequence[Lesson], recipe: Recipe) -> Model:
    rng = np.random.default_rng(recipe.seed)
    model = _extended(base, lessons, 2, rng)
    real = [as_batch(each, model) for each in lessons]
    epochs = [
        real + [patterns[index] for index in rng.choice(len(patterns), recipe.replayed)] for _ in range(recipe.epochs)
    ]
    return _fit(model, epochs, recipe.batch, recipe, rng)


def initial_parameters(recipe: Recipe, rng: np.random.Generator) -> dict[str, Floats]:
    width, memory = recipe.width, recipe.memory
    shapes = {
        "input": (width, 8 * memory),
        "recurrent": (2, memory, 4 * memory),
        "context": (6 * memory, width),
        "slots": (width, SLOTS * width),
        "move": (width, len(Move)),
        "role": (width, ROLES),
        "kind": (2 * memory, KINDS),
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


def _fit(model: Model, epochs: Sequence[Sequence[Batch]], size: int, recipe: Recipe, rng: np.random.Generator) -> Model:
    """Update a model in place, at a rate that rises briefly and then falls to zero."""
    groups = [group for epoch in epochs for group in _groups(epoch, size, rng)]
    optimiser = _Adam(dict(model.parameters))
    for step, group in enumerate(groups):
        rate = recipe.rate * min((step + 1) / 30, 1 - step / len(groups))
        optimiser.step(gradient(model.parameters, joined(group), rng, recipe.dropout), rate)
    return model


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
