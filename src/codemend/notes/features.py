"""What the scorer sees of a token, a mention and a state. Training calls these same functions.

Names are described by their looks and by how they relate, not by their spelling, so that the model
carries over to libraries that it was not trained on.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence

from codemend.notes.lexicon import GONE_WORDS, GRAMMAR_WORDS, KIND_WORDS, word_class
from codemend.notes.passage import Form, Mention, Passage, Token
from codemend.notes.transitions import Node, State, name_pieces

FEATURE_VERSION = 3
SLOTS = 5
"""The number of mentions that a state looks at."""

_LOOKS = re.compile(
    r"""(?P<flag>--?[a-zA-Z].*) | (?P<string>['"].*) | (?P<number>-?\d.*) | (?P<literal>None|True|False)
      | (?P<warning>\w*Warning) | (?P<error>\w*(?:Error|Exception)) | (?P<dunder>__\w+__) | (?P<private>_\w+)
      | (?P<upper>[A-Z][A-Z\d_]+) | (?P<title>[A-Z]\w*) | (?P<file>py|txt|toml|cfg|ini|json|ya?ml|h|c)
      | (?P<snake>\w+_\w*) | (?P<lower>[a-z\d]+) | (?P<camel>\w+) | (?P<dashed>[\w-]+)
      | (?P<subscript>[^\s(]*\[.*) | (?P<call>[^\s(]*\(.*) | (?P<other>.*)""",
    re.VERBOSE | re.DOTALL,
)
_VERB = re.compile(r"(get|set|is|has|to|from|use|make|add|create|read|write|on|as|with|max|min|n|num)_")
_FIXED_VALUE = re.compile(r"['\"]|\b(?:\d|(?:True|False|None|object|str|int|float|bool)\b)")
_BUILTIN_TYPES = frozenset({"str", "int", "float", "bool", "list", "dict", "tuple", "set", "bytes", "object"})
_JOINTS = frozenset({",", "and", "or", "/", "&", "the"})
_ANAPHORS = frozenset({"this", "these", "it", "they", "both"})
_LINKS = GONE_WORDS | {"use", "favor", "instead", "alias", "replaces", "alternative", "add", "passing", "fix"}
_REACH = 12
"""How many tokens to either side of a list are searched for its cues."""


def _looks(text: str) -> str:
    """Name the style of an identifier or a piece of code, such as `snake` or `title`."""
    match = _LOOKS.fullmatch(text)
    return (match and match.lastgroup) or ""


def _shape(mention: Mention) -> str:
    """Sum a name up as, say, `title.snake()`."""
    *owners, leaf = mention.path.split(".")
    ending = "(x)" if mention.args else "()" if mention.called else "=" * (mention.value is not None)
    return f"{_looks(owners[-1]) + '.' if owners else ''}{_looks(leaf)}{ending}"


def _origin(mention: Mention, library: str) -> str:
    """Guess whose name this is from its first part. Short forms such as `np` keep the library's letters."""
    head, dot, _ = mention.path.partition(".")
    letters = iter(library)
    if head[0].lower() == library[:1] and all(letter in letters for letter in head.lower()):
        return "own" + dot
    if head in sys.stdlib_module_names and library not in ("python", "cpython"):
        return "standard" + dot
    if dot and (len(head) < 4 or head in ("self", "cls")):
        return "variable"
    return "type" if head in _BUILTIN_TYPES else dot + "." * (mention.path.count(".") > 1)


def _symbol(token: Token) -> str:
    """Stand for a token in the context of another."""
    return token.text.lower() if token.form in (Form.WORD, Form.MARK) else "#" if token.form is Form.NUMBER else "`"


class Features:
    """The features of one passage."""

    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        tokens, mentions = passage.tokens, passage.mentions
        self.words = [_symbol(token) for token in tokens]
        self.classes = [
            token.word_class or ("w" if token.form is Form.WORD else word)
            for token, word in zip(tokens, self.words, strict=True)
        ]
        self.shapes = [_shape(mention) for mention in mentions]
        self.leaves = [mention.path.rpartition(".")[2] for mention in mentions]
        self.pieces = [name_pieces(leaf) for leaf in self.leaves]
        self.lists = self._lists()
        self.names = dict(zip((mention.token for mention in mentions), self._names(), strict=True))

    def _names(self) -> Iterator[list[str]]:
        """Describe each mention by its looks and by its likeness to those before it."""
        mentions, library = self.passage.mentions, self.passage.library.lower()
        to_come = Counter(self.leaves)
        owners = {part for mention in mentions for part in mention.path.split(".")[:-1]}
        args = {arg for mention in mentions for arg in mention.args}
        called = {mention.path.rpartition(".")[2] for mention in mentions if mention.called}
        longest = {m.path.rpartition(".")[2]: m.path for m in sorted(mentions, key=lambda m: len(m.path))}
        has_markup = any(token.form is Form.SPAN for token in self.passage.tokens)
        seen: set[str] = set()
        pieces: set[str] = set()
        for mention, shape, own_pieces in zip(mentions, self.shapes, self.pieces, strict=True):
            namespace, _, leaf = mention.path.rpartition(".")
            to_come[leaf] -= 1
            verb = _VERB.match(leaf)
            written = self.passage.tokens[mention.token].text
            inside = written.partition("(")[2]
            facts = {
                "string": written[0] in "'\"",
                "unmarked-among-marked": has_markup and self.passage.tokens[mention.token].form is not Form.SPAN,
                "continued": written[0] == "." and "." in mention.path,
                "starred": written[0] == "*",
                "decorator": written[0] == "@",
                "import": " import " in f" {written}",
                "called-somewhere": leaf in called,
                "fuller-elsewhere": longest[leaf].endswith(f".{mention.path}"),
                "fixed-value": bool(_FIXED_VALUE.search(inside)),
                "nested": bool(re.search(r"[(\[]|\w\.\w", inside)),
                "several": "," in inside,
                "configuration": any(word_class(part.lower()) == "option" for part in namespace.split(".")),
                "trailing-underscore": leaf.endswith("_"),
                "called": mention.called,
                "keyword": "=" in inside,
                "no-value": mention.value in ("", "...") or "=..." in inside or "=)" in inside,
                "repeated": mention.path in seen,
                "leaf-repeated": f".{leaf}" in seen,
                "sibling": f"{namespace}." in seen and bool(namespace),
                "comes-again": to_come[leaf] > 0,
                "owns": leaf in owners,
                "is-argument": leaf in args,
                "alike": bool(own_pieces & pieces),
            }
            yield [
                f"shape={shape}",
                f"leaf={_looks(leaf)}",
                f"origin={_origin(mention, library)}",
                f"verb={verb[1] if verb else ''}",
                *(fact for fact, holds in facts.items() if holds),
            ]
            seen |= {mention.path, f".{leaf}", f"{namespace}."}
            if self.words[mention.token] == "`":
                pieces |= own_pieces

    def tokens(self) -> Iterator[list[str]]:
        for index, token in enumerate(self.passage.tokens):
            word = self.words[index]
            if token.form is Form.WORD:
                case = "Word" if token.text[0].isupper() else "word"
                found = [f"w={word}", f"class={token.word_class}", f"stem={word[:5]}", f"end={word[-2:]}", case]
                yield found + ["maybe-name"] * (index in self.names)
            elif word == "`":
                yield [token.form, *(self.names.get(index) or [f"code={_looks(token.text)}"])]
            else:
                yield [token.form, f"w={word}"]

    def mentions(self) -> Iterator[list[str]]:
        """Describe each mention by its neighbours, and by those of the list that it is in."""
        words, classes = ["^"] * 3 + self.words + ["$"] * 3, ["^"] * 3 + self.classes + ["$"] * 3
        anaphors = self._anaphors()
        going = {at for at, kind in zip(self.passage.sentences, self.classes, strict=True) if kind in GONE_WORDS}
        for mention, (first, last) in zip(self.passage.mentions, self.lists, strict=True):
            at, start, end = mention.token + 3, first + 3, last + 4
            form = self.passage.tokens[mention.token].form
            left, right = self._cues(first, -1), self._cues(last, 1)
            links = [next((cue for cue in side if cue in _LINKS), "") for side in (left, right)]
            kinds = [next((cue for cue in side if cue in KIND_WORDS), "") for side in (left, right)]
            yield [
                *(f"m:{feature}" for feature in self.names[mention.token]),
                f"m:{form}|{first < mention.token}|{last > mention.token}",
                f"m:word={words[at]}",
                f"m:around={classes[at - 1]}|{classes[at + 1]}|{form is Form.WORD}",
                f"m:before={words[start - 1]}",
                f"m:after={words[end]}",
                f"m:before2={classes[start - 2]}|{classes[start - 1]}",
                f"m:after2={classes[end]}|{classes[end + 1]}",
                f"m:before3={'|'.join(classes[start - 3 : start])}",
                f"m:after3={'|'.join(classes[end : end + 3])}",
                f"m:links={links[0]}|{links[1]}",
                f"m:kinds={kinds[0]}|{kinds[1]}",
                f"m:anaphor={anaphors.get(self.passage.sentences[mention.token])}",
                f"m:going={self.passage.sentences[mention.token] in going}|{bool(going)}|{form is Form.WORD}",
                f"m:left={'|'.join(left[:2])}",
                f"m:right={'|'.join(right[:2])}",
                f"m:sentence={min(self.passage.sentences[mention.token], 3)}",
                *(f"m:in-left={cue}" for cue in dict.fromkeys(left[:4])),
                *(f"m:in-right={cue}" for cue in dict.fromkeys(right[:4])),
            ]

    def _anaphors(self) -> dict[int, str]:
        """Find the sentences that the next one speaks of as "this function", "these classes" and the like."""
        return {
            self.passage.sentences[at] - 1: kind
            for at, kind in enumerate(self.classes)
            if kind in KIND_WORDS and not _ANAPHORS.isdisjoint(self.words[max(at - 4, 0) : at])
        }

    def namesakes(self) -> list[int]:
        """Number the mentions so that those that end in the same name have the same number."""
        numbers: dict[str, int] = {}
        return [numbers.setdefault(leaf, index) for index, leaf in enumerate(self.leaves)]

    def _lists(self) -> list[tuple[int, int]]:
        """For each mention, find the first and last tokens of the "a, b and c" that holds it."""
        groups: list[list[int]] = []
        for mention in self.passage.mentions:
            gap = self.words[groups[-1][-1] + 1 : mention.token] if groups else []
            if gap and _JOINTS.issuperset(gap):
                groups[-1].append(mention.token)
            else:
                groups.append([mention.token])
        return [(group[0], group[-1]) for group in groups for _ in group]

    def _cues(self, index: int, step: int) -> list[str]:
        """List the classes of the content words on one side in the sentence, nearest first."""
        tokens, sentences = self.passage.tokens, self.passage.sentences
        return [
            tokens[at].word_class
            for at in range(index + step, index + step * _REACH, step)
            if 0 <= at < len(tokens)
            and sentences[at] == sentences[index]
            and tokens[at].word_class
            and tokens[at].word_class not in GRAMMAR_WORDS
        ]

    def state(self, state: State, kept: Sequence[int]) -> tuple[tuple[int, ...], list[str]]:
        """Return the mentions in view (-1 for none) and a state's own features.

        `kept` gives the index in the passage of each mention of the state's buffer.
        """
        nodes, closed = state.open, state.closed
        group = closed[-1] if closed else None
        source = _last_name(group) if group else None
        top = nodes[-1] if nodes else source
        below = next((node for node in nodes[::-1] if node.mention != nodes[-1].mention), source)
        ahead = kept[state.position] if state.position < len(kept) else -1
        in_view = (top, below, nodes[0] if nodes else None, source)
        slots = (ahead, *(kept[node.mention] if node else -1 for node in in_view))

        groups = "|".join(node.label for node in closed)
        labels = "|".join(dict.fromkeys(_label(node) for node in nodes[:-5:-1]))
        last = state.moves[-1] if state.moves else ""
        found = [
            f"s:groups={groups}",
            f"s:open={labels}",
            f"s:both={groups}|{labels}|{ahead < 0}",
            f"s:last={last}",
            f"s:count={min(len(nodes), 3)}|{group and _compare(len(nodes), len(group.children))}",
            f"s:source={source and _label(source)}|{top and _label(top)}",
            f"s:below={below and _label(below)}|{top and _label(top)}",
        ]
        if state.stack:
            held = _held(state)
            for role, index in (("ahead", ahead), ("top", slots[1] if nodes else -1)):
                if index >= 0:
                    found.append(f"{role}:held={held.get(self.leaves[index])}")
            found.append(f"s:orphans={'orphan' in held.values()}|{groups}")
        if len(closed) > 1 and not nodes:
            found.append(f"s:sides={_compare(len(closed[-1].children), len(closed[-2].children))}")
        if top and ahead >= 0:
            found.append(f"ahead:listed={self.lists[slots[1]] == self.lists[ahead]}|{last == 'skip'}")
            found += self._relation("ahead", slots[1], ahead)
        if top and below and below is not top:
            found += self._relation("below", slots[2], slots[1])
        if nodes and source:
            found.append(f"s:kin={_looks(source.name.namespace.rpartition('.')[2])}|{self.shapes[slots[1]]}")
        return slots, found

    def _relation(self, role: str, first: int, second: int) -> list[str]:
        """Describe what stands between two mentions, and what they have in common."""
        one, other = self.passage.mentions[first], self.passage.mentions[second]
        start, end = sorted((one.token, other.token))
        gap = self.classes[start + 1 : end] if end - start < 6 else ["far", *self.classes[end - 2 : end]]
        sentences = min(self.passage.sentences[end] - self.passage.sentences[start], 2)
        same = self.pieces[first] == self.pieces[second]
        likeness = "same" if same else "alike" if self.pieces[first] & self.pieces[second] else ""
        return [
            f"{role}:gap={'|'.join(gap)}",
            f"{role}:distance={sentences}|{(end - start).bit_length()}",
            f"{role}:likeness={likeness}|{one.path.partition('.')[0] == other.path.partition('.')[0]}",
            f"{role}:shapes={self.shapes[first]}|{self.shapes[second]}",
        ]


def _held(state: State) -> dict[str, str]:
    """Say how each of the latest names on the stack is used there."""
    uses = [(node, "open") for node in state.open[-_REACH:-1]]
    for group in state.closed:
        for child in group.children[-_REACH:]:
            if group.label != "root":
                uses.append((child, group.label))
            elif len(child.children) == 1:
                uses.append((child.children[0], "alone"))
            else:
                uses += zip(child.children, ("old", "new"), strict=True)
    if state.open and state.open[-1].label != "code":
        uses.insert(0, (state.open[-1], "top"))
    held = {}
    for node, use in uses:
        path, _, arg = node.name
        held[path.rpartition(".")[2]] = use + " function" * bool(arg)
        if arg:
            held[arg] = f"{use} argument" if path or use == "top" else "orphan"
    return held


def _last_name(group: Node) -> Node:
    last = group.children[-1]
    return last.children[0] if group.label == "root" else last


def _label(node: Node) -> str:
    return node.label + "." * ("." in node.name.path) + "x" * bool(node.name.arg) + "!" * node.owned


def _compare(one: int, other: int) -> str:
    return "=" if one == other else ">" if one > other else "<" if one > 1 else "1"
