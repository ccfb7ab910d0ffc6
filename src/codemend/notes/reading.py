"""What the parser returns."""

from dataclasses import dataclass
from enum import StrEnum

from codemend.notes.grammar import Pair, bracketed, tree_of


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to understand a note. No pairs means that it deprecates no name."""

    pairs: tuple[Pair, ...]
    confidence: float
    """The estimated probability that exactly these pairs are right."""

    @property
    def tree(self) -> str | None:
        """The pairs as the paper's tree in Lisp notation."""
        return bracketed(tree_of(self.pairs)) if self.pairs else None


class ChangeKind(StrEnum):
    VALUE = "value"
    DEFAULT = "default"
    POSITIONAL = "positional"


@dataclass(frozen=True, slots=True)
class Change:
    """A deprecation of how a function is called, which the grammar cannot express.

    `function` is a dotted name without brackets. `old` and `new` are Python literals as source text. Each is
    None where the note gives none. A positional change with no `parameter` is about all parameters
    other than those in `exempt`.
    """

    kind: ChangeKind
    function: str | None
    parameter: str | None
    old: str | None = None
    new: str | None = None
    exempt: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Parse:
    """All that a note says. `readings` is never empty, and the best comes first."""

    readings: tuple[Reading, ...]
    changes: tuple[Change, ...] = ()
