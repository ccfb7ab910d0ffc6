"""Conditions on a call's arguments, as reduced binary decision diagrams: equal conditions are the same object."""

import enum
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

_MAX_NODES = 3_000


class Exhausted(Exception):
    """Following the code any further would cost too much."""


class Test(enum.Enum):
    PASSED = enum.auto()
    EQUALS = enum.auto()
    TRUTHY = enum.auto()
    INSTANCE = enum.auto()
    OPAQUE = enum.auto()
    """Anything that the call site does not show."""


@dataclass(eq=False, slots=True)
class Atom:
    """One question about one parameter."""

    rank: int
    test: Test
    parameter: str = ""
    operand: Any = None
    nodes: dict[tuple["Formula", "Formula"], "Formula"] = field(default_factory=dict)

    def branch(self, no: "Formula", yes: "Formula") -> "Formula":
        if no is yes:
            return no
        if (no, yes) not in self.nodes:
            self.nodes[no, yes] = Formula(self, no, yes)
        return self.nodes[no, yes]


class Formula:
    """`yes` if the atom holds, else `no`. Later atoms are nearer the root, so adding a condition is cheap."""

    __slots__ = ("_negation", "atom", "hidden", "no", "weight", "yes")

    def __init__(self, atom: Atom, no: "Formula | None" = None, yes: "Formula | None" = None) -> None:
        self.hidden: bool = atom.test is Test.OPAQUE and (not no or no.hidden) and (not yes or yes.hidden)
        """Whether it asks nothing about the arguments."""
        self.atom, self.no, self.yes = atom, no or self, yes or self
        self.weight: int = no.weight + yes.weight if no and yes else 1
        """The number of ways through it."""
        self._negation: Formula | None = None

    def __invert__(self) -> "Formula":
        if self._negation is None:
            if self is TRUE or self is FALSE:
                return FALSE if self is TRUE else TRUE
            self._negation = self.atom.branch(~self.no, ~self.yes)
            self._negation._negation = self
        return self._negation

    def __and__(self, other: "Formula") -> "Formula":
        return _conjoin(self, other, {})

    def __or__(self, other: "Formula") -> "Formula":
        return ~_conjoin(~self, ~other, {})

    def atoms(self) -> list[Atom]:
        """Return the atoms that matter, oldest first."""
        seen, waiting = {TRUE, FALSE}, [self]
        while waiting:
            if (node := waiting.pop()) not in seen:
                seen.add(node)
                waiting += node.no, node.yes
        return sorted({node.atom for node in seen} - {_LEAF}, key=lambda atom: atom.rank)

    def given(self, answer: Callable[[Atom], bool | None]) -> "Formula":
        """Return what is left once some atoms are answered."""

        def step(atom: Atom, no: Formula, yes: Formula) -> Formula:
            known = answer(atom)
            return atom.branch(no, yes) if known is None else yes if known else no

        return self._fold(step, {})

    def certainly(self) -> "Formula":
        """Return the condition on the arguments under which this holds whatever else is so."""
        return self.without(lambda atom: atom.test is Test.OPAQUE)

    def possibly(self) -> "Formula":
        """Return the condition on the arguments under which this can hold."""
        return ~(~self).certainly()

    def without(self, dropped: Callable[[Atom], bool]) -> "Formula":
        """Return the condition under which this holds however some atoms are answered."""
        return self._fold(lambda atom, no, yes: no & yes if dropped(atom) else atom.branch(no, yes), {})

    def _fold(self, step: Callable[[Atom, "Formula", "Formula"], "Formula"], done: "_Folded") -> "Formula":
        if self.atom is _LEAF:
            return self
        if self not in done:
            done[self] = step(self.atom, self.no._fold(step, done), self.yes._fold(step, done))
        return done[self]


_Folded = dict[Formula, Formula]
_LEAF = Atom(-1, Test.OPAQUE)
TRUE, FALSE = Formula(_LEAF), Formula(_LEAF)


def _conjoin(a: Formula, b: Formula, done: dict[tuple[Formula, Formula], Formula]) -> Formula:
    if a is TRUE or b is FALSE or a is b:
        return b
    if b is TRUE or a is FALSE:
        return a
    if (a, b) not in done:
        if len(done) > _MAX_NODES:
            raise Exhausted
        top = a.atom if a.atom.rank > b.atom.rank else b.atom
        a_no, a_yes = (a.no, a.yes) if a.atom is top else (a, a)
        b_no, b_yes = (b.no, b.yes) if b.atom is top else (b, b)
        done[a, b] = top.branch(_conjoin(a_no, b_no, done), _conjoin(a_yes, b_yes, done))
    return done[a, b]


def constant(holds: object) -> Formula:
    return TRUE if holds else FALSE


def any_of(formulas: Iterable[Formula]) -> Formula:
    return reduce(Formula.__or__, formulas, FALSE)
