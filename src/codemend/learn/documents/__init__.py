"""Read release notes in reStructuredText, Markdown and HTML, and cut them into notes."""

from codemend.learn.documents.discovery import is_release_notes
from codemend.learn.documents.reading import Markup, plain_text, read_document, read_notes
from codemend.learn.documents.relevance import is_deprecation_note

__all__ = ["Markup", "is_deprecation_note", "is_release_notes", "plain_text", "read_document", "read_notes"]
