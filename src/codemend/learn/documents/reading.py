"""From files or pages to notes."""

import inspect
import re
from collections.abc import Iterable, Mapping
from enum import Enum
from pathlib import PurePosixPath

from packaging.version import Version

from codemend.errors import CodemendError
from codemend.learn.documents.blocks import Section, lines
from codemend.learn.documents.discovery import find_release_notes
from codemend.learn.documents.relevance import mentions_change
from codemend.learn.documents.segments import notes_of, outline
from codemend.learn.documents.versions import version_of_path
from codemend.learn.release import Note


class Markup(Enum):
    RST = "rst"
    MARKDOWN = "markdown"
    HTML = "html"


_SUFFIXES = {
    ".md": Markup.MARKDOWN,
    ".markdown": Markup.MARKDOWN,
    ".mdx": Markup.MARKDOWN,
    ".html": Markup.HTML,
    ".rst": Markup.RST,
}
_HASH_HEADING = re.compile(r"^#{1,3} .{0,30}\d\.\d", re.MULTILINE)


def read_notes(files: Mapping[str, bytes]) -> list[Note]:
    """Find the release notes among a project's files, and read those that may announce a change."""
    paths = find_release_notes(files)
    return [note for path in paths for note in read_document(path, files[path].decode("utf-8-sig", "replace"))]


def read_document(
    origin: str,
    text: str,
    *,
    markup: Markup | None = None,
    version: Version | None = None,
    url: str | None = None,
    inventory: Mapping[str, str] | None = None,
) -> list[Note]:
    """Read the notes of one document that may announce a deprecation, removal, rename or move.

    `markup` and `version` default to what the name in `origin` says. `url` is the page's address, and
    `inventory` maps the absolute address of a link to the full name of what it documents.
    """
    if not mentions_change(text):
        return []
    text = "\n".join(text.removeprefix("\ufeff").splitlines())
    document = Note("", version or version_of_path(origin), origin=origin, url=url)
    try:
        return list(notes_of(outline(_sections(text, markup or _markup_of(origin, text), url, inventory)), document))
    except RecursionError:
        raise CodemendError(f"{origin}: its lists or elements are nested too deeply to read") from None


def plain_text(fragment: str) -> str:
    """Turn a warning message, or reST from a docstring, into the plain text of a note."""
    from codemend.learn.documents.rst import read_fragment

    # The first line of a directive sets the margin for its body; that of a docstring does not.
    is_directive = fragment.lstrip().startswith(".. ")
    source = fragment.strip() if is_directive else inspect.cleandoc(fragment)
    return "\n".join(line.text for line in lines(read_fragment(source)))


def _markup_of(origin: str, text: str) -> Markup:
    # CHANGES and NEWS.txt come in either markup.
    unnamed = Markup.MARKDOWN if _HASH_HEADING.search(text) else Markup.RST
    return _SUFFIXES.get(PurePosixPath(origin).suffix.lower(), unnamed)


def _sections(text: str, markup: Markup, url: str | None, inventory: Mapping[str, str] | None) -> Iterable[Section]:
    # Each reader's library takes a while to import, and most projects need only one.
    if markup is Markup.HTML:
        from codemend.learn.documents.html import read_html

        return read_html(text, url, inventory)
    if markup is Markup.MARKDOWN:
        from codemend.learn.documents.markdown import read_markdown

        return read_markdown(text)
    from codemend.learn.documents.rst import read_rst

    return read_rst(text)
