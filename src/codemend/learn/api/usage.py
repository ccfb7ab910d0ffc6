"""What a library's own examples and parameters call its modules and its objects."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from codemend.catalog.api import Kind
from codemend.learn.api.annotations import Annotations
from codemend.learn.api.docstrings import section
from codemend.learn.api.exports import is_public
from codemend.learn.api.inference import Inference
from codemend.learn.api.survey import Subject, Survey
from codemend.learn.api.syntax import last_name, parameters, variants
from codemend.learn.api.unions import Type
from codemend.learn.bindings import Function
from codemend.learn.modules import Modules

_MIN_USES = 8
_MIN_SHARE = 0.85


def learn_nicknames(modules: Modules) -> dict[str, str]:
    """Return the name that each module goes by in examples, if that is not its own."""
    imports: Counter[tuple[str, str]] = Counter()
    used: Counter[str] = Counter()
    for module in modules.values():
        text = module.source.decode(errors="replace")
        imports.update(re.findall(r"import ([\w.]+) as ([a-z]\w*)", text))
        used.update(re.findall(r">>> (?:\w+ = )?(\w+)\.", text))
    found: dict[str, str] = {}
    for (name, nickname), _ in imports.most_common():
        if (
            name in modules
            and is_public(name)
            and used[nickname] >= _MIN_USES
            and nickname not in (last_name(name), *found.values())
        ):
            found.setdefault(name, nickname)
    return found


def learn_names(survey: Survey, inference: Inference, nicknames: dict[str, str]) -> dict[str, str]:
    """Return the class that each word nearly always stands for, if the word is also short for the class's name."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for identifier, type_ in (*_examples(survey, inference, nicknames), *_parameters(survey, inference)):
        for name in type_:
            if name not in ("None", "Any"):
                votes[identifier.lower().rstrip("0123456789_")][name] += 1
    found = {}
    for word, counts in sorted(votes.items()):
        cls = survey.subjects.get(counts.most_common(1)[0][0])
        if cls and cls.kind is Kind.CLASS and word.isalpha() and _abbreviates(word, last_name(cls.path)):
            kin = sum(n for path, n in counts.items() if cls in survey.mro(survey.subjects.get(path) or Subject(path)))
            if kin >= max(_MIN_USES, _MIN_SHARE * counts.total()):
                found[word] = cls.path
    return found


def _abbreviates(word: str, name: str) -> bool:
    return len(word) > 1 and (word in name.lower() or bool(re.match(".*?".join(word), name.lower())))


def _examples(survey: Survey, inference: Inference, nicknames: dict[str, str]) -> Iterator[tuple[str, Type]]:
    imported = {nickname: name for name, nickname in nicknames.items()}
    for module in survey.modules.values():
        text = module.source.decode(errors="replace")
        for identifier, callee in re.findall(r">>> (\w+) = ([\w.]+)\((?![^\n]*\)[.\[])", text):
            first, dot, rest = callee.partition(".")
            found = survey.modules.find(imported.get(first, first) + dot + rest)
            found = (
                found if found and found.scope else survey.modules.lookup(survey.modules.namespace(module.name), callee)
            )
            if found and found.scope:
                subject = survey.subject(found)
                yield identifier, (subject.path,) if subject.kind is Kind.CLASS else inference.typing(subject).type


def _parameters(survey: Survey, inference: Inference) -> Iterator[tuple[str, Type]]:
    for subject in dict.fromkeys(survey.subjects.values()):
        for definition in subject.definitions[:1]:
            function: Function | None = variants(definition.nodes)[1]
            if function and definition.scope:
                annotated: list[ast.arg] = [arg for arg in parameters(function) if arg.annotation]
                yield from ((arg.arg, Annotations(survey, definition.scope).read(arg.annotation)) for arg in annotated)
                for name, text, _ in section(subject.doc, "Parameters") if not annotated else ():
                    yield name, inference.docstrings.read(text, definition.scope)
