"""Which files of a wheel, sdist or folder are importable modules, and under what names."""

import re
from collections import defaultdict
from collections.abc import Iterator

from codemend.catalog.versions import ordinal
from codemend.learn.release import Release

STANDARD_LIBRARY = "python"

_FILE = re.compile(r"(?P<stem>[^.]+)(?:\.(?P<suffix>py|pyi|pyx)|(?:\.[\w-]+)?\.(?:so|pyd))")
_SOURCE_FOLDERS = ("src/", "lib/", "Lib/", "python/")
_NEVER = {"tests", "conftest", "examples", "_examples", "__main__", "__pycache__", "benchmarks"}
_VENDORED = {"_vendor", "_vendored", "vendor", "vendored", "extern", "externals", "_external", "third_party"}
_CHORES = {"test", "doc", "docs", "example", "tools", "scripts", "setup", "noxfile", "versioneer", "build", "venv"}
_NOT_STANDARD = {"test", "idlelib", "turtledemo", "pydoc_data", "__phello__", "__hello__", "typing_extensions"}


def find_modules(release: Release) -> dict[str, dict[str, str]]:
    """Return each module's files by suffix: `py`, `pyi`, `pyx`, or `so` for compiled code."""
    files = [(path, match) for path in release.files if (match := _FILE.fullmatch(path.rpartition("/")[2]))]
    paths = [path for path, _ in files]
    root = _root(release, paths)
    package = [release.library.replace("-", "_")] if f"{root}__init__.py" in release.files else []
    suites = {path.rpartition("/")[0] for path in paths if re.search(r"/test/test_[^/]*$", path)}
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for path, match in files:
        if not path.startswith(root) or path.rpartition("/")[0] in suites:
            continue
        folders = re.sub(r"^[^/]+\.data/(?:pure|plat)lib/", "", path.removeprefix(root)).split("/")[:-1]
        parts = [*package, *(folder.removesuffix("-stubs") for folder in folders), match["stem"]]
        parts = parts[:-1] if parts[-1] == "__init__" else parts
        if parts and all(map(str.isidentifier, parts)) and not _is_left_out(parts):
            found[".".join(parts)][match["suffix"] or "so"] = path
    wanted = _top_levels(release, root, found)
    absent = tuple(_absent_stubs(release))
    return {
        name: kinds
        for name, kinds in sorted(found.items())
        if name.partition(".")[0] in wanted and ("py" in kinds or not f"{name}.".startswith(absent))
    }


def _is_left_out(parts: list[str]) -> bool:
    """Whether the module with these components is a test, an example or another project's code."""
    return any(part in _NEVER or part.startswith("test_") for part in parts) or not _VENDORED.isdisjoint(parts[1:])


def _is_installed(release: Release) -> bool:
    return release.library == STANDARD_LIBRARY or any(".dist-info/" in path for path in release.files)


def _root(release: Release, paths: list[str]) -> str:
    if _is_installed(release) or "__init__.py" in release.files:
        return ""
    name = release.library.replace("-", "_")
    if any(path.lower() == f"{name}/__init__.py" for path in paths):
        return ""
    for folder in _SOURCE_FOLDERS:
        if f"{folder}__init__.py" not in release.files and any(p.startswith(folder) and ".py" in p for p in paths):
            return folder
    return ""


def _top_levels(release: Release, root: str, found: dict[str, dict[str, str]]) -> set[str]:
    names = {name.partition(".")[0] for name in found}
    if release.library == STANDARD_LIBRARY:
        return names - _NOT_STANDARD
    names -= _CHORES - {release.library}
    if root or _is_installed(release):
        return names
    # The root of a project also holds its scripts, so take what bears its name, else its packages.
    squeezed = release.library.replace("-", "")
    own = {name for name in names if name.lower().replace("_", "") == squeezed}
    packages = {name for name in names if any("/" in path for path in found.get(name, {}).values())}
    return own or packages or names


def _absent_stubs(release: Release) -> Iterator[str]:
    """Yield `module.` for each module that typeshed's `VERSIONS` file puts in other versions of Python only."""
    if release.library != STANDARD_LIBRARY:
        return
    version = release.version.release[:2]
    table = release.files.get("VERSIONS", b"").decode()
    for name, first, last in re.findall(r"^([\w.]+): *([\d.]+)-([\d.]*)", table, re.MULTILINE):
        if version < ordinal(first).release or (last and version > ordinal(last).release):
            yield f"{name}."
