"""Measure `learn` on libraries that have no pack, against the warnings that their own tests raise."""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from codemend.learn.fetch.index import Index, default_cache
from codemend_lab.proving.execution import Executor
from codemend_lab.proving.plan import Environment
from codemend_lab.unseen.scoring import Score, check, learn, score
from codemend_lab.unseen.subjects import read_subjects
from codemend_lab.unseen.truth import record, unpack_tests

_PYTHON = "3.11"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", help="libraries, or the groups `tuned` and `fresh` (default: all)")
    parser.add_argument("--work", type=Path, default=default_cache() / "unseen", help="for environments and tests")
    parser.add_argument("--verbose", action="store_true", help="list each miss and each unconfirmed finding")


def run(args: argparse.Namespace) -> int:
    subjects = [s for s in read_subjects() if not args.names or {s.library, s.group} & set(args.names)]
    index, executor = Index(), Executor(args.work)
    groups: dict[str, list[Score]] = {}
    for subject in subjects:
        folder = args.work / subject.library / "project"
        folder.mkdir(parents=True, exist_ok=True)
        unpack_tests(subject, index.pinned(subject.library, subject.sdist, subject.sha256), folder)
        pin = f"{subject.library}=={subject.version}"
        python = executor.interpreter(Environment(subject.version, _PYTHON, (pin, *subject.packages)))
        truth = record(subject, python, folder)
        learning = learn(subject, folder)
        result = score(truth, check(subject, folder), subject.right)
        groups.setdefault(subject.group, []).append(result)
        cost = f"learn {learning.seconds:.0f} s, {learning.megabytes:.0f} MB"
        print(f"{pin}: {_summary([result])}; {'notes found' if learning.has_notes else 'no notes'}; {cost}", flush=True)
        if args.verbose:
            _list_errors(result, folder)
    for group, results in groups.items():
        recalls = [len(r.found) / (len(r.found) + len(r.missed)) for r in results if r.found or r.missed]
        print(f"{group}: {_summary(results)}; mean recall of a library {_share(sum(recalls), len(recalls))}")
    return 0


def _summary(results: Sequence[Score]) -> str:
    found, missed, behaviour, confirmed, right, wrong = (
        sum(len(getattr(result, field)) for result in results)
        for field in ("found", "missed", "behaviour", "confirmed", "read_right", "wrong")
    )
    findings = confirmed + right + wrong
    return (
        f"found {found} of {found + missed} lines ({_share(found, found + missed)}), {behaviour} of behaviour apart; "
        f"{findings} findings, {confirmed} warned and {right} read as right ({_share(confirmed + right, findings)})"
    )


def _share(part: float, whole: float) -> str:
    return f"{part / whole:.1%}" if whole else "none"


def _list_errors(result: Score, folder: Path) -> None:
    def code(path: str, line: int) -> str:
        return f"{path}:{line}: {(folder / path).read_text('utf-8').splitlines()[line - 1].strip()}"

    kinds = defaultdict(list)
    for warned in result.missed:
        kinds["missed", " ".join(warned.messages[0].split())[:110]].append(code(warned.path, warned.first))
    for finding in result.wrong:
        kinds["unconfirmed", finding.symbol].append(code(finding.path, finding.line))
    for (verdict, about), lines in kinds.items():
        print(f"  {len(lines)} {verdict}: {about}", *lines, sep="\n    ")
