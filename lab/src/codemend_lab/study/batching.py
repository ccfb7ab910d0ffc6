"""Batches of items of about the same size, so that little work goes to padding."""

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def sorted_batches(items: Sequence[T], size: int, length: Callable[[T], float]) -> list[list[T]]:
    ordered = sorted(items, key=length)
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


def training_batches(items: Sequence[T], size: int, length: Callable[[T], float], epochs: int) -> list[list[T]]:
    """List the batches of all epochs. Each epoch groups and orders the items differently."""
    rng = random.Random(0)
    batches = []
    for _ in range(epochs):
        epoch = sorted_batches(items, size, lambda item: length(item) * rng.uniform(0.7, 1.3))
        batches += rng.sample(epoch, len(epoch))
    return batches
