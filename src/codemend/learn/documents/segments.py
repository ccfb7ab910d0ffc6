"""Cut an outline into notes: list items, paragraphs and short titled sub-sections."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from packaging.version import Version

from codemend.learn.documents.blocks import Block, Item, Paragraph, Section, lines
from codemend.learn.documents.relevance import heads_changes, heads_listing, heads_plans, is_category, mentions_change
from codemend.learn.documents.versions import leading_version, sole_version, version_of_heading
from codemend.learn.release import Note

LONGEST_WHOLE = 1200
"""A sub-section or a nested list with more characters than this is cut into its parts."""


def outline(sections: Iterable[Section]) -> Section:
    """Nest sections, given in reading order, under one untitled section."""
    path = [Section(-1, Paragraph(""))]
    for section in sections:
        # Generated changelogs put "Bug fixes" at the level of its release's title, or even above it.
        stays_in_release = is_category(section.title.text)
        while path[-1].level >= section.level and not (stays_in_release and leading_version(path[-1].title.text)):
            path.pop()
        path[-1].sections.append(section)
        path.append(section)
    return path[0]


def notes_of(section: Section, outer: Note) -> Iterator[Note]:
    """Yield the notes that may announce a change. They inherit all but their text from `outer`."""
    title = section.title.text
    if heads_listing(title):
        return
    release = None if any(map(heads_plans, outer.headings)) else version_of_heading(title, outer.version)
    url = f"{outer.url.partition('#')[0]}#{section.anchor}" if outer.url and section.anchor else outer.url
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
    title, blocks = section.title.text, section.blocks
    if section.sections or is_category(title) or not _is_short(blocks) or any(map(_release_line, blocks)):
        return False
    if any(isinstance(block, Item) for block in blocks):
        # A list belongs to the prose before it only if the title announces the change too.
        return isinstance(blocks[0], Paragraph) and heads_changes(title)
    return len(blocks) == 1 or "`" in title or mentions_change(title) or any(map(heads_changes, outer.headings))


def _is_short(blocks: Sequence[Block]) -> bool:
    return sum(len(line.text) for line in lines(blocks)) <= LONGEST_WHOLE


def _block_notes(blocks: Sequence[Block], outer: Note) -> Iterator[Note]:
    listed = outer
    for block in blocks:
        if release := _release_line(block):
            listed = outer = replace(outer, version=release)
            if isinstance(block, Item):
                yield from _block_notes(block.blocks, outer)
        elif isinstance(block, Paragraph):
            yield from _note([block], outer)
            # "These functions are deprecated:" is a heading in all but markup.
            leads = heads_changes(block.text) and (block.text.endswith(":") or len(block.text.split()) < 4)
            listed = replace(outer, headings=(*outer.headings, block.text)) if leads else outer
        else:
            context = replace(listed, version=block.version or listed.version)
            yield from (_note if _is_short(block.blocks) else _block_notes)(block.blocks, context)


def _release_line(block: Block) -> Version | None:
    """The release that a paragraph, or the first line of an item, opens in place of a heading."""
    if isinstance(block, Paragraph):
        return sole_version(block.text)
    return _release_line(block.blocks[0]) if block.blocks else None


def _note(blocks: Sequence[Block], outer: Note) -> Iterator[Note]:
    paragraphs = list(lines(blocks))
    text = "\n".join(line.text for line in paragraphs)
    if text and (mentions_change(text) or any(map(heads_changes, outer.headings))):
        targets = dict(target for line in paragraphs for target in line.targets)
        yield replace(outer, text=text, targets=tuple(targets.items()))
