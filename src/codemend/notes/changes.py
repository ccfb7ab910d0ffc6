"""Deprecated values, changed defaults and keyword-only parameters, which the grammar cannot express.

Notes say these in few ways, so rules over one sentence at a time find them.
"""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import groupby, islice
from typing import NamedTuple

from codemend.notes.grammar import Name
from codemend.notes.lexicon import GONE_WORDS
from codemend.notes.passage import Form, Mention, Passage, Token
from codemend.notes.reading import Change, ChangeKind, Reading

MAX_CHANGES = 200
"""The most changes that one note gives."""

_LITERAL = r"""None|True|False|-?\d{1,9}(?:\.\d{1,9})?(?:e-?\d{1,2})?|'[^'\\]*'|"[^"\\]*\""""
_SETTING = re.compile(rf"(?:^|[(,] ?)(\w+) ?= ?({_LITERAL})(?=$|[,)])")
# These patterns read a sentence in which each word is its class, if it has one, and each name is "`".
_GONE = rf"\b(?:{'|'.join(sorted(GONE_WORDS))}|enforce|not other (?:passing|support))\b"
_BY_POSITION = re.compile(
    rf"(?=.*{_GONE}).*\b(?:positional|non-keyword)\b|.* to be passing .*\bpositional\b|passing .*\bpositional to\b"
)
_BECOMES_KEYWORD = re.compile(
    r"\b(?:becomes?|be|make|made|makes)(?: (?:other|the|required|parameters?|of|and|[`,]))* keyword-only"
)
_ONLY_SOME = re.compile(r"\b(?:some|most|many|several|starting|after|multiple|list|extra|unused)\b")
_EXCEPT = frozenset({"except", "than", "besides", "but"})
_CHOICES = frozenset({"mode", "method", "solver", "metric", "flavor", "engine", "strategy", "algorithm", "loss"})
"""Nouns that name a parameter in phrases such as "the 'fast' mode of"."""
_ORDINALS = frozenset({"first", "second", "third", "last", "extra", "remaining", "optional", "additional"})
_DEFAULT_CHANGES = re.compile(
    r"\bdefault (?:\S+ ){0,30}?(?:change|modal be (?!removed)|deprecated)"
    r"|\b(?:change|deprecated?) (?:\S+ ){0,3}default\b"
    r"|\b(?:modal|other) default (?:to|value|`)|\bbe other \S+ to default\b"
)
_NOT_A_CHANGE = re.compile(r"^(?:\S+ )?(?:fix|undo)\b|\bnot (?:other |be )?deprecated\b")
_CONDITIONAL = re.compile(
    r"\b(?:behavior|return|raise|when(?! release| `)|to not)\b.*\bdeprecated\b"
    r"|\bdeprecated? (?:\S+ ){0,2}(?:behavior|return)\b"
    r"|\btogether\b|\bconjunction\b"
)
_NEW_CUE = re.compile(r"\b(?:use(?! of)|favor|alternative|(?:replaced|renamed|change|maps|deprecated) to|set it to)\b")
_OLD_CUE = re.compile(r"\binstead (?:of|other)\b")
_PARAMETER_BEFORE = re.compile(r"\b(?:parameters?|default(?: value)? of(?: the)?|passing|setting(?: the)?)$")


class _Value(NamedTuple):
    token: int
    parameter: str | None
    literal: str


