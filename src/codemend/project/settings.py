"""The options of a run, from `[tool.codemend]` and the command line."""

import dataclasses
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codemend.errors import CodemendError

LATEST = "latest"

_TARGET = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*==\s*(\S+?)(?:\.\*)?\s*")
_SYMBOL = re.compile(r"(?:\([^)]*\)+|\[[^\]]*\]+|[^,])+")
_LISTS = ("target", "rules", "select", "ignore", "exclude")
_SCALARS = {"python": str, "output_format": str, "jobs": int} | dict.fromkeys(
    ("no_cache", "unsafe", "diff", "statistics", "quiet"), bool
)
KEYS = (*_LISTS, *_SCALARS)


@dataclass(frozen=True)
class Settings:
    """docs/configuration.md describes each."""

    target: tuple[tuple[str, str], ...] = ()
    """(library, version). A later one goes before an earlier one."""
    rules: tuple[Path, ...] = ()
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude: tuple[tuple[Path, str], ...] = ()
    """(folder, pattern): a line as in a .gitignore in that folder."""
    python: str | None = None
    may_run_python: bool = False
    """Whether the user named the interpreter, and not a file of the project."""
    no_cache: bool = False
    jobs: int | None = None
    unsafe: bool = False
    diff: bool = False
    output_format: str = "full"
    statistics: bool = False
    quiet: bool = False


def normalise(name: str) -> str:
    """Return a distribution's name as packs spell it. `packaging.utils` does the same, but is slow to import."""
    return re.sub(r"[-_.]+", "-", name).lower()


def load_settings(tables: Iterable[tuple[Path, Mapping[str, Any]]], options: Mapping[str, Any]) -> Settings:
    """Read the first `[tool.codemend]` among (file, content) pairs, then lay the user's options over it."""
    settings = Settings()
    for path, document in tables:
        tool = document.get("tool")
        if isinstance(tool, dict) and "codemend" in tool:
            try:
                if not isinstance(tool["codemend"], dict):
                    raise CodemendError("must be a table")
                settings = _updated(settings, tool["codemend"], path.parent)
            except CodemendError as error:
                raise CodemendError(f"{path}: [tool.codemend]: {error}") from None
            break
    given = {key: value for key, value in options.items() if value is not None}
    return dataclasses.replace(_updated(settings, given, Path.cwd()), may_run_python="python" in given)


def _updated(settings: Settings, table: Mapping[str, Any], folder: Path) -> Settings:
    values = {key.replace("-", "_"): _checked(key, value) for key, value in table.items()}
    values["target"] = (*settings.target, *map(_target, _split(values.get("target", ()))))
    values["rules"] = (*settings.rules, *(folder / os.path.expanduser(path) for path in values.get("rules", ())))
    values["select"] = _split(values.get("select", settings.select))
    values["ignore"] = (*settings.ignore, *_split(values.get("ignore", ())))
    values["exclude"] = (*settings.exclude, *(_excluded(folder, line) for line in values.get("exclude", ())))
    if python := values.get("python"):
        path = os.path.abspath(folder / os.path.expanduser(python))
        values["python"] = path if os.path.dirname(python) or os.path.exists(path) else python
    return dataclasses.replace(settings, **values)


def _checked(key: str, value: Any) -> Any:
    name = key.replace("-", "_")
    if name in _LISTS:
        items = value if isinstance(value, list | tuple) else [value]
        if not all(isinstance(item, str | Path) for item in items):
            raise CodemendError(f'"{key}" must be a list of strings')
        return [str(item) for item in items]
    if name not in _SCALARS:
        raise CodemendError(f'unknown key "{key}"; the keys are {", ".join(sorted(KEYS)).replace("_", "-")}')
    value = str(value) if isinstance(value, Path) else value
    if type(value) is not _SCALARS[name] or (type(value) is int and value < 1):
        wanted = {str: "a string", bool: "true or false", int: "a whole number from 1"}[_SCALARS[name]]
        raise CodemendError(f'"{key}" must be {wanted}')
    return value


def _excluded(folder: Path, pattern: str) -> tuple[Path, str]:
    """People also write paths, such as `./old` or an absolute one, which a .gitignore would match with nothing."""
    if pattern.startswith(("./", "../")) or (os.path.isabs(pattern) and not os.path.exists(f"{folder}{pattern}")):
        path = Path(os.path.realpath(folder / pattern))
        if pattern.startswith(".") or os.path.exists(path) or path.is_relative_to(folder):
            base = next(parent for parent in [*path.parents, path] if os.path.isdir(parent))
            return base, f"/{path.relative_to(base).as_posix()}"
    return folder, pattern


def _split(values: Iterable[str]) -> tuple[str, ...]:
    """Split at commas, but not at those within a symbol's brackets."""
    parts = (part.strip() for value in values for part in _SYMBOL.findall(value.replace('"', "'")))
    return tuple(filter(None, parts))


def _target(text: str) -> tuple[str, str]:
    found = _TARGET.fullmatch(text)
    if found and found[2].lower() == LATEST:
        return normalise(found[1]), LATEST
    if not found or not is_version(found[2]):
        raise CodemendError(f'target "{text}" is not NAME==VERSION, such as pandas==2.2 or pandas=={LATEST}')
    return normalise(found[1]), found[2]


def is_version(text: str) -> bool:
    from codemend.catalog.versions import ordinal

    try:
        ordinal(text)
    except ValueError:
        return False
    return True
