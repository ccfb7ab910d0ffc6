"""What a project declares and locks. Its files are read, never run."""

import ast
import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codemend.errors import CodemendError
from codemend.project.environment import names_in
from codemend.project.settings import is_version, normalise

# One reading serves pip, Poetry (`^1.2`) and conda (`=1.2`), of which `packaging` knows only the first.
_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*+)\s*(?:\[[^\]]*\])?\s*(?=$|--|[=<>~!^(;@*\d\\])([^;@]*)")
_CLAUSE = re.compile(r"(===?|~=|!=|<=?|>=?|[=^~]|)\s*v?(\d[\w.!+*]*)")
_INCLUDE = re.compile(r"\s*(?:-[rc]\s*|--(?:requirement|constraint)[\s=]+)(.+)")
_REQUIREMENTS_FILE = re.compile(r"(.*[-_.])?(requirements|constraints).*\.(txt|in)", re.IGNORECASE)
_LOCK_FILE = re.compile(r"(uv|poetry|pdm)\.lock|pylock(\..+)?\.toml")
_LOCKED_PACKAGE = re.compile(r'^\[\[packages?\]\]\s+name = "([^"]+)"\s+version = "([^"]+)"', re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Requirement:
    """What one line of one file says about a library."""

    library: str
    file: Path
    pinned: str | None = None
    lower: str | None = None
    upper: str | None = None
    """A version at or above all that are allowed."""
    locked: bool = False
    """Whether a tool chose it. Such a library may be an indirect dependency."""
    local: bool = False
    """Whether it comes from a path or a URL, so that an index may hold something else under its name."""


def read_pyproject(root: Path) -> dict[str, Any]:
    """Return the content of a folder's pyproject.toml; nothing if it has none."""
    path = root / "pyproject.toml"
    return _toml(path, _read(path)) if os.path.isfile(path) else {}


def read_requirements(root: Path, pyproject: Mapping[str, Any]) -> list[Requirement]:
    """Return all that the files in one folder say, lock files first."""
    locked: list[Requirement] = []
    lines = [(root / "pyproject.toml", line) for line in _pyproject_lines(pyproject)]
    seen: set[str] = set()
    listed = [f"requirements/{name}" for name in names_in(root / "requirements") if name.endswith((".txt", ".in"))]
    for name in [*names_in(root), *listed]:
        if name in listed or _REQUIREMENTS_FILE.fullmatch(name):
            lines += _pip_lines(root / name, seen)
        elif name in _READERS and os.path.isfile(root / name):
            lines += [(root / name, line) for line in _READERS[name](root / name)]
        elif (_LOCK_FILE.fullmatch(name) or name in ("Pipfile.lock", ".python-version")) and (root / name).is_file():
            pins = [(library, version) for library, version in _locked(root / name) if is_version(version)]
            locked += [Requirement(normalise(library), root / name, version, locked=True) for library, version in pins]
    return locked + [requirement for file, line in lines for requirement in _requirements(line, file)]


def _requirements(line: str, file: Path) -> Iterator[Requirement]:
    if not (found := _REQUIREMENT.match(line)):
        return
    if line[found.end() :].startswith("@"):
        yield Requirement(normalise(found[1]), file, local=True)
    for alternative in found[2].partition(" --")[0].split("|"):
        bounds: dict[str, str] = {}
        # conda writes a build after the version: `numpy=1.21.2=py39_0`.
        for operator, text in _CLAUSE.findall(re.sub(r"(?<=[\w*])=[^=]*$", "", alternative)):
            if operator != "!=" and is_version(version := text.rstrip(".*")):
                if operator.startswith("<"):
                    bounds["upper"] = version
                    continue
                bounds["lower"] = version
                if operator in ("", "=", "==", "===") or (operator in ("~=", "~") and version.count(".") >= 2):
                    bounds["pinned"] = version
        yield Requirement(normalise(found[1]), file, bounds.get("pinned"), bounds.get("lower"), bounds.get("upper"))


def _pip_lines(path: Path, seen: set[str]) -> Iterator[tuple[Path, str]]:
    if (real := os.path.realpath(path)) in seen or not os.path.isfile(real):
        return
    seen.add(real)
    for line in re.sub(r"\\\r?\n", " ", re.sub(r"(?m)(^|[ \t])#[^\r\n]*", "", _read(path))).splitlines():
        if included := _INCLUDE.match(line):
            yield from _pip_lines(path.parent / included[1].strip(" \t\"'"), seen)
        else:
            yield path, line


def _pyproject_lines(document: Mapping[str, Any]) -> Iterator[str]:
    project, tool = _table(document, "project"), _table(document, "tool")
    yield from (f"python {bound}" for bound in _strings(project.get("requires-python")))
    for group in (project.get("dependencies"), project.get("optional-dependencies"), document.get("dependency-groups")):
        for lines in group.values() if isinstance(group, dict) else [group]:
            yield from _strings(lines)
    yield from _strings(_table(tool, "uv").get("dev-dependencies"))
    yield from (f"{name} @" for name in _table(_table(tool, "uv"), "sources"))
    poetry = _table(tool, "poetry")
    groups = [_table(_table(poetry, "group"), name) for name in _table(poetry, "group")]
    for table in [*(_table(group, "dependencies") for group in [poetry, *groups]), _table(poetry, "dev-dependencies")]:
        yield from _keyed_lines(table)


def _keyed_lines(table: Mapping[str, Any]) -> Iterator[str]:
    for name, value in table.items():
        for choice in value if isinstance(value, list) else [value]:
            fields = choice if isinstance(choice, dict) else {"version": choice}
            yield f"{name} {fields.get('version', '')}" + " @" * bool(fields.keys() & {"path", "git", "url", "file"})


def _pipfile_lines(path: Path) -> Iterator[str]:
    document = _toml(path, _read(path))
    yield from _keyed_lines(_table(document, "dev-packages") | _table(document, "packages"))
    yield from (f"python=={version}" for version in _strings(_table(document, "requires").get("python_version")))


def _setup_cfg_lines(path: Path) -> Iterator[str]:
    text = _read(path)
    if "_require" not in text:
        return
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=["#"])
    try:
        parser.read_string("\n".join(text.splitlines()))
    except configparser.Error as error:
        raise CodemendError(f"{path}: not valid: {' '.join(error.message.split())}") from None
    if python := parser.get("options", "python_requires", fallback=None):
        yield f"python {python}"
    extras = parser["options.extras_require"].values() if parser.has_section("options.extras_require") else ()
    for value in [parser.get("options", "install_requires", fallback=""), *extras]:
        yield from value.splitlines() if "\n" in value else value.split(";")


def _setup_py_lines(path: Path) -> Iterator[str]:
    """Yield the literal requirements of a `setup` call, through one variable at most."""
    from codemend.source.syntax import SourceError, parse
    from codemend.source.text import Source

    try:
        nodes = list(ast.walk(parse(Source(path, _read(path)))))
    except SourceError:
        return
    assigned = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}

    def literals(node: ast.expr, follow: bool = True) -> list[str]:
        match node:
            case ast.Constant(str(text)):
                return text.splitlines()
            case ast.List(parts) | ast.Tuple(parts) | ast.Dict(values=parts):
                return [text for part in parts for text in literals(part, follow)]
            case ast.Name(name) if follow and name in assigned:
                return literals(assigned[name], False)
        return []

    for keyword in (node for node in nodes if isinstance(node, ast.keyword)):
        if keyword.arg in ("install_requires", "extras_require"):
            yield from literals(keyword.value)
        elif keyword.arg == "python_requires":
            yield from (f"python {bound}" for bound in literals(keyword.value))


