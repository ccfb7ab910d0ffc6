"""Measure `check` and `fix` on old projects, against the warnings and results of their own tests."""

import argparse
from pathlib import Path

from codemend.learn.fetch.index import Index, default_cache
from codemend_lab.proving.execution import Executor
from codemend_lab.proving.plan import Environment
from codemend_lab.real import trial


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", help="projects (default: all)")
    parser.add_argument("--work", type=Path, default=default_cache() / "real", help="for environments and tests")
    parser.add_argument("--fix", choices=["safe", "unsafe"], help="also fix, and run the tests again")
    parser.add_argument("--verbose", action="store_true", help="list each miss")


def run(args: argparse.Namespace) -> int:
    setting, broken = trial.read_setting(), False
    python = Executor(args.work).interpreter(Environment("real", setting.python, tuple(setting.packages)))
    for project in setting.projects:
        if args.names and project.name not in args.names:
            continue
        root = trial.unpack(Index().pinned(project.name, project.sdist, project.sha256), args.work / project.name)
        before = trial.run_tests(project, python, root, args.work)
        truth, findings = trial.named(before, setting.behaviour), trial.codemend(["check"], setting, root)
        found = {trial.statement(root, finding["path"], finding["line"]) for finding in findings}
        print(
            f"{project.sdist}: found {len(found & truth.keys())} of {len(truth)} statements that name an API, and "
            f"{len(found & before.warned.keys())} of all {len(before.warned)} that warn; {len(findings)} findings",
            flush=True,
        )
        for path, line in sorted(truth.keys() - found) if args.verbose else ():
            code = (root / path).read_text("utf-8").splitlines()[line - 1].strip()
            print(f"  missed {path}:{line}: {code}  # {truth[path, line][:130]}")
        if args.fix:
            left = trial.codemend(["fix", *["--unsafe"] * (args.fix == "unsafe")], setting, root)
            after = trial.run_tests(project, python, root, args.work)
            still = {trial.statement(root, finding["path"], finding["line"]) for finding in left}
            warning = trial.named(after, setting.behaviour).keys()
            failing = sorted(before.passed - after.passed)
            print(
                f"  after the {args.fix} fixes: {len(left)} findings left; {len(warning)} statements warn, "
                f"{len(warning - still)} of them unreported; {len(failing)} of {len(before.passed)} tests broke",
                *failing,
                sep="\n    ",
                flush=True,
            )
            broken = broken or bool(failing)
    return int(broken)
