"""Time codemend beside its peers on pinned trees of real code."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from codemend.errors import CodemendError
from codemend.learn.fetch.archives import read_files
from codemend.learn.fetch.index import Index, default_cache

_TREES = Path(__file__).parents[3] / "data" / "trees.toml"


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float
    """Of the largest process."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("trees", nargs="*", help="scientific, web (default: both)")
    parser.add_argument("--work", type=Path, default=default_cache() / "speed", help="where the trees are unpacked")
    parser.add_argument("--runs", type=int, default=3, help="the median of this many is shown")
    parser.add_argument("--python", default=sys.executable, help="the environment that codemend and ty are given")


def run(args: argparse.Namespace) -> int:
    for name, tree in tomllib.loads(_TREES.read_text("utf-8")).items():
        if args.trees and name not in args.trees:
            continue
        root = _unpack(tree["sources"], args.work / name)
        lines = sum(path.read_bytes().count(b"\n") for path in root.rglob("*.py"))
        print(f"\n{name}, {lines:,} lines\n\n| Command | Seconds | Processor seconds | MB |\n|---|---|---|---|")
        commands = _commands(tree["one_file"], os.path.abspath(args.python))
        # Taking turns spreads the machine's moods over all commands. The first turn warms the caches.
        turns = [[_measure(command, root) for command in commands.values()] for _ in range(args.runs + 1)]
        for label, costs in zip(commands, zip(*turns[1:], strict=True), strict=True):
            seconds, processor, megabytes = map(statistics.median, zip(*costs, strict=True))
            print(f"| `{label}` | {seconds:.3g} | {processor:.3g} | {megabytes:.0f} |", flush=True)
    return 0


def _unpack(sources: Sequence[Sequence[str]], root: Path) -> Path:
    marker = root / "pyproject.toml"
    if not marker.exists():
        for project, archive, sha256 in sources:
            files = read_files(Index().pinned(project, archive, sha256), keep=lambda path: path.endswith(".py"))
            for path in (path for path in files if path.endswith(".py")):
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).write_bytes(files[path])
        marker.touch()
    return root


def _commands(one_file: str, python: str) -> dict[str, list[str]]:
    def program(name: str) -> str:
        found = shutil.which(name, path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]))
        if found is None:
            raise CodemendError(f"{name} is not installed; `make bench` installs the peers")
        return found

    check = [program("codemend"), "check", "--python", python, "--output-format=concise"]
    return {
        "codemend check --no-cache": [*check, "--no-cache"],
        "codemend check": check,
        "codemend fix --diff --no-cache": [program("codemend"), "fix", "--python", python, "--diff", "--no-cache"],
        "ty check": [program("ty"), "check", "--python", python, "--output-format=concise"],
        "ruff check --no-cache": [program("ruff"), "check", "--no-cache", "--output-format=concise"],
        "codemend check --no-cache FILE": [*check, "--no-cache", one_file],
        "python -c pass": [sys.executable, "-c", "pass"],
    }


def _measure(command: list[str], root: Path) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise CodemendError(f"`{' '.join(command)}` failed in {root}")
    megabytes = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)
