"""Which of a library's releases to read."""

from collections.abc import Collection, Iterable
from itertools import pairwise

from packaging.version import Version

RELEASES = 12
HISTORY = 20
"""How many minor versions back the choice reaches, if nothing asks for an older one."""
NEIGHBOURS = 2


def choose(
    available: Iterable[Version], wanted: Version | None = None, known: Collection[Version] = (), limit: int = RELEASES
) -> list[Version]:
    """Choose the last patch of up to `limit` minor versions, oldest first.

    First come `wanted`, the newest and their neighbours, then the last of each major version, which has all of its
    deprecations, then an even spread. The minor versions in `known` were read before: they stay, beyond the limit if
    need be, so that a later choice differs only by new releases.
    """
    versions = sorted({*available, *filter(None, [wanted])})
    finals = [version for version in versions if not version.is_prerelease or version == wanted]
    series = list({_minor(version): version for version in finals or versions}.values())
    if not series:
        return []
    places = {_minor(version): place for place, version in enumerate(series)}
    last = len(series) - 1
    anchor = places[_minor(wanted)] if wanted else last
    first = max(0, min(last + 1 - max(HISTORY, limit), anchor - 2 * NEIGHBOURS))
    around = [anchor + side * step for step in range(1, NEIGHBOURS + 1) for side in (-1, 1)]
    ends = [place for place in range(last - 1, first - 1, -1) if series[place].major != series[place + 1].major]
    kept = {places[_minor(version)] for version in known if _minor(version) in places}
    chosen = {anchor, *kept}
    if kept:
        chosen.update(range(max(kept), last + 1)[-limit:])
    for place in [last, *around, *ends[: limit // 3], first]:
        if len(chosen) < limit and first <= place <= last:
            chosen.add(place)
    while len(chosen) < limit:
        width, start = max(((b - a, a) for a, b in pairwise(sorted(chosen))), default=(0, 0))
        if width < 2:
            break
        chosen.add(start + width // 2)
    return [wanted if wanted and place == anchor else series[place] for place in sorted(chosen)]


def find(version: Version | None, among: Collection[Version]) -> Version | None:
    """Return that version or, for one such as `2.2` that is no release, the last that starts with it."""
    if version is None:
        return None
    equal = [other for other in among if other == version]
    return max(equal or [v for v in among if v.release[: len(version.release)] == version.release], default=None)


def _minor(version: Version) -> tuple[int, int, int]:
    return version.epoch, version.major, version.minor
