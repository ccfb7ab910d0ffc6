"""A labelled note, as training and scoring see it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from codemend.notes.grammar import Pair

_IMPORT_NAMES = {
    "matplotlib": ("mpl",),
    "networkx": ("nx",),
    "numpy": ("np",),
    "pandas": ("pd",),
    "pillow": ("PIL",),
    "scikit-learn": ("sklearn",),
}


@dataclass(frozen=True, slots=True)
class Example:
    """A note and its pairs. `uncued` names are right with or without brackets."""

    text: str
    library: str
    pairs: tuple[Pair, ...]
    uncued: tuple[str, ...] = ()
    kind: str = ""
    unit: str = ""

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Example":
        """Read one line of a labelled JSON Lines file."""
        pairs = tuple(zip(record["deprecated"], record["replacement"], strict=True))
        uncued = tuple(record["uncued"])
        return cls(record["text"], record["library"], pairs, uncued, record["kind"], record["unit"])

    def unprefixed(self, expr: str) -> str:
        """Drop the library's own leading name, which a note may give or leave out."""
        head, dot, rest = expr.partition(".")
        return rest if dot and head in (self.library, *_IMPORT_NAMES.get(self.library.lower(), ())) else expr

    def normalised(self, pairs: Iterable[Pair]) -> list[tuple[str, str]]:
        """Sort pairs and remove what the text cannot determine. No replacement becomes ""."""
        uncued = {self.unprefixed(name) + "()" for name in self.uncued}

        def normalise(expr: str | None) -> str:
            expr = self.unprefixed(expr or "")
            return expr.removesuffix("()") if expr in uncued else expr

        return sorted({(normalise(old), normalise(new)) for old, new in pairs})
