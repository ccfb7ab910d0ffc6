"""Run a project's tests, recording which pass and the project's lines on which a library warns of a deprecation.

This is a script for the project's own environment, which has no codemend:
`python -c SOURCE MODULES OUTPUT PYTEST-ARGUMENT...`, from the project's root.
"""

import importlib
import json
import os
import sys
import warnings
from types import FrameType
from typing import Any


class Watcher:
    """A pytest plugin."""

    def __init__(self, modules: list[str]) -> None:
        self.root, self.modules = os.getcwd() + os.sep, modules
        self.raised: set[tuple[str, int, str]] = set()
        self.passed: list[str] = []

    def pytest_collectstart(self) -> None:
        warnings.simplefilter("always")
        warnings.showwarning = self.note

    def pytest_runtest_setup(self) -> None:
        self.pytest_collectstart()
        # Tests on random data would otherwise pass in one run and fail in the next.
        for module in filter(None, map(sys.modules.get, ("random", "numpy.random"))):
            module.seed(0)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" and report.passed:
            self.passed.append(report.nodeid)

    def note(self, message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        if not (issubclass(category, FutureWarning) or "deprecat" in f"{category.__mro__} {message}".lower()):
            return
        frame: FrameType | None = sys._getframe(1)
        packages = set()
        while frame and not frame.f_code.co_filename.startswith(self.root):
            packages.add(str(frame.f_globals.get("__name__")).partition(".")[0])
            frame = frame.f_back
        packages -= sys.stdlib_module_names
        # With two packages on the stack, the deprecated use is one's use of the other, and not the project's.
        if frame and len(packages) <= 1 and packages.issubset(self.modules):
            self.raised.add((frame.f_code.co_filename.removeprefix(self.root), frame.f_lineno, str(message)[:300]))


if __name__ == "__main__":
    watcher = Watcher(sys.argv[1].split(","))
    options = ["-q", "--tb=line", "-p", "no:warnings", "-p", "no:cacheprovider", "--continue-on-collection-errors"]
    status = importlib.import_module("pytest").main([*options, *sys.argv[3:]], plugins=[watcher])
    with open(sys.argv[2], "w", encoding="utf-8") as file:
        json.dump({"warned": sorted(watcher.raised), "passed": watcher.passed}, file)
    # Some tests of an old release fail whatever we do.
    sys.exit(0 if status in (0, 1) else 1)
