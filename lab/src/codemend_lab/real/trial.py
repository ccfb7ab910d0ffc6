"""One project's tests, before and after `fix`."""

import ast
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from codemend.errors import CodemendError

DATA = Path(__file__).parents[3] / "data" / "real.toml"
LIBRARIES = ("matplotlib", "networkx", "numpy", "pandas")
_WATCHER = Path(__file__).with_name("watcher.py")
_STEADY = {"MPLBACKEND": "Agg", "PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

Statement = tuple[str, int]
"""A file, and the first line of a statement in it."""


@dataclass(frozen=True)
class Project:
    name: str
    sdist: str
    sha256: str
    pytest: Sequence[str]


@dataclass(frozen=True)
class Setting:
    python: str
    packages: Sequence[str]
    behaviour: Sequence[str]
    """Regular expressions for warnings that depend on the data, and name no API that the statement uses."""
    projects: Sequence[Project]


@dataclass(frozen=True)
class Run:
    warned: dict[Statement, set[str]]
    passed: set[str]


def read_setting() -> Setting:
    document = tomllib.loads(DATA.read_text("utf-8"))
    return Setting(projects=[Project(**table) for table in document.pop("project")], **document)


def unpack(sdist: Path, folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.unpack_archive(sdist, folder, filter="data")
    return next(folder.iterdir())


def statement(root: Path, path: str, line: int) -> Statement:
    spans = _spans((root / path).read_bytes())
    return path, max((first for first, last in spans if first <= line <= last), default=line)


@cache
def _spans(code: bytes) -> list[tuple[int, int]]:
    return [(node.lineno, node.end_lineno or 0) for node in ast.walk(ast.parse(code)) if isinstance(node, ast.stmt)]


def run_tests(project: Project, python: Path, root: Path, records: Path) -> Run:
    """Run the tests, unless a run of the same code is on record."""
    script = _WATCHER.read_text("utf-8")
    code = [path.read_bytes() for path in sorted(root.rglob("*.py"))]
    key = hashlib.sha256(repr((script, project.pytest, str(python), code)).encode()).hexdigest()[:16]
    output = records.absolute() / f"{project.name}-{key}.json"
    if not output.exists():
        command = [str(python), "-B", "-c", script, ",".join(LIBRARIES), str(output), *project.pytest]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, env=os.environ | _STEADY)
        output.with_suffix(".log").write_text(done.stdout + done.stderr, "utf-8")
        if done.returncode:
            output.unlink(missing_ok=True)
            raise CodemendError(f"{project.name}: its tests did not run; see {output.with_suffix('.log')}")
    record = json.loads(output.read_text("utf-8"))
    warned: dict[Statement, set[str]] = {}
    for path, line, message in record["warned"]:
        warned.setdefault(statement(root, path, line), set()).add(" ".join(message.split()))
    return Run(warned, set(record["passed"]))


def named(run: Run, behaviour: Sequence[str]) -> dict[Statement, str]:
    """Return a message for each statement with a warning that names an API."""
    pairs = ((place, message) for place, messages in run.warned.items() for message in sorted(messages))
    return {place: message for place, message in pairs if not any(re.search(p, message) for p in behaviour)}


def codemend(arguments: Sequence[str], setting: Setting, root: Path) -> list[dict[str, Any]]:
    """Run `check` or `fix` for the four libraries at the environment's versions, and return what is reported."""
    pins = [pin for pin in setting.packages if pin.partition("==")[0] in LIBRARIES]
    options = [*(f"--target={pin}" for pin in pins), f"--select={','.join(LIBRARIES)}", "--output-format=json"]
    command = [sys.executable, "-m", "codemend", *arguments, ".", "--no-cache", *options]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if not done.stdout.startswith("["):
        raise CodemendError(f"{root.name}: {arguments[0]} failed: {' '.join(done.stderr.split())[-400:]}")
    return [finding for finding in json.loads(done.stdout) if finding["path"].endswith(".py")]
