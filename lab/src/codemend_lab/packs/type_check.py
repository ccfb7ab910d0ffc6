"""Comparing the types that the packs give with those that values really have."""

import ast
import enum
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from codemend.catalog.shelf import Shelf
from codemend.errors import CodemendError
from codemend.semantic.libraries import Libraries
from codemend.semantic.project import Project
from codemend.semantic.resolver import Resolver
from codemend.semantic.sites import sites_on
from codemend.semantic.usage import Guesser
from codemend.semantic.values import Evidence, Instance, Method, Symbol, Type
from codemend.source.text import Source
from codemend_lab.packs import type_probe

Observations = Sequence[tuple[str, Mapping[str, Sequence[Sequence[str]]]]]
"""Each program, with the ancestry of every class that was seen at each position."""

_KINDS = {ast.Call, ast.Attribute, ast.Subscript, ast.BinOp, ast.Compare}


class Verdict(enum.StrEnum):
    CERTAIN = "right, and certain"
    PROBABLE = "right, as a guess"
    MISSING = "no type, or a guess that missed"
    WRONG = "certain, and wrong"


@dataclass(frozen=True)
class Comparison:
    """One expression whose value is, or was said to be, an object of the watched classes."""

    verdict: Verdict
    cause: str | None
    """The entry that gave the type, if the receiver was known."""
    code: str
    said: tuple[str, ...]
    seen: str


class _NoFiles:
    def read(self, path: Path) -> None:
        return None

    def locate(self, module: str, importer: Path) -> None:
        return None

    def mentioning(self, word: str) -> list[Path]:
        return []


def observe(python: Path, package: str, scripts: Sequence[Path]) -> Observations:
    """Run the scripts, or else the package's own examples, in a throwaway folder."""
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result.json")
        command: list[str | Path] = [
            python.absolute(),
            "-I",
            type_probe.__file__,
            result,
            package,
            *map(Path.resolve, scripts),
        ]
        settings = {**os.environ, "MPLBACKEND": "agg", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        try:
            run = subprocess.run(command, cwd=folder, env=settings, stdin=subprocess.DEVNULL, capture_output=True)
        except OSError as error:
            raise CodemendError(f"{python}: {error.strerror}") from None
        if run.returncode:
            raise CodemendError(f"{python} failed: {run.stderr.decode(errors='replace').strip()[-200:]}")
        observations: Observations = json.loads(result.read_text())
        return observations


def compare(shelf: Shelf, library: str, observations: Observations) -> Iterator[Comparison]:
    """Judge each expression that was seen to be, or is said to be, an instance of one of the library's classes."""
    libraries = Libraries(shelf, {})
    entries = shelf.pack(library).api.entries
    watched = {_last(path) for path, entry in entries.items() if entry.kind == "class" and "._" not in path}
    watched -= {"bool", "str", "int", "float", "object"}
    owners = {path.rpartition(".")[0] for path in entries if not _last(path).startswith("_")}
    # A class with no public member of its own is another name for its bases, or a stand-in for one.
    meanings = {path: (path, *entry.bases[:3]) for path, entry in entries.items() if path not in owners}
    for text, seen in observations:
        if not seen:
            continue
        project = Project(_NoFiles())
        module = project.open(Source(Path("example.py"), text), whole=True)
        # Without common classes to guess from, every answer comes from the tables.
        resolver = Resolver(libraries, project, module, Guesser(libraries, ()))
        for node, place, _ in sites_on(module, list(range(1, text.count("\n") + 2)), _KINDS):
            assert isinstance(node, ast.expr)
            type_ = resolver.value_of(node, place)
            said = [option.cls for option in type_.options if isinstance(option, Instance)]
            meant = [name for cls in said for name in meanings.get(cls, (cls,))]
            for ancestry in seen.get(type_probe.position(node), ()) if len(said) == len(type_.options) else ():
                if ancestry[0] in watched or any(shelf.owner(cls) == library for cls in said):
                    receiver = getattr(node, "func", None) or getattr(node, "value", None) or vars(node)["left"]
                    cause = _cause(node, resolver.type_of(receiver, place))
                    yield Comparison(
                        _verdict(type_, meant, ancestry), cause, ast.unparse(node), tuple(said), ancestry[0]
                    )


def _last(path: str) -> str:
    return path.rpartition(".")[2]


def _verdict(type_: Type, said: Sequence[str], ancestry: Sequence[str]) -> Verdict:
    names = {_last(cls).lower().strip("_") for cls in said} | ({"nonetype"} if "None" in said else set())
    right = not names.isdisjoint(name.lower().strip("_") for name in ancestry)
    if type_.evidence is Evidence.CODE and said:
        return Verdict.CERTAIN if right else Verdict.WRONG
    return Verdict.PROBABLE if right else Verdict.MISSING


def _cause(node: ast.expr, receiver: Type) -> str | None:
    suffix = "" if isinstance(node, ast.Call) else f".{getattr(node, 'attr', type(node).__name__)}"
    match receiver.options[:1]:
        case [Symbol(path) | Instance(path)]:
            return path + suffix
        case [Method(_, owner, name)]:
            return f"{owner}.{name}"
    return None
