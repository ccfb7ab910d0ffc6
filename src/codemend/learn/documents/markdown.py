"""Read Markdown, by way of the HTML that it renders to."""

from markdown_it import MarkdownIt

from codemend.learn.documents.blocks import Section
from codemend.learn.documents.html import read_html


def read_markdown(text: str) -> Section:
    """Outline a document."""
    return read_html(MarkdownIt().enable("table").render(text))
