"""The systems under study, and the loop that runs one on every fold that has no stored predictions."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any

from codemend.errors import CodemendError
from codemend_lab.parsing.examples import Example
from codemend_lab.study.derivations import derivation
from codemend_lab.study.folds import Fold, cross_validation, leave_one_library_out
from codemend_lab.study.predictions import System
from codemend_lab.study.profiles import Profile
from codemend_lab.study.runs import Run, run_path
from codemend_lab.study.shipped import Shipped
from codemend_lab.study.split import Split

SYSTEMS = ("split", "bart", "logistic", "stack-lstm", "shipped")
CROSS_VALIDATION, BY_LIBRARY = "cross_validation", "leave_one_library_out"


@dataclass(frozen=True, slots=True)
class Outcome:
    """A finished run, with the protocol and the fold that it belongs to."""

    protocol: str
    fold: Fold
    run: Run


@dataclass(frozen=True, slots=True)
class Study:
    sample: Sequence[Example]
    extra: Sequence[Example]
    profile: Profile
    cache: Path

    def outcomes(self, name: str) -> Iterator[Outcome]:
        """Yield a system's run of each fold. The system is set up only if some run is not in the cache."""
        basis, make = self._plan(name)
        system = cache(make)
        protocols = {CROSS_VALIDATION: cross_validation, BY_LIBRARY: leave_one_library_out}
        if name == "bart" and not self.profile.bart_by_library:
            del protocols[BY_LIBRARY]
        for protocol, divide in protocols.items():
            for whole in divide(self.sample):
                fold = whole if name in ("split", "shipped") else whole.in_grammar()
                path = run_path(self.cache, name, basis, fold)
                if not path.exists():
                    Run.of(system(), fold).write(path)
                yield Outcome(protocol, fold, Run.read(path))

    def _plan(self, name: str) -> tuple[object, Callable[[], System]]:
        """Return what a system's predictions depend on apart from the fold, and how to set it up."""
        profile = self.profile
        if name == "split":
            return None, Split
        if name == "shipped":
            return (self.extra, _code_of("codemend.notes", "codemend_lab.parsing")), lambda: Shipped(self.extra)
        if name == "bart":
            return profile.bart, lambda: research_module("bart").Bart(profile.bart)
        golds = [(gold.passage.mentions, gold.decisions) for gold in map(derivation, self._in_grammar())]
        digest = hashlib.sha256(repr(golds).encode()).hexdigest()
        if name == "logistic":
            return (profile.logistic, digest), lambda: research_module("logistic").Logistic(profile.logistic)
        settings = profile.stack_lstm
        return (settings, digest), lambda: research_module("stack_lstm").StackLstm(settings, self.cache / "bert")

    def _in_grammar(self) -> list[Example]:
        return [example for example in self.sample if example.pairs]


def research_module(name: str) -> Any:
    """Import a module of this package that needs the lab's `research` extra."""
    try:
        return import_module(f"{__package__}.{name}")
    except ModuleNotFoundError as error:
        raise CodemendError(f"{error.name} is not installed; run pip install --editable 'lab[research]'") from None


def _code_of(*packages: str) -> str:
    digest = hashlib.sha256()
    for package in packages:
        for file in sorted(files(package).iterdir(), key=lambda file: file.name):
            if file.name.endswith((".py", ".toml")):
                digest.update(file.read_bytes())
    return digest.hexdigest()
