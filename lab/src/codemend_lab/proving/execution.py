"""Building throwaway environments, and running programs in them."""

import contextlib
import hashlib
import importlib.metadata
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from codemend.errors import CodemendError
from codemend_lab.proving.plan import Environment, Program

_RUNNER = Path(__file__).with_name("runner.py")
_REPEATABLE = {"PYTHONHASHSEED": "0", "MPLBACKEND": "Agg", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Outcome:
    """What one call did. The texts are abbreviated, and end in a hash of the whole."""

    result: str
    """The value, or the error's message."""
    error: str | None
    arguments: str
    """The arguments afterwards, and whether the result is one of them."""
    effects: str
    """What was printed, and the state of the random generators."""
    warnings: tuple[str, ...]
    """Of deprecation only."""


Outcomes = tuple[Outcome | None, ...]
"""One for each input of a program; None where the release cannot build that input."""

_CRASH = Outcome("the interpreter crashed or timed out", "Crash", "", "", ())


@dataclass(frozen=True)
class Executor:
    """Runs programs, and remembers their outcomes in `cache`."""

    cache: Path
    reuse: Sequence[Path] = ()
    """Existing environments, each of which is used where it has the Python and all the pins that are asked for."""

    def run(self, environment: Environment, setup: str, programs: Iterable[Program]) -> dict[Program, Outcomes]:
        context = _digest(_RUNNER.read_text("utf-8"), environment, setup)
        keys = {program: _digest(context, program) for program in programs}
        self.cache.mkdir(parents=True, exist_ok=True)
        with contextlib.closing(sqlite3.connect(self.cache / "outcomes.sqlite", timeout=60)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS runs (key TEXT PRIMARY KEY, line TEXT)")
            query = "SELECT line FROM runs WHERE key = ?"
            lines = {p: row[0] for p, key in keys.items() if (row := database.execute(query, [key]).fetchone())}
            if missing := [program for program in keys if program not in lines]:
                fresh = dict(zip(missing, self._launch(environment, setup, missing), strict=True))
                with database:
                    rows = [(keys[program], line) for program, line in fresh.items() if line != "null"]
                    database.executemany("REPLACE INTO runs VALUES (?, ?)", rows)
                lines |= fresh
        return {program: _outcomes(line, len(program.inputs)) for program, line in lines.items()}

    def _launch(self, environment: Environment, setup: str, programs: list[Program]) -> list[str]:
        job = json.dumps({"setup": setup, "programs": [(program.code, program.inputs) for program in programs]})
        # Given as text, since running the file would let its neighbours shadow the modules that programs import.
        command = [str(self.interpreter(environment)), "-c", _RUNNER.read_text("utf-8")]
        return _call(command, f"the setup failed on {environment.version}", _REPEATABLE, job).splitlines()

    def interpreter(self, environment: Environment) -> Path:
        """Return the environment's Python, building it if need be."""
        own = self.cache.absolute() / f"environment-{_digest(environment.python, environment.packages)}"
        for root in [*self.reuse, own]:
            if _fits(root, environment):
                return root.absolute() / "bin" / "python"
        uv, failure = [sys.executable, "-m", "uv"], f"cannot build the environment for {environment.version}"
        # pyenv's shims hide every Python but the selected one.
        selected = {"PYENV_VERSION": environment.python}
        _call([*uv, "venv", "--allow-existing", "--python", environment.python, str(own)], failure, selected)
        if environment.packages:
            _call([*uv, "pip", "install", "--python", str(own), *environment.packages], failure, {})
        return own / "bin" / "python"


def _fits(root: Path, environment: Environment) -> bool:
    folder = root / "lib" / f"python{environment.python}" / "site-packages"
    installed = {(canonicalize_name(d.name), d.version) for d in importlib.metadata.distributions(path=[str(folder)])}
    wanted = {(canonicalize_name(name), pin) for name, _, pin in (p.partition("==") for p in environment.packages)}
    return folder.is_dir() and wanted <= installed


def _call(command: list[str], failure: str, variables: dict[str, str], text: str = "") -> str:
    with tempfile.TemporaryDirectory() as empty:
        done = subprocess.run(
            command, input=text, capture_output=True, text=True, cwd=empty, env=os.environ | variables
        )
    if done.returncode:
        raise CodemendError(f"{failure}: {' '.join(done.stderr.split())[-400:]}")
    return done.stdout


def _outcomes(line: str, count: int) -> Outcomes:
    rows = json.loads(line)
    if rows is None:
        return (_CRASH,) * count
    return tuple(row and Outcome(**row | {"warnings": tuple(row["warnings"])}) for row in rows)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
