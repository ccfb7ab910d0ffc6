"""The pinned libraries of the measure, and the labels that go with each."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DATA = Path(__file__).parents[3] / "data" / "unseen.toml"


@dataclass(frozen=True)
class Subject:
    library: str
    version: str
    module: str
    group: str
    """`tuned` if its misses were used to improve the learner, else `fresh`."""
    sdist: str
    sha256: str
    tests: tuple[str, ...]
    """The files and folders of the sdist that are copied out, and checked."""
    packages: tuple[str, ...]
    """Pins of what the tests need."""
    pytest: tuple[str, ...] = ()
    """Arguments, such as those that leave out tests that use a network."""
    behaviour: tuple[str, ...] = ()
    """Regular expressions for warnings that depend on data or state, and name no API that the line uses."""
    right: tuple[str, ...] = ()
    """The symbols, or `PATH:LINE`, of findings on lines that raised no warning, which were read and found right."""


def read_subjects(path: Path = DATA) -> list[Subject]:
    def frozen(value: Any) -> Any:
        return tuple(value) if isinstance(value, list) else value

    tables = tomllib.loads(path.read_text("utf-8"))["subject"]
    return [Subject(**{key: frozen(value) for key, value in table.items()}) for table in tables]
