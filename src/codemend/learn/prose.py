"""What a piece of prose says, whether it is a note, a warning or a docstring notice."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from codemend.learn.markers.marker import Marker, Signal
from codemend.notes import MAX_CHARACTERS, Parse, Reading, parse
from codemend.notes.grammar import Name

_UNLIKELY = 0.05
_PLAUSIBLE = 0.3
_SAMENESS = re.compile(
    r"\b(?:renam\w+|alias(?:es)? (?:of|for|to)|(?:an|deprecated) alias|moved|synonym"
    r"|equivalent|identical|same as|now (?:called|named)|new name)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Advice:
    """What some prose names in place of something."""

    name: Name
    text: str = ""
    """All of that prose."""

    @property
    def is_new_name(self) -> bool:
        """Whether it says that only the name changed, and so not what a parameter's values mean."""
        return re.search(r"\b(?:renam\w+|(?:alias|synonym) (?:of|for))\b", self.text, re.IGNORECASE) is not None

    @property
    def is_a_step(self) -> bool:
        """Whether it shows the name as only the start of a longer expression."""
        return re.search(rf"\b{re.escape(self.name.leaf)}\([^()]*\)\.[a-z]", self.text) is not None

    @property
    def needs_more(self) -> bool:
        """Whether it shows the name with arguments of its own, or with more after it."""
        return re.search(rf"\b{re.escape(self.name.leaf)}(?:\((?!\)|\.\.\.\))|\(\)[.\[]\w)", self.text) is not None


@dataclass(frozen=True)
class Verdict:
    """What all the readings in a beam say about one name."""

    name: Name
    confidence: float
    """That it is deprecated."""
    replacements: tuple[Name, ...]
    """Those that are plausible if it is, likeliest first."""


class Reader:
    """Parses each of a library's texts once: most recur in many releases."""

    def __init__(self, library: str) -> None:
        self.library = library
        self._parses: dict[str, Parse] = {}

    def read(self, text: str) -> Parse:
        if text not in self._parses:
            readable = len(text) < MAX_CHARACTERS
            self._parses[text] = parse(text, self.library) if readable else Parse((Reading((), 1.0),))
        return self._parses[text]

    def read_marker(self, marker: Marker) -> Parse:
        """Parse a marker's message, with its subject put first where the message takes that for granted."""
        leaf = marker.subject.rpartition(".")[2]
        subject = f"{leaf}({marker.parameter})" if marker.parameter else leaf
        if marker.signal is Signal.DOCSTRING:
            return self.read(f"`{subject}`\n{marker.message}")
        words = set(re.findall(r"\w+", marker.message))
        is_named = words >= {leaf, marker.parameter or leaf}
        # Without code spans, a name that is an ordinary word would pass for one.
        bare = rf"^{re.escape(leaf)}(?= is )|(?<=\b[Uu]se )[a-z]+(?= instead|\.?$)"
        message = re.sub(bare, r"`\g<0>`", marker.message)
        return self.read(message if is_named else f"`{subject}` is deprecated. {message}")

    def advice(self, marker: Marker) -> list[Advice]:
        """Return what a marker names in place of its subject, likeliest first."""
        found = []
        if alternative := re.fullmatch(r"[`~.]*([A-Za-z_][\w.]*)(?:\(\))?`*", marker.alternative or ""):
            found.append(Advice(Name(alternative[1]), marker.message))
        if marker.message:
            leaf = marker.subject.rpartition(".")[2]
            for verdict in verdicts(self.read_marker(marker)):
                old = verdict.name
                if old.arg == marker.parameter if marker.parameter else (old.leaf, old.arg) == (leaf, ""):
                    found += [Advice(new, marker.message) for new in verdict.replacements]
        return found


def says_same(text: str) -> bool:
    """Whether prose says that what it deprecates and what it names instead are the same thing."""
    return _SAMENESS.search(text) is not None


def verdicts(parsed: Parse) -> Iterator[Verdict]:
    """Sum up a beam for each name that it may deprecate."""
    totals: Counter[Name] = Counter()
    options: dict[Name, Counter[Name]] = defaultdict(Counter)
    for reading in parsed.readings:
        pairs = {(plain(old), new and plain(new)): None for old, new in reading.pairs}
        totals.update(dict.fromkeys((old for old, _ in pairs), reading.confidence))
        for old, new in pairs:
            options[old].update({new: reading.confidence} if new else {})
    for name, total in totals.most_common():
        if total >= _UNLIKELY:
            yield Verdict(name, total, tuple(new for new, w in options[name].most_common() if w >= _PLAUSIBLE * total))


def plain(expression: str) -> Name:
    """Return a name without its guess at whether it is callable, which the API knows better."""
    return Name.from_expr(expression)._replace(call=False)
