"""The lines of a library's own tests on which it raises a deprecation warning."""

import hashlib
import json
import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from codemend.errors import CodemendError
from codemend.learn.fetch.archives import read_files
from codemend_lab.unseen.subjects import Subject

_RECORDER = Path(__file__).with_name("recorder.py")
_SECONDS = 900


@dataclass(frozen=True)
class Warned:
    """One line of the tests, with the lines that its expression runs on to."""

    path: str
    first: int
    last: int
    messages: tuple[str, ...]
    is_behaviour: bool
    """Whether all of its warnings are about behaviour."""


def unpack_tests(subject: Subject, sdist: Path, folder: Path) -> None:
    """Copy out the tests alone, so that they import the installed library as a user's code would."""

    def is_wanted(path: str) -> bool:
        return any(path == wanted or path.startswith(f"{wanted}/") for wanted in subject.tests)

    for path, data in read_files(sdist, keep=is_wanted).items():
        if is_wanted(path):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)
    (folder / "pyproject.toml").write_text("[tool.pytest.ini_options]\n")


def record(subject: Subject, python: Path, folder: Path) -> list[Warned]:
    """Run the tests in `folder`, unless the same run is on record beside it."""
    script = _RECORDER.read_text("utf-8")
    key = hashlib.sha256(repr((script, subject.sha256, subject.tests, subject.packages, subject.pytest)).encode())
    output = folder.absolute().with_name(f"warnings-{key.hexdigest()[:16]}.json")
    if not output.exists():
        command = [str(python), "-c", script, subject.module, str(output), *subject.pytest]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=_SECONDS)
        output.with_suffix(".log").write_text(done.stdout + done.stderr, "utf-8")
        if done.returncode:
            output.unlink(missing_ok=True)
            raise CodemendError(f"{subject.library}: its tests did not run; see {output.with_suffix('.log')}")
    lines = defaultdict(list)
    for path, first, last, message in json.loads(output.read_text("utf-8")):
        lines[path, first].append((last, message))
    warned = []
    for (path, first), raised in lines.items():
        messages = tuple(sorted({message for _, message in raised}))
        is_behaviour = all(any(re.search(p, message) for p in subject.behaviour) for message in messages)
        warned.append(Warned(path, first, max(last for last, _ in raised), messages, is_behaviour))
    return warned
