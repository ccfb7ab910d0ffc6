"""Choosing each library's target and floor."""

from collections.abc import Sequence
from dataclasses import dataclass

from codemend.catalog.versions import ordinal, reached
from codemend.project.requirements import Requirement
from codemend.project.settings import LATEST


@dataclass(frozen=True, slots=True, order=True)
class Choice:
    """The versions used for a library, and where each came from."""

    library: str
    target: str
    target_origin: str
    floor: str
    floor_origin: str

    def __str__(self) -> str:
        floor = f"; fixes work from {self.floor}, {self.floor_origin}" * (not reached(self.floor, self.target))
        return f"{self.library} {self.target} ({self.target_origin}{floor})"


def choose_versions(
    library: str,
    *,
    targeted: str | None,
    installed: str | None,
    beside: str | None,
    requirements: Sequence[Requirement],
    known: Sequence[str],
) -> Choice | None:
    """Return the target and the floor, or None if nothing names a version.

    `beside` is the version installed with codemend, for a project that has no environment. It ranks below a pin,
    since it may be there only because codemend needs it. `known` are the pack's versions, oldest first.
    """
    newest = known[-1] if known else None
    if targeted:
        version = newest if targeted == LATEST else targeted
        return Choice(library, version, "target", version, "target") if version else None
    locks = [r for r in requirements if r.locked]
    pins = sorted([(r.pinned, r.file.name) for r in locks or requirements if r.pinned], key=lambda p: ordinal(p[0]))
    targets = [
        (installed, "installed"),
        *pins[-1:],
        (beside, "installed with codemend"),
        (newest, "newest in its pack"),
    ]
    target = next(((version, origin) for version, origin in targets if version), None)
    if target is None:
        return None
    floors = [(r.lower, r.file.name) for r in requirements if r.lower]
    if not floors and not installed:
        # A lock can hold a version for each platform, and an upper bound can rule out the pack's newest.
        floors = pins or [(_below(r.upper, known), r.file.name) for r in requirements if r.upper]
    return Choice(library, *target, *min([target, *floors], key=lambda floor: ordinal(floor[0])))


def _below(upper: str, known: Sequence[str]) -> str:
    return next((version for version in reversed(known) if not reached(version, upper)), "0")
