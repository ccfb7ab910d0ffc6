"""One library's `proving.toml`: the releases to run, and the awkward values to run them on."""

import ast
import itertools
import random
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from codemend.catalog.rulefile import read_toml
from codemend.catalog.versions import ordinal
from codemend.errors import CodemendError

FILE_NAME = "proving.toml"
MAX_INPUTS = 150
"""An example whose fixtures combine in more ways runs on a fixed sample of them."""


@dataclass(frozen=True)
class Environment:
    """A Python and pinned packages."""

    version: str
    """Of the library under test."""
    python: str
    packages: tuple[str, ...]


@dataclass(frozen=True)
class Fixture:
    """A named set of values, as expressions."""

    values: tuple[str, ...]
    type: str | None
    """The annotation from which the engine learns what the values are."""


@dataclass(frozen=True)
class Program:
    """A module that defines `example`, and the arguments of each call of it."""

    code: str
    inputs: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Plan:
    """How to prove one library's rules."""

    environments: tuple[Environment, ...]
    """Oldest first."""
    imports: str
    """The head of every program."""
    setup: str
    """Run once in each environment, and not shown to the engine."""
    fixtures: Mapping[str, Fixture]
    stock: tuple[str, ...]
    """Argument lists on which a learned rename is tried."""

    def program(self, example: str) -> Program:
        """Wrap an example in a function that takes the fixtures it names and returns its last expression."""
        try:
            body = ast.parse(example).body
        except SyntaxError as error:
            raise CodemendError(f"the example {example!r} is not valid Python: {error.msg}") from None
        if isinstance(body[-1], ast.Expr):
            body[-1] = ast.Return(body[-1].value)
        names = [node for statement in body for node in ast.walk(statement) if isinstance(node, ast.Name)]
        assigned = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
        # A trailing digit draws again from the same set: `df.append(df2)`.
        used = {
            node.id: self.fixtures.get(node.id) or self.fixtures.get(node.id[:-1] * node.id[-1].isdigit())
            for node in names
            if node.id not in assigned
        }
        fixtures = {name: fixture for name, fixture in used.items() if fixture}
        parameters = ", ".join(f"{name}: {f.type}" if f.type else name for name, f in fixtures.items())
        function = ast.parse(f"def example({parameters}): ...").body[0]
        assert isinstance(function, ast.FunctionDef)
        function.body = body
        inputs = list(itertools.product(*(fixture.values for fixture in fixtures.values())))
        if len(inputs) > MAX_INPUTS:
            inputs = random.Random(0).sample(inputs, MAX_INPUTS)
        return Program(f"{self.imports.strip()}\n{ast.unparse(function)}\n", tuple(inputs))


def read_plan(folder: Path) -> Plan:
    """Read the plan in a library's folder of overrides."""
    path = folder / FILE_NAME
    document = read_toml(path)
    try:
        environments = [_environment(folder.name, **table) for table in document["environment"]]
        tables = document.get("fixture", {})
        fixtures = {name: Fixture(tuple(table["values"]), table.get("type")) for name, table in tables.items()}
    except (KeyError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise CodemendError(f"{path}: not a valid plan ({cause})") from None
    return Plan(
        environments=tuple(sorted(environments, key=lambda environment: ordinal(environment.version))),
        imports=document.get("imports", ""),
        setup=document.get("setup", ""),
        fixtures=fixtures,
        stock=tuple(document.get("stock", ())),
    )


def _environment(library: str, python: str, packages: list[str]) -> Environment:
    if loose := [package for package in packages if not re.fullmatch(r"[\w.-]+==[\w.]+", package)]:
        raise ValueError(f"pin {loose[0]} with ==")
    pins = {canonicalize_name(name): version for name, _, version in (p.partition("==") for p in packages)}
    return Environment(python if library == "python" else pins[canonicalize_name(library)], python, tuple(packages))
