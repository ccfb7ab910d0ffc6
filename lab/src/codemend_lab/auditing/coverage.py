"""Whether each place that warns has a rule in a pack."""

import enum
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from codemend.catalog.pack import Pack
from codemend.learn.api import History
from codemend.learn.markers import Marker, Signal, What
from codemend.learn.publishing import published
from codemend_lab.auditing.sites import Shape, Site


class Kind(enum.StrEnum):
    """The first five name a public API, parameter or value, and so should have a rule."""

    NAME = "module, class or function"
    ATTRIBUTE = "attribute"
    PARAMETER = "parameter"
    VALUE = "value, type or default"
    POSITION = "position"
    BEHAVIOUR = "behaviour"
    PRIVATE = "private"


NAMING = tuple(Kind)[:5]

_KINDS = {
    **dict.fromkeys([What.PROPERTY, What.ASSIGNMENT, What.ATTRIBUTE], Kind.ATTRIBUTE),
    **dict.fromkeys([What.VALUE, What.TYPE, What.DEFAULT, What.KEY], Kind.VALUE),
    What.PARAMETER: Kind.PARAMETER,
    What.POSITION: Kind.POSITION,
}


@dataclass(frozen=True)
class Verdict:
    site: Site
    version: str
    kind: Kind
    covered: bool


class Rules:
    """The uses that a pack reports."""

    def __init__(self, pack: Pack) -> None:
        self._api = pack.api
        self._symbols = {rule.symbol for rule in pack.rules}

    def reports(self, path: str, suffix: str = "") -> bool:
        """Whether there is a rule for this use, or for all of the parameter, name, class or module around it."""
        for spelling in {path, self._api.canonical(path)}:
            parts = spelling.split(".")
            wider = {".".join(parts[: end + 1]) for end in range(len(parts))}
            wider |= {spelling + suffix, spelling + suffix.partition("=")[0] + ")"}
            if not wider.isdisjoint(self._symbols):
                return True
        return False


def judge(
    sites: Iterable[Site], markers: Sequence[Marker], history: History, version: str, rules: Rules
) -> Iterator[Verdict]:
    """Classify the places of one release. A place that the learner did not understand goes by its syntax."""
    passing: dict[str, list[tuple[int, Marker]]] = defaultdict(list)
    for marker in markers:
        for file, line in marker.places if marker.uses and marker.signal is not Signal.DOCSTRING else ():
            passing[file].append((line, marker))
    for site in sites:
        through = [marker for line, marker in passing[site.file] if site.first <= line <= site.last]
        public = [one for marker in through for one in published(marker, history, version)]
        if public:
            covered = [one for one in public if rules.reports(one.subject, one.suffix)]
            yield Verdict(site, version, _KINDS.get((covered or public)[0].what, Kind.NAME), bool(covered))
            continue
        owner = site.owner.removesuffix(".__init__").removesuffix(".__new__")
        paths = history.public_paths(owner.removesuffix(".__getattr__"), version)
        if site.shape is Shape.BEHAVIOUR:
            yield Verdict(site, version, Kind.BEHAVIOUR, False)
        elif not paths:
            yield Verdict(site, version, Kind.PRIVATE, False)
        else:
            covered_whole = any(rules.reports(path, f"({name})") for path in paths for name in site.asked or [""])
            yield Verdict(site, version, Kind.NAME if site.shape is Shape.OBJECT else Kind.PARAMETER, covered_whole)


def distinct(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """Count a place once, however many releases have it, by the release in which it fares best."""
    best: dict[str, Verdict] = {}
    for verdict in verdicts:
        known = best.setdefault(verdict.site.key, verdict)
        if (verdict.covered, verdict.kind in NAMING) > (known.covered, known.kind in NAMING):
            best[verdict.site.key] = verdict
    return list(best.values())
