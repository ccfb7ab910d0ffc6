"""A rule met in code."""

from dataclasses import dataclass

from codemend.source.edits import Edit


@dataclass(frozen=True, slots=True)
class Finding:
    """One use of something deprecated. Offsets are into the text of its source."""

    start: int
    end: int
    library: str
    symbol: str
    since: str | None
    removed: str | None
    replacement: str | None
    evidence: str
    """What the receiver's type rests on: code, inference, docstring, caller, usage or name."""
    message: str
    url: str | None
    edits: tuple[Edit, ...] = ()
    """The fix, which lands whole or not at all. Empty if there is none."""
    doubts: tuple[str, ...] = ()
    """Why the fix needs review, or why a rewrite could not be made here."""

    @property
    def fix(self) -> str | None:
        """`safe`, `unsafe` or None."""
        return None if not self.edits else "unsafe" if self.doubts else "safe"