class _Sentence:
    """The values, parameters and functions in one sentence."""

    def __init__(self, tokens: Sequence[Token], mentions: dict[int, Mention]) -> None:
        self.tokens = tokens
        self.words = [_word(token) for token in tokens]
        self.text = " ".join(self.words).removeprefix("deprecated when release ` : ")
        self.values = [value for at in range(len(tokens)) for value in self._values(at)]
        self.parameters: dict[int, str] = {}
        self.functions: dict[int, Mention] = {}
        literals = {value.token for value in self.values if not value.parameter}
        for at, mention in mentions.items():
            if at in literals or mention.value is not None or mention.path.endswith(("Warning", "Error")):
                continue
            if not mention.called and "." not in mention.path and self._is_parameter(at):
                self.parameters[at] = mention.path
            elif tokens[at].form is Form.SPAN or mention.called or "." in mention.path:
                self.functions[at] = mention

        self.exempt = self._exempt()

    def _exempt(self) -> tuple[str, ...]:
        """Name the list that follows "except" or the like."""
        start = next((at for at, token in enumerate(self.tokens) if token.text in _EXCEPT), len(self.tokens))
        names = []
        for token in self.tokens[start + 1 :]:
            if token.word_class in ("of", "to", "be", "modal") and token.text != "for":
                break
            if not token.word_class and token.text.strip("'\"").isidentifier() and token.text not in _ORDINALS:
                names.append(token.text.strip("'\""))
        return tuple(names)

    def before(self, at: int, reach: int = 4) -> str:
        return " ".join(self.words[max(at - reach, 0) : at])

    def _values(self, at: int) -> Iterator[_Value]:
        text, form = self.tokens[at][:2]
        if self.before(at, 1) == "release" or "..." in text.partition("=")[2][:5]:
            return
        if form is Form.QUOTED and self.before(at, 1) != "parameter" and not self._heads_parameters(at):
            yield _Value(at, None, repr(text))
        elif form is not Form.NUMBER and re.fullmatch(_LITERAL, text):
            yield _Value(at, None, _normal(text))
        elif form is Form.NUMBER and text.isdecimal() and self.tokens[at - 1].text in ("from", "to"):
            yield _Value(at, None, text)
        else:
            yield from (_Value(at, name, _normal(literal)) for name, literal in _SETTING.findall(text))

    def _heads_parameters(self, at: int) -> bool:
        """Tell whether the token is in a list that the word "parameter" follows."""
        end = at + 1
        while self.words[end : end + 1] in (["`"], [","], ["and"]) and end < at + 20:
            end += 1
        return self.words[end : end + 1] in (["parameter"], ["parameters"])

    def _is_parameter(self, at: int) -> bool:
        token = self.tokens[at]
        if token.word_class or token.text in _ORDINALS or (token.text[0].isupper() and len(token.text) > 1):
            return False
        if self._heads_parameters(at):
            return True
        listed = self.words[at - 1] in ("and", ",") and (at - 2 in self.parameters or at - 3 in self.parameters)
        after_value = any(value.token == at - 2 for value in self.values) and self.tokens[at - 1].text in ("for", "as")
        return listed or after_value or bool(_PARAMETER_BEFORE.search(self.before(at)))

    def callees(self, parameters: Set[str]) -> list[str]:
        """Name the first list of functions that is not offered as a replacement."""
        found: list[int] = []
        for at in self.functions:
            if found and not {*self.words[found[-1] + 1 : at]} <= {",", "and", "/", "the"}:
                break
            if not self.is_new(at) and self.functions[at].path not in parameters:
                found.append(at)
        return [self.functions[at].path for at in found]

    def is_new(self, at: int) -> bool:
        """Tell whether the token is offered as a replacement."""
        lead = self.before(at, 12)
        if _OLD_CUE.search(lead):
            return False
        following = " ".join(self.words[at + 1 : at + 5])
        return bool(_NEW_CUE.search(lead)) or following.startswith("modal be used")


def _word(token: Token) -> str:
    if token.form is Form.WORD:
        word = token.text.lower().replace(" ", "-")
        return word if word in ("keyword-only", "setting", "it") else token.word_class or word
    return token.text if token.form is Form.MARK else "`"


def _normal(literal: str) -> str:
    """Write a string as Python would, whichever quotes the note used."""
    return repr(literal[1:-1]) if literal[0] in "'\"" else literal


def find_changes(passage: Passage, best: Reading | None = None) -> tuple[Change, ...]:
    """List what a note says of values, defaults and calling conventions.

    A `best` reading that is more likely than not outranks any change that speaks of a name that it deprecates.
    """
    pairs = best.pairs if best and best.confidence > 0.5 else ()
    gone = {name.arg or name.leaf for name in (Name.from_expr(old) for old, _ in pairs)}
    found: dict[object, Change] = {}
    for change in islice(_statements(passage), MAX_CHANGES):
        if change.parameter not in gone and Name(change.function or "").leaf not in gone:
            # One sentence may give what goes and another what comes.
            key = (change.kind, change.function, change.parameter, change.kind is ChangeKind.VALUE and change.old)
            first = found.get(key, change)
            found[key] = replace(first, old=first.old or change.old, new=first.new or change.new)
    return tuple(found.values())


