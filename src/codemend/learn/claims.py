"""The first witness: what the release notes claim, grounded in the API."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from codemend.catalog.versions import ordinal
from codemend.learn.grounding import Ground, Meaning
from codemend.learn.prose import Advice, Reader, plain, verdicts
from codemend.learn.release import Note
from codemend.learn.timeline import spelled
from codemend.notes import Change, Parse, Reading
from codemend.notes.grammar import Name

_GONE = re.compile(
    r"\b(?:ha(?:s|ve) (?:now |also )?been|w(?:as|ere)|is|are)(?: now| also| all)? (?:removed|deleted|dropped)\b"
    r"|^\W*(?:\w+\W+)?(?:remove[ds]?|enforced)\b|\bno longer (?:available|exists?)\b",
    re.IGNORECASE,
)
_GONE_HEADING = re.compile(r"\b(?:remov(?:als?|ed)|expired)\b", re.IGNORECASE)
_ABOUT_USES = re.compile(r"undeprecat|restor|positional|argument|parameter|keyword|default", re.IGNORECASE)
"""A title under which a list of bare names is not a list of deprecated names."""
_NAMES = (
    r"(?:(?:`[^`=]+`|\b(?:the|and|or|of|(?:function|method|attribute|module|constant|parameter|argument|keyword)s?"
    r"|class(?:es)?|propert(?:y|ies))\b)[ ,]*){1,60}"
)
_PLAIN = re.compile(
    rf"(?:deprecated?:? {_NAMES}|{_NAMES}(?:is|are|has been|have been|was|were)(?: now)? deprecated ?)"
    r"(?:[.;:,(\n]|$|in favou?r|and will|since|use\b)",
    re.IGNORECASE,
)
_TO_COME = re.compile(r"\b(?:will|pending|future|scheduled|upcoming)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Claim:
    """That one note speaks of one path, or of one of its parameters."""

    path: str
    parameter: str | None
    note: Note
    confidence: float
    is_asserted: bool
    """Whether it is in the note's best reading, and the note leaves no doubt which path it means."""
    advice: tuple[Advice, ...] = ()
    change: Change | None = None
    """Set if it is about a value, a default or a position, and not about the whole parameter."""

    @property
    def version(self) -> str | None:
        return spelled(self.note.version)

    @property
    def is_removal(self) -> bool:
        """Whether the note says that it is gone, as opposed to going."""
        titles = [title for title in self.note.headings if not _TO_COME.search(title)]
        return _GONE.search(self.note.text) is not None or any(map(_GONE_HEADING.search, titles[-2:]))

    @property
    def is_deprecation(self) -> bool:
        texts = (self.note.text, *self.note.headings[-2:])
        return not self.is_removal and any("deprecat" in text.lower() for text in texts)

    @property
    def is_plain(self) -> bool:
        """Whether the note opens by deprecating the name itself, with no word on how it is used."""
        opening = _PLAIN.match(self.note.text)
        return opening is not None and (self.parameter or self.path.rpartition(".")[2]) in re.findall(
            r"\w+", opening[0]
        )


class Claims:
    """The claims of a library's notes, by what they are about."""

    def __init__(self, notes: Iterable[Note], ground: Ground, reader: Reader) -> None:
        self._ground = ground
        self._about: dict[tuple[str, str | None], list[Claim]] = defaultdict(list)
        for note in dict.fromkeys(notes):
            for claim in _claims(note, reader.read(note.text), ground):
                self._about[ground.history.canonical(claim.path), claim.parameter].append(claim)

    def __iter__(self) -> Iterator[Claim]:
        return (claim for claims in self._about.values() for claim in claims)

    def about(self, path: str, parameter: str | None, after: str | None, upto: str | None) -> list[Claim]:
        """Return the claims in undated notes, and in those of the minor versions in (after, upto], likeliest first."""

        def is_timely(claim: Claim) -> bool:
            if claim.version is None:
                return True
            made = ordinal(claim.version).release[:2]
            return (not after or ordinal(after).release[:2] < made) and (not upto or made <= ordinal(upto).release[:2])

        claims = self._about.get((self._ground.history.canonical(path), parameter), ())
        return sorted(filter(is_timely, claims), key=lambda claim: (not claim.is_asserted, -claim.confidence))


def _claims(note: Note, parsed: Parse, ground: Ground) -> Iterator[Claim]:
    targets = {span.strip("~.").removesuffix("()"): target.strip("~.") for span, target in note.targets}

    def in_full(name: Name) -> Name:
        target = targets.get(name.path, "")
        return name._replace(path=target) if target and ground.meaning(target).paths else name

    def meaning(name: Name) -> Meaning:
        return ground.meaning(in_full(name).path)

    def exists(reading: Reading) -> bool:
        return not reading.pairs or any(meaning(Name.from_expr(old)).paths for old, _ in reading.pairs)

    best = next(filter(exists, parsed.readings), Reading((), 0.0))
    is_about_names = " " in note.text or not any(map(_ABOUT_USES.search, note.headings[-1:]))
    asserted = {plain(old) for old, _ in best.pairs}
    for verdict in verdicts(parsed):
        advice = tuple(Advice(in_full(new), note.text) for new in verdict.replacements)
        found = meaning(verdict.name)
        for path in found.paths:
            is_asserted = verdict.name in asserted and is_about_names and found.is_certain and path == found.paths[0]
            yield Claim(path, verdict.name.arg or None, note, verdict.confidence, is_asserted, advice)
    for change in parsed.changes:
        found = meaning(Name(change.function)) if change.function else Meaning()
        for path in found.paths:
            yield Claim(path, change.parameter, note, 1.0, found.is_certain and path == found.paths[0], change=change)
