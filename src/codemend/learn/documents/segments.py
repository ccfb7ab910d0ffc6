"""Cut an outline into notes: list items, paragraphs and short titled sub-sections."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import urldefrag

from codemend.learn.documents.blocks import Block, Item, Paragraph, Section, lines
from codemend.learn.documents.relevance import heads_changes, heads_listing, mentions_change
from codemend.learn.documents.versions import version_of_heading
from codemend.learn.release import Note

LONGEST_WHOLE = 1200
"""A sub-section or a nested list with more characters than this is cut into its parts."""

_CATEGORY = re.compile(
    r"(?:\W|new|other|miscellaneous|expired|future|pending|backwards?|incompatible|breaking|api|and|of|prior|version"
    r"|deprecat\w+|remov\w+|change[sd]?|added|fix\w*|bug|features?|python|modules|functions|methods)*+",
    re.IGNORECASE,
)


def notes_of(section: Section, outer: Note) -> Iterator[Note]:
    """Yield the notes that may announce a change. They inherit all but their text from `outer`."""
    title = section.title.text
    if heads_listing(title):
        return
    release = version_of_heading(title, outer.version)
    url = f"{urldefrag(outer.url).url}#{section.anchor}" if outer.url and section.anchor else outer.url
    outer = replace(outer, version=release or outer.version, url=url)
    inner = replace(outer, headings=(*outer.headings, title)) if title else outer
    dated = outer.version or section.version
    if release is None and _is_one_note(section, outer):
        yield from _note([section.title, *section.blocks], replace(outer, version=dated))
    else:
        yield from _block_notes(section.blocks, replace(inner, version=dated))
    for subsection in section.sections:
        yield from notes_of(subsection, inner)


def _is_one_note(section: Section, outer: Note) -> bool:
    if section.sections or _CATEGORY.fullmatch(section.title.text) or not _is_short(section.blocks):
        return False
    title, blocks = section.title.text, section.blocks
    if any(isinstance(block, Item) for block in blocks):
        # A list belongs to the prose before it only if the title announces the change too.
        return isinstance(blocks[0], Paragraph) and heads_changes(title)
    return (
        len(blocks) == 1 or "`" in title or mentions_change(title) or any(map(heads_changes, outer.headings))
    )


def _is_short(blocks: Sequence[Block]) -> bool:
    return sum(len(line.text) for line in lines(blocks)) <= LONGEST_WHOLE


def _block_notes(blocks: Sequence[Block], outer: Note) -> Iterator[Note]:
    listed = outer
    for block in blocks:
        if isinstance(block, Paragraph):
            yield from _note([block], outer)
            # "These functions are deprecated:" is a heading in all but markup.
            leads = heads_changes(block.text) and (block.text.endswith(":") or len(block.text.split()) < 4)
            listed = replace(outer, headings=(*outer.headings, block.text)) if leads else outer
        else:
            context = replace(listed, version=block.version or listed.version)
            yield from (_note if _is_short(block.blocks) else _block_notes)(block.blocks, context)


def _note(blocks: Sequence[Block], outer: Note) -> Iterator[Note]:
    paragraphs = list(lines(blocks))
    text = "\n".join(line.text for line in paragraphs)
    if text and (mentions_change(text) or any(map(heads_changes, outer.headings))):
        targets = dict(target for line in paragraphs for target in line.targets)
        yield replace(outer, text=text, targets=tuple(targets.items()))
