"""Answering questions about types that depend on each other, in cycles and in chains of any length."""

from collections.abc import Callable, Hashable

from codemend.semantic.values import NEVER, UNKNOWN, Type

MOST_DEPTH = 45
MOST_ROUNDS = 4

Question = tuple[Hashable, Callable[[], Type]]


class _TooDeep(Exception):
    """Unwinds the stack, so that the question at its tip can be answered first."""

    def __init__(self, question: Question) -> None:
        self.question = question


class Solver:
    """Remembers answers. A question that meets itself gets its previous answer, until the answers settle."""

    def __init__(self) -> None:
        self._settled: dict[Hashable, Type] = {}
        self._trial: dict[Hashable, Type] = {}
        self._previous: dict[Hashable, Type] = {}
        self._assumed: set[Hashable] = set()
        self._active: set[Hashable] = set()
        self._depth = 0

    def answer(self, key: Hashable, compute: Callable[[], Type]) -> Type:
        known = self._settled.get(key) or self._trial.get(key)
        if known is not None:
            return known
        if key in self._active:
            self._assumed.add(key)
            return self._previous.get(key, NEVER)
        if not self._depth:
            return self._settle((key, compute))
        if self._depth >= MOST_DEPTH:
            raise _TooDeep((key, compute))
        return self._compute(key, compute)

    def _compute(self, key: Hashable, compute: Callable[[], Type]) -> Type:
        self._active.add(key)
        self._depth += 1
        try:
            result = self._trial[key] = compute()
        finally:
            self._depth -= 1
            self._active.discard(key)
        return result

    def _settle(self, question: Question) -> Type:
        for _ in range(MOST_ROUNDS):
            self._trial, self._assumed = {}, set()
            waiting = [question]
            while waiting:
                try:
                    self._compute(*waiting[-1])
                    waiting.pop()
                except _TooDeep as deep:
                    self._active.add(waiting[-1][0])
                    waiting.append(deep.question)
            results = {key: self._trial.get(key, UNKNOWN) for key in self._assumed}
            if all(_same(result, self._previous.get(key, NEVER)) for key, result in results.items()):
                break
            self._previous |= results
        else:
            self._trial = {key: result.opened() for key, result in self._trial.items()}
        self._settled |= self._trial
        self._trial, self._previous = {}, {}
        return self._settled[question[0]]


def _same(a: Type, b: Type) -> bool:
    return (set(a.options), a.open, a.basis) == (set(b.options), b.open, b.basis)
