"""Read reStructuredText as Sphinx displays it, without running any directive."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser
from packaging.version import Version

from codemend.learn.documents.blocks import Block, Code, Item, Paragraph, Section, paragraph
from codemend.learn.documents.relevance import heads_changes, heads_listing, mentions_change
from codemend.learn.documents.roles import display
from codemend.learn.documents.versions import version_in

_TITLE = re.compile(
    r"^(?:(?P<over>[-=~^+*#\"'`:._])(?P=over){2,} *\n +|(?P<flush>[-=~^+*#\"'`:._])(?P=flush){2,} *\n)?"
    r"(?P<title>(?![-=~^+*#\"'`:._]+ *$|\.\. )\S.*)\n(?P<under>[-=~^+*#\"'`:._])(?P=under){2,} *$",
    re.MULTILINE,
)
_DIRECTIVE = re.compile(r"(?<!`)(\.\. +(?:\|[^|\n]+\| +)?[\w:+.-]+? ?)::(?=\s|$)")
_DISARMED = re.compile(r"(?:\w+:)?(?P<name>[\w+.-]+) ?:;(?P<argument>.*)(?P<body>(?s:.*))")
_OPTIONS = re.compile(r"(?:\n:[\w-]+:(?: .*)?(?:\n +\S.*)*(?=\n|$))*")
_ENDS_PARAGRAPH = re.compile(r" *(?:$|[-*+] |\+[-=]|={2})")
_MODULE = re.compile(r"^\.\. (?:py:)?(?:current)?module:: *(\S+)", re.MULTILINE)
_ROLE = re.compile(r":(?:[\w+.-]+:)*(?P<role>[\w+.-]+):`(?P<content>.*)`", re.DOTALL)
_BARE_RELEASE = re.compile(r"^(?:(?:version|release|changes in) +)?v?\d+\.\d.{0,50}$", re.MULTILINE | re.IGNORECASE)

_VERSION_LABELS = {
    "deprecated": "Deprecated since version",
    "deprecated-removed": "Deprecated since version",
    "versionremoved": "Removed in version",
    "versionchanged": "Changed in version",
}
_PROSE_DIRECTIVES = frozenset({"note", "warning", "important", "attention", "caution", "danger", "tip", "hint"})
_TITLED_DIRECTIVES = frozenset({"admonition", "topic", "container", "dropdown", "only", "table", "hlist"})
_LISTS = (
    nodes.bullet_list,
    nodes.enumerated_list,
    nodes.definition_list,
    nodes.table,
    nodes.tgroup,
    nodes.tbody,
)
_ITEMS = (nodes.list_item, nodes.definition_list_item)
_WRAPPERS = (nodes.block_quote, nodes.definition, nodes.line_block, nodes.entry)


def read_fragment(text: str) -> list[Block]:
    """Read text that has no sections, such as part of a docstring."""
    return list(_Reader().read(text))


def read_rst(text: str) -> Iterator[Section]:
    """Yield a document's sections. Those that say nothing about a change keep their title alone."""
    if len(_TITLE.findall(text)) < 2:
        # In a plain-text changelog, a line that starts with a version is a title.
        text = _BARE_RELEASE.sub(r"\n\g<0>\n:::\n", text)
    # docutils reads a few thousand lines a second, so it only gets the sections that matter.
    titles = list(_TITLE.finditer(text))
    starts = [*(title.start() for title in titles), len(text)]
    styles: dict[tuple[bool, str], int] = {}
    above: dict[int, str] = {}
    module = None
    for title, start, end in zip([None, *titles], [0, *(title.end() for title in titles)], starts, strict=True):
        name, level = "", 0
        if title:
            name = title["title"].strip()
            level = styles.setdefault((bool(title["over"] or title["flush"]), title["under"]), len(styles))
        above = {outer: heading for outer, heading in above.items() if outer < level} | {level: name}
        body = text[start:end]
        reader = _Reader(module)
        section = Section(level, reader.title(name), anchor=nodes.make_id(name) or None)
        is_relevant = mentions_change(f"{name} {body}") or any(map(heads_changes, above.values()))
        if is_relevant and not any(map(heads_listing, above.values())):
            section.blocks.extend(reader.read(body))
            section.version = next(iter(reader.versions), None)
        module = [module, *_MODULE.findall(body)][-1]
        yield section


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.syntax_highlight = "none"
    return settings


