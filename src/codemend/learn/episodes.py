"""The second witness: each marked deprecation, followed from its first release to its end."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from codemend.catalog.pattern import parse_pattern
from codemend.catalog.typetext import dotted
from codemend.learn.api import History
from codemend.learn.markers.marker import Marker, Signal, What
from codemend.learn.publishing import published
from codemend.learn.timeline import has

WHOLE = frozenset({What.MODULE, What.CLASS, What.FUNCTION, What.METHOD, What.PROPERTY, What.ATTRIBUTE})
"""The markers that deprecate a name, and not one way to use it."""

_REFUSAL = re.compile(r"remov|rais|error|\bfail|unsupported|not (?:be )?supported|disallow|no longer be", re.IGNORECASE)
_NEW_MEANING = re.compile(
    r"\bwill (?:\w+ )?(?:be (?:treated|interpreted|changed)|change|default|return|behave|mean|match|treat|perform)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Episode:
    """One use of one public path, in the consecutive releases that mark it."""

    sightings: tuple[tuple[int, Marker], ...]
    """(index of the release, marker), oldest first."""
    returns: int | None
    """The index of the release in which the next episode of this symbol starts."""

    @property
    def path(self) -> str:
        return self.sightings[0][1].subject

    @cached_property
    def warnings(self) -> list[tuple[int, Marker]]:
        """The sightings that a running program would notice."""
        return [(index, marker) for index, marker in self.sightings if _warns(marker)]

    @cached_property
    def marker(self) -> Marker:
        """The marker that tells most: the latest that warns, and one with a proof before one without."""
        markers = [marker for _, marker in reversed(self.warnings or self.sightings)]
        return max(markers, key=lambda marker: any(use.new for use in marker.uses))

    @property
    def end(self) -> int:
        """The index of the first release in which the use is no longer merely deprecated."""
        refused = (index for index, marker in self.sightings if marker.signal is Signal.ERROR)
        last_warning = self.warnings[-1][0] if self.warnings else -1
        return next((index for index in refused if index > last_warning), self.sightings[-1][0] + 1)

    @property
    def is_refused(self) -> bool:
        return self.sightings[-1][1].signal is Signal.ERROR

    def is_there(self, history: History, index: int) -> bool:
        """Whether a release's API has what was deprecated, so far as an API can tell."""
        marker, version = self.marker, history.versions[index]
        signature = history.signature(self.path, version)
        if marker.parameter is None or signature is None:
            return has(history, version, self.path)
        if marker.what is What.POSITION:
            return len(signature.positional) >= len(parse_pattern(marker.uses[-1].old).positional)
        is_named = has(history, version, self.path, marker.parameter)
        return is_named or (marker.what is not What.PARAMETER and signature.double_star is not None)

    @property
    def ends_in_refusal(self) -> bool | None:
        """Whether the message says that the use will fail. None if that is for the API to tell."""
        marker = self.marker
        if marker.what is What.DEFAULT:
            return False
        if marker.what in WHOLE or marker.what is What.POSITION or is_plain_parameter(marker):
            return None
        # A warning about some other name came from the library's own use of it, and says nothing of this call.
        named = re.match(r"(?:The )?`*(?:\w+\.)*(\w+)\W* (?:function |method )?(?:is|was) deprecated", marker.message)
        is_borrowed = named and named[1] not in (self.path.rpartition(".")[2], marker.parameter)
        if _NEW_MEANING.search(marker.message) or (is_borrowed and marker.value != repr(named and named[1])):
            return False
        is_name = marker.what in (What.VALUE, What.KEY) and (marker.value or "").startswith(("'", '"'))
        return is_name or marker.removal is not None or _REFUSAL.search(marker.message) is not None


def is_plain_parameter(marker: Marker) -> bool:
    """Whether a marker deprecates a parameter whatever else is passed."""
    if marker.what is not What.PARAMETER:
        return False
    use = marker.uses[-1]
    keywords = parse_pattern(use.old).keywords
    return not use.absent and len(keywords) == 1 and dotted(keywords[0][1]) is not None


def episodes(markers: Sequence[Sequence[Marker]], history: History) -> Iterator[Episode]:
    """Follow the markers of each release through the releases."""
    seen: dict[tuple[str, What | None], dict[object, list[tuple[int, Marker]]]] = defaultdict(lambda: defaultdict(list))
    for index, version in enumerate(history.versions):
        for marker in markers[index]:
            for public in published(marker, history, version) if marker.uses else ():
                kind = None if public.what in WHOLE else public.what
                seen[public.subject + public.suffix, kind][_condition(public)].append((index, public))
    for conditions in seen.values():
        runs = [run for sightings in conditions.values() for run in _runs(sightings)]
        starts = sorted(run[0][0] for run in runs)
        for run in runs:
            yield Episode(tuple(run), next((start for start in starts if start > run[-1][0]), None))


def _warns(marker: Marker) -> bool:
    in_stub = bool(marker.places) and marker.places[0][0].endswith(".pyi")
    return marker.signal is Signal.WARNING or (marker.signal is Signal.DECLARATION and not in_stub)


def _condition(marker: Marker) -> object:
    """Return what tells apart the markers that share a symbol."""
    if marker.what in WHOLE or marker.what is What.POSITION or is_plain_parameter(marker):
        return None
    use = marker.uses[-1]
    return (
        re.sub(r"=[A-Za-z_]\w*\b(?<!None)(?<!True)(?<!False)(?!\.)", "=", use.old),
        frozenset(use.where),
        frozenset(use.absent),
    )


def _runs(sightings: list[tuple[int, Marker]]) -> Iterator[list[tuple[int, Marker]]]:
    """Split at each gap, unless both sides tell of one deprecation that the releases between hid from the reader."""
    run = sightings[:1]
    for index, marker in sightings[1:]:
        last, previous = run[-1]
        is_same = marker.message == previous.message or (marker.since is not None and marker.since == previous.since)
        if index > last + 1 and not is_same and marker.signal is not Signal.ERROR:
            yield run
            run = []
        run.append((index, marker))
    yield run
