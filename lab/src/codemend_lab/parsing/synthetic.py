"""Labelled notes made by filling our own sentence patterns with names from the standard library."""

import importlib
import inspect
import itertools
import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from codemend.notes.grammar import Name, Pair
from codemend_lab.parsing.examples import Example

_MODULES = (
    "argparse ast calendar collections concurrent.futures configparser csv datetime decimal difflib "
    "email.message email.utils fractions ftplib functools http.client http.cookiejar importlib.util inspect "
    "ipaddress json logging logging.handlers mailbox optparse os.path pathlib pprint queue random sched "
    "shutil smtplib statistics string subprocess tarfile tempfile textwrap threading traceback unittest "
    "urllib.parse urllib.request wave xml.dom.minidom xml.etree.ElementTree zipfile"
)
_LITERALS = ("True", "False", "None", "0", "-1", "'auto'", '"warn"', "'mean'", '"strict"', "'left'")
_LETTER = re.compile(r"(?<![\w'\"])([fghabxyzCDEmnOPFXvw])(?!\w)([*+]?)")
_CODE = re.compile(r"(?<!\w)\[(_?)([^\[\]]+)\]")


@dataclass(frozen=True, slots=True)
class _Patterns:
    subjects: dict[str, int]
    rules: dict[str, list[str]]


@cache
def _patterns() -> _Patterns:
    table = tomllib.loads(files(__package__).joinpath("patterns.toml").read_text(encoding="utf-8"))
    rules: dict[str, list[str]] = {name: [] for name in table["rules"]}
    for name, lines in table["rules"].items():
        for weight, line in re.findall(r"^(?=.)(?:(\d+)\* ?)?(.*)$", lines, re.MULTILINE):
            rules[name] += [line.replace(r"\n", "\n")] * int(weight or 1)
    return _Patterns(table["subjects"], rules)


@cache
def _real_names() -> dict[str, list[str]]:
    """Collect public names by kind: functions, attributes, parameters, classes and modules."""
    found: dict[str, set[str]] = {kind: set() for kind in "faxCm"}
    for module in map(importlib.import_module, _MODULES.split()):
        found["m"].add(module.__name__)
        for owner in [module, *filter(inspect.isclass, vars(module).values())]:
            for name, value in vars(owner).items():
                if name.startswith("_") or len(name) < 3:
                    continue
                if inspect.isfunction(value):
                    found["f"].add(name)
                    found["x"].update(x for x in inspect.signature(value).parameters if x != "self")
                elif inspect.isclass(value):
                    found["C"].update([name] * name[0].isupper())
                elif not name.isupper():
                    found["a"].add(name)
    return {kind: sorted(names) for kind, names in found.items()}