def _parse(text: str) -> nodes.document:
    """Parse with every directive turned into a comment, which docutils hands over unread."""
    document = utils.new_document("", _settings())
    bounded = _bounded(text.expandtabs().split("\n"), document.settings.line_length_limit)
    Parser().parse(_DIRECTIVE.sub(r"\1:;", "\n".join(bounded)), document)
    return document


def _bounded(lines: list[str], limit: int) -> Iterator[str]:
    """Cut lines and split paragraphs at `limit` characters.

    docutils gives up on a text with a longer line, and its cost grows with the square of a paragraph's length.
    """
    length = 0
    for line in lines:
        length = 0 if _ENDS_PARAGRAPH.match(line) else length + len(line)
        if length > limit:
            length = len(line)
            yield ""
        yield line[:limit]


@dataclass
class _Reader:
    """Turns docutils' nodes into blocks, and tracks what directives say on the way."""

    module: str | None = None
    release: Version | None = None
    """The version of the `.. changelog::` being read."""
    versions: list[Version] = field(default_factory=list)
    """Those of the version directives that stand alone, and so date their section."""

    def title(self, text: str) -> Paragraph:
        if not any(mark in text for mark in "`*|\\"):
            return paragraph([text])
        # The escaped space stops a title such as "1. Setup" from being read as a list.
        return paragraph(self._inline(_parse(f"\\ {text}")))

    def read(self, text: str) -> Iterator[Block]:
        return self._blocks(_parse(text))

    def _blocks(self, parent: nodes.Element) -> Iterator[Block]:
        for node in parent.children:
            if isinstance(node, nodes.paragraph | nodes.term | nodes.line):
                yield paragraph(self._inline(node))
            elif isinstance(node, _ITEMS):
                yield Item(tuple(self._blocks(node)))
            elif isinstance(node, nodes.row):
                yield Item.row(self._blocks(node))
            elif isinstance(node, (*_LISTS, *_WRAPPERS)):
                yield from self._blocks(node)
            elif isinstance(node, nodes.comment) and (directive := _DISARMED.fullmatch(node.astext())):
                yield from self._directive(directive["name"], directive["argument"].strip(), directive["body"])

    def _directive(self, name: str, argument: str, body: str) -> Iterator[Block]:
        options = _OPTIONS.match(body)
        assert options is not None
        content = body[options.end() :]
        if name in ("currentmodule", "module"):
            self.module = argument
        elif name == "changelog":
            self.release = version_in(options[0].partition(":version:")[2])
            yield from self.read(content)
        elif name == "change":
            if mentions_change(body):
                yield Item(tuple(self.read(content)), self.release)
        elif name in _VERSION_LABELS:
            yield from self._version_change(name, argument, content)
        elif name == "list-table":
            rows = (row for row in self.read(content) if isinstance(row, Item))
            yield from (Item.row(row.blocks) for row in list(rows)[":header-rows: 1" in options[0] :])
        elif name in _PROSE_DIRECTIVES:
            yield from self.read(argument + body)
        elif name in _TITLED_DIRECTIVES:
            yield from self.read(content)

    def _version_change(self, name: str, argument: str, content: str) -> Iterator[Block]:
        number, _, rest = argument.partition(" ")
        if name == "deprecated-removed":
            rest = rest.partition(" ")[2]
        blocks = list(self.read(f"{rest.strip()}{content}" if rest.strip() else textwrap.dedent(content)))
        label = f"{_VERSION_LABELS[name]} {number}".strip()
        if blocks and isinstance(first := blocks[0], Paragraph):
            yield Paragraph(f"{label.rstrip(':.')}: {first.text}", first.targets)
            yield from blocks[1:]
        elif version := version_in(number):
            self.versions.append(version)
            yield from blocks

    def _inline(self, parent: nodes.Element) -> Iterator[str | Code]:
        for node in parent.children:
            if isinstance(node, nodes.literal):
                yield Code(node.astext())
            elif isinstance(node, nodes.title_reference):
                yield display("obj", node.astext())
            elif isinstance(node, nodes.problematic) and (role := _ROLE.fullmatch(node.rawsource)):
                yield display(role["role"], role["content"], self.module)
            elif isinstance(node, nodes.substitution_reference):
                # One that opens a paragraph is a badge, such as "Fix".
                yield "" if node is parent.children[0] else node.astext()
            elif isinstance(node, nodes.footnote_reference | nodes.citation_reference | nodes.system_message):
                continue
            elif isinstance(node, nodes.Element):
                yield from self._inline(node)
            else:
                yield node.astext()
