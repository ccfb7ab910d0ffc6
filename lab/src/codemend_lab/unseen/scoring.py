"""Learning a library, checking its tests, and comparing the findings with the warnings."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from codemend.errors import CodemendError
from codemend_lab.unseen.subjects import Subject
from codemend_lab.unseen.truth import Warned

_CODEMEND = (sys.executable, "-m", "codemend")


@dataclass(frozen=True)
class Learning:
    """One run of `learn`."""

    has_notes: bool
    seconds: float
    """Of processor time, which leaves out the wait for downloads."""
    megabytes: float


@dataclass(frozen=True, order=True)
class Found:
    path: str
    line: int
    symbol: str


@dataclass(frozen=True)
class Score:
    found: tuple[Warned, ...]
    missed: tuple[Warned, ...]
    behaviour: tuple[Warned, ...]
    confirmed: tuple[Found, ...]
    """Findings on a line that warns."""
    read_right: tuple[Found, ...]
    wrong: tuple[Found, ...]
    """All other findings, whether or not they have been read."""


def learn(subject: Subject, folder: Path) -> Learning:
    """Learn the library by name into the project at `folder`, from the index alone."""
    command = [*_CODEMEND, "learn", f"{subject.library}=={subject.version}", "--no-follow-links", "--no-cache"]
    (folder / ".codemend" / "rules" / f"{subject.library}.json").unlink(missing_ok=True)
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise CodemendError(f"{subject.library}: learn failed: {' '.join(output.split())[-400:]}")
    megabytes = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    return Learning("Release notes:" in output, usage.ru_utime + usage.ru_stime, megabytes)


def check(subject: Subject, folder: Path) -> list[Found]:
    """Return the findings about the library in those of its test files that were run."""
    target = f"--target={subject.library}=={subject.version}"
    command = [*_CODEMEND, "check", target, f"--select={subject.library}", "--no-cache", "--output-format=json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if not done.stdout:
        raise CodemendError(f"{subject.library}: check failed: {' '.join(done.stderr.split())[-400:]}")
    findings = [Found(Path(row["path"]).as_posix(), row["line"], row["symbol"]) for row in json.loads(done.stdout)]
    ignored = [word.removeprefix("--ignore=") for word in subject.pytest if word.startswith("--ignore=")]
    return sorted(finding for finding in findings if not any(map(Path(finding.path).is_relative_to, ignored)))


def score(truth: Sequence[Warned], findings: Sequence[Found], right: Sequence[str]) -> Score:
    """Compare by line. A warning is found if a finding lies on one of its expression's lines."""

    def meets(warned: Warned, finding: Found) -> bool:
        return warned.path == finding.path and warned.first <= finding.line <= warned.last

    confirmed = {finding for finding in findings if any(meets(warned, finding) for warned in truth)}
    others = [finding for finding in findings if finding not in confirmed]
    named = [warned for warned in truth if not warned.is_behaviour]
    found = [warned for warned in named if any(meets(warned, finding) for finding in confirmed)]
    read_right = [finding for finding in others if {finding.symbol, f"{finding.path}:{finding.line}"} & set(right)]
    return Score(
        found=tuple(found),
        missed=tuple(warned for warned in named if warned not in found),
        behaviour=tuple(warned for warned in truth if warned.is_behaviour),
        confirmed=tuple(sorted(confirmed)),
        read_right=tuple(read_right),
        wrong=tuple(finding for finding in others if finding not in read_right),
    )
