"""When a marked deprecation began, and how it ended."""

from collections.abc import Sequence
from itertools import takewhile

from codemend.catalog.versions import reached
from codemend.learn.api import History
from codemend.learn.claims import Claim
from codemend.learn.episodes import WHOLE, Episode
from codemend.learn.markers import Signal, What
from codemend.learn.timeline import Life, announced, happened, spelled

_OUT_OF_SIGHT = 2
"""For how many releases before its removal a name may go unmarked, and still count as deprecated."""


def life_of(episode: Episode, history: History, claims: Sequence[Claim], *, shares_stubs: bool) -> Life:
    """Date an episode. `shares_stubs` says that one set of stubs serves all releases, and so dates nothing."""
    since = _since(episode, history, claims, shares_stubs=shares_stubs)
    stated = [marker.removal for _, marker in reversed(episode.sightings)]
    stated += [claim.version for claim in claims if claim.is_removal]
    if episode.end == len(history.versions):
        return Life(since, announced(history, stated))
    removal = _removal(episode, history, claims)
    if removal is None:
        return Life(since, until=history.versions[episode.end])
    return Life(since, happened(history, removal, stated), _comeback(episode, history, removal))


def _since(episode: Episode, history: History, claims: Sequence[Claim], *, shares_stubs: bool) -> str | None:
    stated = [marker.since for _, marker in episode.sightings]
    stated += [claim.version for claim in claims if claim.is_deprecation]
    first, opening = (episode.warnings or episode.sightings)[0]
    if opening.signal is Signal.ERROR:
        return None
    if shares_stubs and not episode.warnings:
        return next(filter(None, map(spelled, stated)), None)
    if opening.what is What.ATTRIBUTE:
        # A `__getattr__` has served the name ever since it left the source, even if its warning was harder to see.
        hidden = list(takewhile(lambda index: not episode.is_there(history, index), reversed(range(first))))
        first = hidden[-1] if 0 < len(hidden) < first else first
    return happened(history, first, stated)


def _removal(episode: Episode, history: History, claims: Sequence[Claim]) -> int | None:
    """Return the index of the release that refuses the use, or None if the use is valid once the warning ends."""
    end, marker = episode.end, episode.marker
    if episode.returns == end:
        return None
    if episode.is_refused:
        return end
    if marker.what is What.DEFAULT:
        signature = history.signature(episode.path, history.versions[end])
        required = {*signature.positional, *signature.keyword_only} - signature.optional if signature else ()
        return end if marker.parameter in required else None
    is_told = any(claim.is_removal and claim.version == history.versions[end] for claim in claims)
    due = spelled(marker.removal)
    is_early = due is not None and not reached(history.versions[end], due) and not is_told
    if not episode.is_there(history, end):
        # Code that generates names may have restored it.
        is_hidden = marker.what in WHOLE and history.container(episode.path, history.paths[end]).dynamic
        return None if is_hidden and is_early else end
    if episode.ends_in_refusal is not None:
        return end if episode.ends_in_refusal and not is_early else None
    if marker.what in (What.CLASS, What.FUNCTION) and reached(history.versions[end], due) and is_told:
        # All that is left of it is a stub that raises. A member that is still there is mostly inherited, and works.
        return end
    soon = range(end, episode.returns or len(history.versions))[: _OUT_OF_SIGHT + 1]
    return next((index for index in soon if not episode.is_there(history, index)), None)


def _comeback(episode: Episode, history: History, removal: int) -> str | None:
    """Return the version from which a removed use works again, or has a rule of its own."""
    later = range(max(removal, episode.sightings[-1][0]) + 1, episode.returns or len(history.versions))
    for index in later if episode.ends_in_refusal is None else ():
        if episode.is_there(history, index) and not episode.is_there(history, index - 1):
            return history.versions[index]
    return history.versions[episode.returns] if episode.returns else None
