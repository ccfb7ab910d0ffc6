"""The types that numpydoc, Sphinx and Google docstrings give. All are guesses, as nothing checks them."""

import inspect
import re
from collections import defaultdict

from codemend.catalog.api import Kind
from codemend.learn.api.annotations import ARRAY, is_nominal
from codemend.learn.api.survey import Subject, Survey
from codemend.learn.api.syntax import last_name
from codemend.learn.api.unions import ANY, BUILTINS, Type, generic, is_known, union
from codemend.learn.modules import Namespace

_WORDS = {"string": "str", "integer": "int", "boolean": "bool", "dictionary": "dict", "none": "None", "self": "Self"}
_CONTAINERS = {"list": "list", "set": "set", "iterator": "Iterator", "generator": "Iterator", "iterable": "Iterator"}
_MARKUP = re.compile(r"(?::\w+)+:(?=`)|[`~{}]|\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>")
_CONDITIONAL = re.compile(r"\b(?:optional|only|if|when)\b", re.IGNORECASE)
_MAX_LINE = 300


def section(doc: str, title: str) -> list[tuple[str, str, str]]:
    """Return (name, type, description) for each entry of a numpydoc section."""
    if title not in doc:
        return []
    match = re.search(rf"^{title} *\n---+ *\n(.*?)(?=^\w[\w ]*\n---|\Z)", inspect.cleandoc(doc), re.M | re.S)
    entries = []
    for head, description in re.findall(r"^(\S.*)((?:\n(?: .*)?$)*)", match[1] if match else "", re.M):
        named = re.match(r"([\w*, ]+?) *:(?: +|$)(.*)", head[:_MAX_LINE])
        if not head.startswith(".."):
            entries.append((named[1], named[2], description) if named else ("", head[:_MAX_LINE], description))
    return entries


class Docstrings:
    """Turns the types that docstrings name into those of a release."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._classes: dict[str, list[Subject]] = defaultdict(list)
        for subject in dict.fromkeys(survey.subjects.values()):
            if subject.kind is Kind.CLASS and not subject.owner and is_nominal(subject):
                self._classes[last_name(subject.path)].append(subject)
        self._has_arrays = any(b"numpy" in module.source for module in survey.modules.values())
        array = survey.modules.find(ARRAY)
        self._array = survey.subject(array).path if array else ARRAY

    def returned(self, doc: str, scope: Namespace | None) -> Type:
        """Return the type that a function's docstring says that it gives."""
        if entries := section(doc, "Returns"):
            types = [("Self",) if name == "self" else self.read(text, scope) for name, text, _ in entries]
            if len(entries) == 1:
                return ANY if "," in entries[0][0] else types[0]
            if any(_CONDITIONAL.search(text + description) for _, text, description in entries[1:]):
                return ANY
            return generic("tuple", *types) if all(name for name, _, _ in entries) else union(types)
        if entries := section(doc, "Yields"):
            return generic("Iterator", self.read(entries[0][1], scope)) if len(entries) == 1 else ANY
        match = re.search(
            r":rtype: *(.+)|:returns?: +(?:[Aa]n? |[Tt]he )(?:new )?((?::\w+)*:class:`[^`]+`)|Returns:\n +([^:\n]+):",
            doc,
        )
        return self.read(match[match.lastindex or 0], scope) if match else ANY

    def read(self, text: str, scope: Namespace | None) -> Type:
        """Return the type for a phrase such as `list of ~.Line2D or None`."""
        text = text[:_MAX_LINE]
        if "(" in text and re.match(r"\([^()]*\)\W*(?:tuple)?$|[Tt]uple", text):
            return ("tuple",)
        text = re.sub(r",? (?:of )?shape\b[^a-z]*|, (?:optional|default).*", " ", _MARKUP.sub("", text))
        phrases = re.split(r",? or |, | ?[|/] ?", text.strip(" ."))
        return union(self._phrase(phrase.strip(), scope) for phrase in phrases)

    def _phrase(self, phrase: str, scope: Namespace | None) -> Type:
        if re.fullmatch(r"(?:same )?(?:type )?(?:as|of) (?:the )?(?:caller|self)", phrase, re.IGNORECASE):
            return ("Self",)
        phrase = re.sub(r"^(?:[Aa]n?|[Tt]he|[Nn]ew|\d-?[dD]) +| +(?:object|instance|subclass)s?$", "", phrase)
        head, _, item = phrase.partition(" of ")
        if item and head.lower() in _CONTAINERS:
            found = self._phrase(item, scope)
            return generic(_CONTAINERS[head.lower()], found if is_known(found) else self._phrase(item[:-1], scope))
        words = head.split()
        if len(words) == 2 and words[0].lower() in self._survey.modules.top_levels:
            return self._name(words[1][0].upper() + words[1][1:], scope) if words[1] != "array" else (self._array,)
        return self._name(words[0], scope) if len(words) == 1 else ANY

    def _name(self, name: str, scope: Namespace | None) -> Type:
        if name.lower() in BUILTINS or name.lower() in _WORDS:
            return (_WORDS.get(name.lower(), name.lower()),)
        if self._has_arrays and (last_name(name) == "ndarray" or name in ("array", "np.array", "numpy.array")):
            return (self._array,)
        found = self._survey.lookup(scope, name) if scope and re.fullmatch(r"\w+(?:\.\w+)*", name) else None
        if found and found.kind is Kind.CLASS and self._survey.is_own(found.path):
            return (found.path,)
        qualifiers = set(name.strip(".").split(".")[:-1])
        candidates = [c for c in self._classes.get(last_name(name), ()) if qualifiers <= set(c.path.split("."))]
        return (candidates[0].path,) if len(candidates) == 1 and not name.islower() else ANY