def _statements(passage: Passage) -> Iterator[Change]:
    mentions = {mention.token: mention for mention in passage.mentions}
    sentences = []
    for _, group in groupby(range(len(passage.tokens)), passage.sentences.__getitem__):
        span = list(group)
        own = {at - span[0]: mentions[at] for at in span if at in mentions}
        sentences.append(_Sentence([passage.tokens[at] for at in span], own))

    subject = None
    if sentences and sentences[0].words == ["`", "\n"] and 0 in mentions and len(mentions[0].args) == 1:
        subject = mentions[0].args[0]
    parameters = {subject or ""}
    for each in sentences:
        parameters |= {*each.parameters.values(), *each.exempt, *(value.parameter or "" for value in each.values)}

    callees: list[str] = []
    for sentence, following in zip(sentences, [*sentences[1:], None], strict=False):
        if "undo" in sentence.words:
            return
        callees = sentence.callees(parameters) or callees
        for change in _changes(sentence, following, subject):
            yield from (replace(change, function=name) for name in callees)
            if change.parameter and not callees:
                yield change


def _changes(sentence: _Sentence, following: _Sentence | None, subject: str | None) -> Iterator[Change]:
    """Yield a sentence's changes, without their function. `subject` is the parameter in the note's title."""
    if _NOT_A_CHANGE.search(sentence.text):
        return
    if _BY_POSITION.match(sentence.text) or _BECOMES_KEYWORD.search(sentence.text):
        yield from _positional(sentence, subject)
    elif _DEFAULT_CHANGES.search(sentence.text):
        yield from _defaults(sentence, subject)
    elif re.search(_GONE, sentence.text) and not _CONDITIONAL.search(sentence.text):
        yield from _deprecated_values(sentence, following, subject)


def _positional(sentence: _Sentence, subject: str | None) -> Iterator[Change]:
    named = [name for name in sentence.parameters.values() if name not in sentence.exempt]
    if _ONLY_SOME.search(" ".join(token.text.lower() for token in sentence.tokens)) and not named:
        return
    for parameter in named:
        yield Change(ChangeKind.POSITIONAL, None, parameter)
    if not named:
        yield Change(ChangeKind.POSITIONAL, None, subject, exempt=sentence.exempt)


def _defaults(sentence: _Sentence, subject: str | None) -> Iterator[Change]:
    olds: list[str] = []
    news: list[str] = []
    side = olds if re.search(_GONE, sentence.text) and "change" not in sentence.words else news
    values = {value.token: value for value in sentence.values}
    for at, token in enumerate(sentence.tokens):
        if token.text in ("from", "current", "instead", "than"):
            side = olds
        elif token.text == "to" or token.word_class in ("favor", "use"):
            side = news
        if at in values:
            side.append(values[at].literal)
    names = [value.parameter for value in sentence.values if value.parameter]
    parameters = list(dict.fromkeys([*sentence.parameters.values()] or names or filter(None, [subject])))
    for at, parameter in enumerate(parameters):
        old, new = (side[min(at, len(side) - 1)] if side else None for side in (olds, news))
        if old != new:
            yield Change(ChangeKind.DEFAULT, None, parameter, old, new)


def _deprecated_values(sentence: _Sentence, following: _Sentence | None, subject: str | None) -> Iterator[Change]:
    # In "A is deprecated because B", only A goes.
    verbs = (
        at for at, word in enumerate(sentence.words) if word in GONE_WORDS and "be" in sentence.before(at, 2).split()
    )
    end = next(verbs, len(sentence.words))
    olds = [value for value in sentence.values if value.token < end and not sentence.is_new(value.token)]
    news = [value for each in filter(None, (sentence, following)) for value in each.values if each.is_new(value.token)]
    nouns = (word.removesuffix("s") for word in (token.text.lower() for token in sentence.tokens))
    named = [*sentence.parameters.values(), *(value.parameter for value in olds + news), subject]
    named += [noun for noun in nouns if noun in _CHOICES]
    for at, old in enumerate(olds):
        parameter = old.parameter or next(filter(None, named), None)
        same = [new.literal for new in news if new.parameter in (None, parameter) and new.literal != old.literal]
        if parameter:
            new = same[at if len(same) == len(olds) else 0] if same else None
            yield Change(ChangeKind.VALUE, None, parameter, old.literal, new)
