"""Read HTML as Sphinx, MkDocs and Markdown renderers write it."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from urllib.parse import urljoin

from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag
from bs4.element import PageElement, PreformattedString

from codemend.errors import CodemendError
from codemend.learn.documents.blocks import REFERENCE, Block, Code, Item, Paragraph, Section, paragraph
from codemend.learn.documents.versions import version_in

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CONTAINERS = frozenset(
    {"p", "div", "section", "article", "main", "blockquote", "details", "summary", "body", "html", "header"}
    | {"ul", "ol", "li", "dl", "dt", "dd", "table", "tbody", "tr", "td", "th", *_HEADINGS}
)
_SKIPPED_TAGS = frozenset({"script", "style", "nav", "footer", "pre", "head", "thead", "button", "svg", "template"})
_SKIPPED_CLASSES = frozenset(
    {"headerlink", "toctree-wrapper", "contents", "toc", "admonition-title", "footnote-reference", "badge"}
)
_REFERENCE_LINK = re.compile(r"/(?:issues?|pull|commit|ticket|merge_requests)/\w|[?&]bpo=|github\.com/[\w-]+/?$")
_VERSION_LABEL = re.compile(r"(?:Deprecated since|Removed in|Changed in) version \S+\.")
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_FULL_NAME = re.compile(r"[^\W\d]\w*(?:\.\w+)+")


def read_html(text: str, url: str | None = None, inventory: Mapping[str, str] | None = None) -> list[Section]:
    """List the sections of a page's main part. `inventory` gives the full name that a link's address stands for."""
    try:
        with warnings.catch_warnings(action="ignore"):
            page = BeautifulSoup(text, "html.parser")
    except ParserRejectedMarkup:
        raise CodemendError(f"{url or 'a page'}: its markup is too broken to read") from None
    main = page.find("main") or page.find(role="main") or page
    sections = [Section(0, Paragraph(""))]
    for part in _Reader(url or "", inventory or {}).parts(main):
        if isinstance(part, Section):
            sections.append(part)
        elif isinstance(part, Paragraph) and _VERSION_LABEL.fullmatch(part.text):
            sections[-1].version = sections[-1].version or version_in(part.text)
        else:
            sections[-1].blocks.append(part)
    return sections


def _is_shown(node: PageElement) -> bool:
    if isinstance(node, Tag):
        return node.name not in _SKIPPED_TAGS and _SKIPPED_CLASSES.isdisjoint(node.get_attribute_list("class"))
    return not isinstance(node, PreformattedString)


def _is_container(node: PageElement) -> bool:
    # A theme may wrap the page in elements of its own.
    return isinstance(node, Tag) and (node.name in _CONTAINERS or node.find(_CONTAINERS) is not None)


def _anchor(heading: Tag) -> str | None:
    # MkDocs names the heading, and Sphinx the section around it.
    around = heading.parent if heading.find_previous_sibling(_HEADINGS) is None else None
    anchor = heading.get("id") or (around and around.get("id"))
    return str(anchor) if anchor else None


@dataclass(frozen=True)
class _Reader:
    url: str
    inventory: Mapping[str, str]

    def parts(self, parent: Tag) -> Iterator[Block | Section]:
        for is_container, run in groupby(filter(_is_shown, parent.children), _is_container):
            if is_container:
                for node in run:
                    assert isinstance(node, Tag)
                    yield from self._container(node)
            elif (text := paragraph(self._inline(run))).text:
                yield text

    def _container(self, node: Tag) -> Iterator[Block | Section]:
        if node.name in _HEADINGS:
            title = paragraph(self._inline(node.children))
            yield Section(_HEADINGS.index(node.name) + 1, title, anchor=_anchor(node))
        elif node.name in ("li", "tr"):
            blocks = [part.title if isinstance(part, Section) else part for part in self.parts(node)]
            yield Item(tuple(blocks)) if node.name == "li" else Item.row(blocks)
        else:
            yield from self.parts(node)

    def _inline(self, siblings: Iterable[PageElement], target: str | None = None) -> Iterator[str | Code]:
        for node in filter(_is_shown, siblings):
            if not isinstance(node, Tag):
                yield node.get_text().translate(_STRAIGHT_QUOTES)
            elif node.name in ("code", "tt", "cite"):
                yield Code(node.get_text(), target)
            elif node.name == "br":
                yield " "
            elif node.name != "a":
                yield from self._inline(node.children, target)
            elif _REFERENCE_LINK.search(str(node.get("href"))) and " " not in node.get_text().strip():
                yield REFERENCE
            else:
                yield from self._inline(node.children, self._target(node))

    def _target(self, link: Tag) -> str | None:
        address = str(link.get("href", ""))
        try:
            listed = self.inventory.get(urljoin(self.url, address))
        except ValueError:
            return None
        anchor = address.partition("#")[2].removeprefix("module-")
        names = (name for name in (str(link.get("title", "")), anchor) if _FULL_NAME.fullmatch(name))
        return listed or next(names, None)
