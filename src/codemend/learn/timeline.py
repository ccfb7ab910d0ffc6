"""Dating: from the releases in which something was seen, to the versions that a rule states."""

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from packaging.version import InvalidVersion, Version

from codemend.catalog.versions import ordinal, reached
from codemend.learn.api import History
from codemend.learn.survey import Survey


@dataclass(frozen=True)
class Life:
    """The versions of a rule."""

    since: str | None = None
    removed: str | None = None
    until: str | None = None

    def __post_init__(self) -> None:
        # With no time between the two, there was no deprecation to speak of.
        if self.since and reached(self.since, self.removed):
            object.__setattr__(self, "since", None)

    @property
    def start(self) -> str | None:
        return self.since or self.removed


def history_of(surveys: Sequence[Survey]) -> History:
    """Return the history of these releases, oldest first. The last patch stands for its whole minor version."""
    minors = [minor(survey.version) for survey in surveys]
    names = [
        survey.version.base_version if name in minors[:index] else name
        for index, (name, survey) in enumerate(zip(minors, surveys, strict=True))
    ]
    return History(dataclasses.replace(s.snapshot, version=name) for name, s in zip(names, surveys, strict=True))


def minor(version: Version) -> str:
    return f"{version.epoch}!" * bool(version.epoch) + f"{version.major}.{version.minor}"


def spelled(version: Version | str | None) -> str | None:
    """Write a stated version as rules do: `1.2` for 1.2.0 and `1.2.3` as it is. None if it is not a version."""
    try:
        parsed = Version(str(version))
    except InvalidVersion:
        return None
    return minor(parsed) + f".{parsed.micro}" * bool(parsed.micro)


def happened(history: History, index: int, stated: Iterable[str | None]) -> str:
    """Date what the release at `index` is the first to show.

    A stated version is believed only where the releases that were read leave room for it: after the minor version of
    the release before, and no later than this one's.
    """
    seen = history.versions[index]
    after = ordinal(history.versions[index - 1]).release[:2] if index else ()
    versions = filter(None, map(spelled, stated))
    return next((v for v in versions if after < ordinal(v).release[:2] <= ordinal(seen).release[:2]), seen)


def announced(history: History, stated: Iterable[str | None]) -> str | None:
    """Return the first stated version that is still to come, which no release can have contradicted."""
    newest = ordinal(history.versions[-1]).release[:2]
    return next((v for v in filter(None, map(spelled, stated)) if ordinal(v).release[:2] > newest), None)


def has(history: History, version: str, path: str, parameter: str | None = None) -> bool:
    """Whether a release is seen to have a path, or to name that parameter of it."""
    if parameter is None:
        return history.item(path, version) is not None
    signature = history.signature(path, version)
    return signature is not None and parameter in (*signature.positional, *signature.keyword_only)


def definition(history: History, version: str, path: str) -> str | None:
    """Return where the thing at a path is written in a release."""
    return history.locate(path, history.paths[history.versions.index(version)])


def release_of(history: History, version: str) -> int:
    """Return the index of the first release that shows what a version did; the last for a later version."""
    wanted = ordinal(version).release[:2]
    later = (index for index, seen in enumerate(history.versions) if ordinal(seen).release[:2] >= wanted)
    return next(later, len(history.versions) - 1)
