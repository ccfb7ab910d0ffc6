"""What we know about one deprecation."""

import enum
import re
from dataclasses import dataclass

from codemend.catalog.versions import reached

Pairs = tuple[tuple[str, str], ...]

SUBSCRIPT = "["

_SUBJECT = re.compile(r"(?:class \w+\(|for \w+ in )?([\w.]+)")


class Proof(enum.StrEnum):
    """Why `new` is known to do what `old` did."""

    SHIM = "shim"
    """The library's own shim only warns and forwards."""
    RUN = "run"
    """Both were run against real releases and agreed."""


class Witness(enum.StrEnum):
    """Where a rule was learned."""

    NOTES = "notes"
    MARKER = "marker"
    API = "api"
    OVERRIDE = "override"


@dataclass(frozen=True, slots=True)
class Rule:
    """A deprecated use, and its rewrite if there is one. docs/rules.md describes the language.

    Rules that share a symbol are variants: the first that matches a use is the one reported.
    """

    symbol: str
    """The stable id. Its form says where a finding points: `a.f`, `a.f(keyword)` or `a.f(keyword='value')`."""
    old: str
    new: str | None = None
    where: Pairs = ()
    """(variable, type) guards."""
    absent: tuple[str, ...] = ()
    """Parameters that the call must not pass."""
    matches: Pairs = ()
    """(variable, regular expression) guards, for string literals."""
    written: Pairs = ()
    """(variable, regular expression) guards, for how an expression is written."""
    becomes: Pairs = ()
    """(variable, template): in `new`, the variable is this expansion of its match."""
    since: str | None = None
    removed: str | None = None
    until: str | None = None
    """The version from which the use is valid again: a name came back, or a default finished changing."""
    available: str | None = None
    """The first version in which `new` works. None if it always has."""
    replacement: str | None = None
    """What to use instead, for messages. Defaults to `new`."""
    proof: Proof | None = None
    caveat: str | None = None
    """Why the fix always needs review."""
    upset_by: tuple[str, ...] = ()
    """Identifiers, such as a setting's name, that make the fix need review if any file of the project holds one."""
    witnesses: tuple[Witness, ...] = ()
    url: str | None = None

    @property
    def subject(self) -> str:
        """The dotted name that `old` is about."""
        found = _SUBJECT.match(self.old)
        return found[1] if found else ""

    @property
    def word(self) -> str:
        """What stands in the code at each use: the subject's last name, or a bracket."""
        subject = self.subject
        return SUBSCRIPT if self.old.startswith(SUBSCRIPT, len(subject)) else subject.rpartition(".")[2]

    def applies(self, target: str) -> bool:
        """Whether a use is deprecated or removed at that version."""
        start = self.since or self.removed
        return (start is None or reached(target, start)) and not reached(target, self.until)


def selects(prefix: str, symbol: str) -> bool:
    """Whether `prefix` is the symbol or leads up to it in whole names: `pandas.Series`, `pandas.read_csv`."""
    if not symbol.startswith(prefix):
        return False
    return symbol == prefix or not (symbol[len(prefix) - 1 : len(prefix) + 1]).replace("_", "a").isalnum()