def _conda_lines(path: Path) -> Iterator[str]:
    section = re.search(r"(?ms)^dependencies:(.*?)(?=^\w|\Z)", _read(path))
    yield from re.findall(r"""(?m)^[ \t]*- +["']?(?:[\w-]+::)?([^#"'\r\n]+)""", section[1] if section else "")


_READERS = {
    "setup.cfg": _setup_cfg_lines,
    "setup.py": _setup_py_lines,
    "Pipfile": _pipfile_lines,
    "environment.yml": _conda_lines,
    "environment.yaml": _conda_lines,
}


def _locked(path: Path) -> list[tuple[str, str]]:
    text = _read(path)
    if path.name == ".python-version":
        return [("python", version) for version in re.findall(r"(?m)^\s*(?:cpython[-@])?(\d+\.\d+(?:\.\d+)?)", text)]
    if path.name == "Pipfile.lock":
        try:
            document = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise CodemendError(f"{path}: not valid JSON: {error}") from None
        packages = _table(document, "develop") | _table(document, "default")
        return [(name, str(_table(packages, name).get("version")).lstrip("=")) for name in packages]
    # Parsing a large lock file takes longer than a whole run, and the tools that write one agree on its layout.
    pins = _LOCKED_PACKAGE.findall(text)
    if pins and len(pins) == len(re.findall(r"(?m)^version *= *[\"']", text)):
        return pins
    document = _toml(path, text)
    tables = document.get("package") or document.get("packages")
    tables = [table for table in tables if isinstance(table, dict)] if isinstance(tables, list) else []
    return [(str(table.get("name")), str(table.get("version"))) for table in tables]


def _table(parent: object, key: str) -> dict[str, Any]:
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def _toml(path: Path, text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CodemendError(f"{path}: not valid TOML: {error}") from None


def _read(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise CodemendError(f"{path}: {error.strerror}") from None
    # `pip freeze > requirements.txt` writes UTF-16 in PowerShell. Names and versions are ASCII, whatever else is not.
    return data.decode(json.detect_encoding(data), "replace")