class _Clause:
    """The names, list lengths and markup of one clause, and the means to write with them."""

    def __init__(self, rng: random.Random, markup: float) -> None:
        self.rng, self.markup = rng, markup
        self.counts = {
            "": 1,
            "*": rng.choice([1] * 14 + [2] * 4 + [3, 3, 5]),
            "+": rng.choice([1] * 9 + [2, 2, 2, 3, 4]),
        }
        self.counts["+"] = min(self.counts["+"], max(2, 6 // self.counts["*"]))
        self.callees = rng.choice(["{f}", "{f}", "{O}.{f}", "{C}.{g}", "{C}.{g}", "{C}.{f}", "{C}", "{m}.{C}"])
        self.plural = False
        self.plain = rng.random() < 0.15
        self.names: dict[tuple[str, int], str] = {}

    def expand(self, pattern: str) -> str:
        """Choose among all rules and alternatives."""
        while match := re.search(r"<(\w+)>|\{([^{}]*)\}", pattern):
            options = _patterns().rules[match[1]] if match[1] else match[2].split("|")
            pattern = pattern[: match.start()] + self.rng.choice(options) + pattern[match.end() :]
        return pattern

    def write(self, phrase: str) -> str:
        """Fill an expanded phrase with names, and make its words agree with the list."""
        self.plural |= "*" in phrase and self.counts["*"] > 1
        phrase = re.sub(r"(\w+)~(\w+)", lambda forms: forms[1 + self.plural], phrase)
        return _CODE.sub(self._code, phrase)

    def _code(self, match: re.Match[str]) -> str:
        ticks = "`" * (self.rng.random() < self.markup and not (match[1] and self.plain))
        *most, last = (ticks + self.fill(match[2], indices) + ticks for indices in self._members(match[2]))
        joint = self.rng.choice([" and "] * 8 + [", and "] * 2 + [", ", ", ", " / ", " & ", " or "])
        return ", ".join(most) + joint + last if most else last

    def _members(self, code: str) -> Iterator[dict[str, int]]:
        """Yield the index in both lists of each name that some code stands for."""
        for second, first in itertools.product(*(range(self.counts[m] if m in code else 1) for m in "+*")):
            yield {"*": first, "+": second}

    def fill(self, code: str, indices: dict[str, int]) -> str:
        return _LETTER.sub(lambda letter: self._name(letter[1], indices.get(letter[2], 0)), code)

    def _name(self, letter: str, index: int) -> str:
        if (letter, index) not in self.names:
            self.names[letter, index] = self._draw(letter, index)
        return self.names[letter, index]

    def _draw(self, letter: str, index: int) -> str:
        def real(kind: str) -> str:
            return self.rng.choice(_real_names()[kind])

        if letter in "vw":
            return self.rng.choice(_LITERALS)
        if letter in "OP":
            return self.rng.choice([real("C")] * 3 + [real("m")] * 2 + [f"{real('m')}.{real('C')}"])
        if letter == "F":
            return self.callees.format(
                f=real("f"), O=self._name("O", 0), C=real("C"), g=self._name("f", 0), m=self._name("m", 0)
            )
        if letter == "X":
            return f"{real('x')}_{real('a')}".upper()
        kind = next(group[0] for group in ("fgh", "ab", "xyz", "CDE", "mn") if letter in group)
        if letter in "gby" and self.rng.random() < 0.4:
            # A replacement often keeps a word of the name that it replaces.
            return f"{self.rng.choice(self._name(kind, index).split('_')) or 'new'}_{real('x')}"
        if kind == "f" and self.rng.random() < 0.06:
            return self.rng.choice(["_{}", "__{}__"]).format(real(kind))
        if kind == "a" and self.rng.random() < 0.2:
            return self.rng.choice([f"_{real(kind)}", f"{real(kind)}_", self._draw("X", 0)])
        return real(kind)

    def pairs(self, meanings: list[tuple[str, str]]) -> Iterator[Pair]:
        """Spell out what the phrases mean, for each member of their lists."""
        for old, new in meanings:
            for indices in self._members(old):
                gone = self.fill(old, indices)
                name = Name.from_expr(gone.removesuffix("?"))
                inherited = name.namespace + "." * bool(name.namespace)
                instead = self.fill(new, indices).replace("^", inherited).replace("@", name.path)
                yield gone, None if new == "-" else instead.replace("%", name.leaf)


def _clause(rng: random.Random, markup: float, rule: str) -> tuple[str, list[Pair]]:
    clause = _Clause(rng, markup)
    frame, _, meaning = clause.expand(f"<{rule}>").rpartition(" => " if rule == "whole" else "\0")
    if rule == "whole":
        meanings = [(old, new) for old, new in (pair.split(":") for pair in meaning.split())]
        return clause.write(frame), list(clause.pairs(meanings))
    frame = meaning
    subjects = _patterns().subjects
    kind = rng.choices(list(subjects), list(subjects.values()))[0]
    old, olds = clause.expand(f"<old_{kind}>").split(" => ")
    if rule == "notice":
        clause.counts["*"] = 1
        kind, olds = rng.choice([("uncued", "O.f?"), ("uncued", "f?"), ("function", "O.f()")])
        old = f"[{olds.removesuffix('?')}]"
    new, news = clause.expand(f"<new_{kind}>").split(" => ")
    if "NEW" not in frame:
        news = "-"
    elif " " in olds or "*" not in olds:
        new, news = new.replace("*", ""), news.replace("*", "")
    if "+" not in olds:
        new, news = new.replace("+", ""), news.replace("+", "")
    old, new = clause.write(old), clause.write(new)
    text = clause.write(frame).replace("OLD", old).replace("NEW", new)
    if rule == "harmless":
        return text, []
    if rng.random() < 0.15:
        title = clause.write(clause.expand("<title>")).replace("OLD", old)
        text = f"{_capitalised(title)}\n{_capitalised(text)}"
    return text, list(clause.pairs([(each, news) for each in olds.split()]))


def _capitalised(text: str) -> str:
    text = text.lstrip()
    return re.sub(r"(^|\. +)(the|use|please|passing|using)\b", lambda m: m[1] + m[2].capitalize(), text)


def _note(rng: random.Random) -> Example:
    markup = rng.choices([1.0, 0.0, 0.7], [80, 14, 6])[0]

    def filler(rule: str, chance: float) -> list[str]:
        clause = _Clause(rng, markup)
        return [clause.write(clause.expand(f"<{rule}>"))] if rng.random() < chance else []

    def beside_the_point(chance: float) -> list[str]:
        if rng.random() >= chance:
            return []
        return filler("negative", 0.55) or [_clause(rng, markup, "harmless")[0]]

    count = rng.choices([0, 1, 2, 3], [27, 66, 6, 1])[0]
    rules = rng.choices(["alone", "paired", "whole", "notice"], [25, 41, 28, 6], k=count)
    clauses = [_clause(rng, markup, rule) for rule in rules]
    sentences = [*filler("noise", 0.06), *beside_the_point(0.08), *(text for text, _ in clauses)]
    sentences += beside_the_point(0.16 if clauses else 1) + filler("noise", 0.22) + filler("noise", 0.06)
    ended = [text + "." * (not text.endswith(".")) for text in sentences[:-1]] + sentences[-1:]
    body = rng.choice(" " * 5 + "\n").join(map(_capitalised, ended))
    text = " ".join([*filler("prefix", 0.08), body, *filler("suffix", 0.08)])
    pairs = [pair for _, found in clauses for pair in found]
    uncued = tuple(expr[:-1] for pair in pairs for expr in pair if expr and expr.endswith("?"))
    labels = tuple((old.removesuffix("?"), new and new.removesuffix("?")) for old, new in pairs)
    library = rng.choice(["acme"] * 3 + re.findall(r"\b([a-z]+)\.[a-zA-Z]", text)[:1] * 3)
    return Example(re.sub(" +", " ", text), library, labels, uncued)


def synthetic_examples(count: int, seed: int) -> list[Example]:
    """Make `count` notes. The same seed gives the same notes on the same version of Python."""
    rng = random.Random(seed)
    return [_note(rng) for _ in range(count)]
