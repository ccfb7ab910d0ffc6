"""The outline of a document, which is the same whatever its markup."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from packaging.version import Version

REFERENCE = "\ue000"
"""Stands for a link to an issue, a commit or a person, until the words around it are tidied."""

_CODE = re.compile(r"(`[^`]*`)")
_ISSUE = re.compile(
    r"(?<![\w&])(?:(?:GH|gh|bpo|PR)[-#]? ?|(?:[\w.-]{1,40}/[\w.-]{1,40})?#)\d+\b"
    r"|(?<![\w.'\"])@[A-Za-z][\w-]*(?![\w.(]\w)"
    r"|https?://\S+/(?:pull|issues|commit)/\w+"
)
_SPARE_STOP = re.compile(r"(?<=[^.]\.)\.$")
_LINKING = (
    r"(?:[Ss]ee(?: also)?|and|by|in|via|[Ff]ixes|[Cc]loses|[Ii]ssues?|PRs?|[Pp]ull(?: request)?|[Tt]hanks(?: to)?)"
)
_REFERENCES = rf"{REFERENCE}(?:(?:[ ,;&/]|\b{_LINKING}\b)*+{REFERENCE})*+"
_NAME = r"(?:[A-Z][\w'-]*+(?:(?<=\b[A-Z])\.)?+ ?)++"
_NOISE = re.compile(
    rf" ?[(\[](?:[ ,:]|\b{_LINKING}\b)*+{_REFERENCES}[ ,.]*+[)\]]"
    rf"| ?\((?:[Oo]riginally )?(?:[Cc]ontributed|[Pp]atch|[Ss]uggested) by [^()]*+\)"
    rf"| ?(?:Pull ?req(?:uest)? c|Patch c|C)ourtesy (?:of )?(?:{_NAME}|\w+)\.?"
    rf"|(?<=\.) (?:Patch|Contributed) by {_NAME}\.?$"
    rf"|(?:^|(?<=[.;]) )(?:(?:By|Patch by|Contributed by|{_LINKING}) )?{_REFERENCES}"
    rf"(?: by {_NAME}(?:(?:, ?| ?and )(?:{_NAME}|{REFERENCE}))*+)?+(?:[.:]|$)"
    rf"|^Related [a-z ]+ on GitHub: {_REFERENCES}"
    rf"|(?: --|,)? ?(?:\b{_LINKING} ){{0,4}}{_REFERENCES}"
)


@dataclass(frozen=True)
class Code:
    """A code span, with the full name that its markup or link gives."""

    text: str
    target: str | None = None


@dataclass(frozen=True)
class Paragraph:
    text: str
    targets: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Item:
    """A list item, a table row or one entry of a changelog."""

    blocks: tuple["Block", ...]
    version: Version | None = None

    @staticmethod
    def row(cells: Iterable["Block"]) -> "Item":
        """A table row, as one line with a bar between its cells."""
        texts = list(lines(cells))
        text = " | ".join(cell.text.removeprefix("- ") for cell in texts)
        return Item((Paragraph(text, tuple(target for cell in texts for target in cell.targets)),))


Block = Paragraph | Item


@dataclass
class Section:
    level: int
    """Lower for an outer section."""
    title: Paragraph
    blocks: list[Block] = field(default_factory=list)
    sections: list["Section"] = field(default_factory=list)
    anchor: str | None = None
    version: Version | None = None
    """The release that markup in its body, such as `.. deprecated::`, names."""


def paragraph(pieces: Iterable[str | Code]) -> Paragraph:
    """Join prose and code spans into one line, without issue references and credits."""
    parts, targets = [], {}
    for piece in pieces:
        if isinstance(piece, str):
            parts.append(piece)
        elif span := " ".join(piece.text.replace("`", "").split()):
            parts.append(f"`{span}`")
            if piece.target and piece.target != span.removesuffix("()"):
                targets[span] = piece.target
    split = _CODE.split(" ".join("".join(parts).split()))
    split[::2] = [_ISSUE.sub(REFERENCE, prose) for prose in split[::2]]
    text = _SPARE_STOP.sub("", _NOISE.sub("", "".join(split)).strip())
    return Paragraph(text if any(map(str.isalnum, text)) else "", tuple(targets.items()))


def lines(blocks: Iterable[Block]) -> Iterator[Paragraph]:
    """Yield the paragraphs in reading order, with a dash before the first of each item."""
    for block in blocks:
        if isinstance(block, Item):
            for index, line in enumerate(lines(block.blocks)):
                yield line if index else Paragraph(f"- {line.text}", line.targets)
        elif block.text:
            yield block
