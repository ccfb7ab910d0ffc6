"""Read Markdown, with its MyST and MkDocs extensions, by way of the HTML that it renders to."""

import re
import textwrap
from itertools import pairwise

from markdown_it import MarkdownIt

from codemend.learn.documents.blocks import Code, Section
from codemend.learn.documents.html import read_html
from codemend.learn.documents.roles import display

_ROLE = re.compile(r"\{(?:[\w+.-]+:)*+([\w+.-]+)\}`([^`]+)`")
_LABEL = re.compile(r"^\(\S+\)=$", re.MULTILINE)
_CROSS_REFERENCE = re.compile(r"\[(`[^`\n]+`)\]\[([^\W\d][\w.]*)?\]")
_INDENTED_ADMONITION = re.compile(r"^(?:!!!|\?\?\?\+?) .*((?:\n(?: {4}.*| *$))*)", re.MULTILINE)
_FENCED_ADMONITION = re.compile(
    r"^(`{3,})\{(?:note|warning|important|admonition)\}.*((?:\n(?!\1).*)*+)\n\1", re.MULTILINE
)
_ADMONITION_MARK = re.compile(r"^:{3,}.*|(?<=^> )\[![A-Z]+\]", re.MULTILINE)


def read_markdown(text: str) -> list[Section]:
    """List a document's sections, with the anchors that GitHub gives them."""
    text = _INDENTED_ADMONITION.sub(lambda admonition: textwrap.dedent(admonition[1]), text)
    text = _FENCED_ADMONITION.sub(r"\2", text)
    text = _ADMONITION_MARK.sub("", _LABEL.sub("", text))
    text = _CROSS_REFERENCE.sub(lambda link: f"[{link[1]}](#{link[2] or ''})", text)
    markdown = MarkdownIt().enable("table")
    tokens = markdown.parse(_ROLE.sub(_as_link, text))
    for opening, title in pairwise(tokens):
        if opening.type == "heading_open":
            words = "".join(piece.content for piece in title.children or ())
            opening.attrSet("id", re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-"))
    return read_html(markdown.renderer.render(tokens, markdown.options, {}))


def _as_link(role: re.Match[str]) -> str:
    shown = display(role[1], role[2])
    return f"[`{shown.text}`](#{shown.target or ''})" if isinstance(shown, Code) else shown
