"""A note's text as tokens, and the mentions among them: the tokens that may name something in an API."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from codemend.notes.lexicon import GONE_WORDS, GRAMMAR_WORDS, KIND_WORDS, word_class

_PATH = r"[^\W\d]\w*+(?:\.[^\W\d]\w*+)*+"
_TOKEN = re.compile(
    rf"""
      (?::[\w:]{{1,20}}:)?(?P<ticks>``?)(?P<span>[^`]{{1,300}}+)(?P=ticks)(?P<brackets>\(\))?
    | (?P<url>(?:https?://|[\w.]{{1,40}}\.(?:org|com|io)/)[^\s)>]*+)
    | (?P<file>(?:\w{{1,40}}+/){{1,9}}+\w++\.(?:py[xi]?|[ch]|txt|rst|md)\b)
    | (?P<braces>(?<![\w.])[\w.]{{0,80}}+\{{\w*+(?:,\ ?\w++)++\}}(?:\w|\.\w)*+)
    | (?<!\w)(?P<quote>['"])(?P<quoted>[^\s'"`]{{1,80}}+)(?P=quote)(?!\w)
    | (?P<plain>e\.g\b\.?|i\.e\b\.?|(?<=[\w`)])'s\b|(?:deprecated|removed)(?=\.[A-Z])
        |keyword\ only\b|[^\W\d]\w*+(?:-\w++)++)
    | (?P<number>(?:v|[Pp]ython|py)?\d\w*+(?:\.\w++)*+)
    | (?P<word>{_PATH}(?:\((?!s\))[^()`\n]{{0,120}}+\)(?:\.[a-z_]\w*+(?:\([^()`\n]{{0,120}}+\))?)*+
        |=[^\s,;)`=]*[^\s,;)`=.])?)
    | (?P<mark>\n|-+>|=>|\S)
    """,
    re.VERBOSE,
)
_NAME = re.compile(rf"[~!@.*]*+(?P<path>{_PATH})(?:\((?P<args>.*)\)|\[\]|\.\*|\s*=(?!=)\s*(?P<value>.*))?", re.DOTALL)
_IMPORT = re.compile(rf"(?:from ({_PATH}) )?import ({_PATH})(?: as \w+)?")
_LISTED = re.compile(rf"{_PATH}(?:\(\))?(?:(?:, *| */ *){_PATH}(?:\(\))?)+")
_BRACES = re.compile(r"([\w.]*)\{([\w, .]*,[\w, .]*)\}([\w.]*(?:\(\))?)")
_CODE_LIKE = re.compile(r"[_.(=]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[a-z]\d")
_TYPOGRAPHY = str.maketrans("‘’“”\r", "''\"\"\n")
_UNFINISHED = GRAMMAR_WORDS - {"other"}
_LITERALS = frozenset({"None", "True", "False"})


class Form(StrEnum):
    """How a token is written."""

    SPAN = "span"
    QUOTED = "quoted"
    CODE = "code"
    """Without markup, but unlike any English word: `read_csv`, `DataFrame`."""
    WORD = "word"
    NUMBER = "number"
    MARK = "mark"


class Token(NamedTuple):
    """A word, a mark or a whole code span. `text` lacks the markup, which `start` and `end` include."""

    text: str
    form: Form
    start: int
    end: int
    word_class: str = ""


class Mention(NamedTuple):
    """A token read as a name. `args` are the parameters written in its brackets; `value` follows its `=`."""

    token: int
    path: str
    called: bool = False
    args: tuple[str, ...] = ()
    value: str | None = None


@dataclass(frozen=True, slots=True)
class Passage:
    """A note ready for parsing. `sentences` holds the number of each token's sentence."""

    text: str
    library: str
    tokens: tuple[Token, ...]
    sentences: tuple[int, ...]
    mentions: tuple[Mention, ...]


def read_passage(text: str, library: str) -> Passage:
    """Split a note into tokens and find everything in it that could be a name, with or without markup."""
    tokens = tuple(_tokens(text.translate(_TYPOGRAPHY)))
    mentions = (
        _mention(index, token)
        for index, token in enumerate(tokens)
        if token.form in (Form.SPAN, Form.QUOTED, Form.CODE)
        or (token.form is Form.WORD and _stands_like_a_name(tokens, index))
    )
    return Passage(text, library, tokens, tuple(_sentences(tokens)), tuple(filter(None, mentions)))


def _tokens(text: str) -> Iterator[Token]:
    last = "\n"
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        written = match[0]
        if match["word"] and _CODE_LIKE.search(written) and not word_class(written.lower()):
            yield Token(written, Form.CODE, start, end)
        elif match["word"] or match["plain"]:
            yield Token(written, Form.WORD, start, end, word_class(written.lower().removesuffix(".")))
        elif match["span"]:
            yield from _span_tokens(" ".join(match["span"].split()) + (match["brackets"] or ""), start, end)
        elif match["file"]:
            yield Token(written, Form.CODE, start, end)
        elif match["braces"]:
            yield from _span_tokens(written, start, end)
        elif match["quoted"]:
            yield Token(match["quoted"], Form.QUOTED, start, end)
        elif match["number"]:
            yield Token(written, Form.NUMBER, start, end)
        elif written == "\n" and (last in ("\n", ",") or word_class(last) in _UNFINISHED):
            continue  # A blank line or a wrapped one, where any other ends a title or a list item.
        elif match["mark"] and written not in "*\ufeff":
            yield Token("->" if written[1:] or written == "→" else written, Form.MARK, start, end)
        last = written


def _span_tokens(code: str, start: int, end: int) -> Iterator[Token]:
    """Yield one token for a code span, or one for each name if the span is a list of them."""
    parts = re.split("[,/]", code) if _LISTED.fullmatch(code) else [code]
    if braces := _BRACES.fullmatch(code):
        parts = [braces[1] + part.strip() + braces[3] for part in braces[2].split(",")]
    for index, part in enumerate(parts):
        if index:
            yield Token("," if "," in code else "/", Form.MARK, start, end)
        yield Token(part.strip(), Form.SPAN, start, end)


def _sentences(tokens: Sequence[Token]) -> Iterator[int]:
    number = 0
    for token in tokens:
        yield number
        number += token.form is Form.MARK and token.text in ".\n!?"


def _stands_like_a_name(tokens: Sequence[Token], index: int) -> bool:
    """Tell whether an ordinary word is next to a word like "parameter", or is a noun phrase by itself."""
    token = tokens[index]
    if token.word_class in GRAMMAR_WORDS or token.word_class in GONE_WORDS:
        return False
    around = [tokens[at] for at in (index - 1, index + 1) if 0 <= at < len(tokens)]
    if any(other.word_class in KIND_WORDS for other in around) or token.text == "kwargs":
        return True
    if token.word_class not in ("", "value") or token.text.endswith(("ly", "ed")):
        return False
    return all(other.form is Form.MARK or other.word_class for other in around)


def _mention(index: int, token: Token) -> Mention | None:
    if imported := _IMPORT.fullmatch(token.text):
        return Mention(index, ".".join(filter(None, imported.groups())))
    name = _NAME.fullmatch(token.text.strip("'\""))
    if not name or name["path"] in _LITERALS:
        return None
    if name["args"] is None:
        return Mention(index, name["path"].removesuffix(".py"), value=name["value"])
    if re.match(r"[^(]*\)", name["args"]):
        return None  # A chain such as `f().g()` is outside the grammar.
    keywords = re.findall(r"(?<!\w)([^\W\d]\w*+)\s*=(?!=)", name["args"])
    positional = re.findall(r"(?:^|,)\s*\**([^\W\d]\w*+)\s*(?=,|$)", name["args"])
    return Mention(index, name["path"], True, tuple(keywords or positional))
