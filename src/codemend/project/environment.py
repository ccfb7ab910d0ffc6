"""What is installed, read from an environment's folders."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from codemend.errors import CodemendError
from codemend.project.settings import Settings, is_version, normalise

_METADATA = re.compile(r"(.+?)(?:-(\d[^-]*)(?:-py[^-]*)?)?\.(?:dist|egg)-info")
_PROBE = "import sys; print('\\n'.join(['%d.%d.%d' % sys.version_info[:3]] + sys.path))"


@dataclass(frozen=True)
class Environment:
    python: str | None
    """The interpreter's version."""
    folders: tuple[Path, ...]
    """Where it finds distributions, in its own order."""

    @cached_property
    def metadata(self) -> dict[str, Path]:
        """The `.dist-info` or `.egg-info` of each distribution."""
        found: dict[str, Path] = {}
        for folder in self.folders:
            for name in names_in(folder):
                if name.endswith("-info") and (parts := _METADATA.fullmatch(name)):
                    found.setdefault(normalise(parts[1]), folder / name)
        return found

    def version(self, library: str) -> str | None:
        if library == "python":
            return self.python
        if (path := self.metadata.get(library)) is None:
            return None
        parts = _METADATA.fullmatch(path.name)
        version = (parts and parts[2]) or _field(path / "PKG-INFO", r"Version: *(\S+)")
        return version if version and is_version(version) else None


def find_environment(settings: Settings, roots: Sequence[Path]) -> Environment | None:
    """Return the named environment, else the active one, else the project's own."""
    if settings.python:
        return _named(settings.python, settings.may_run_python)
    conda = os.environ.get("CONDA_PREFIX")
    # Many shells activate conda's base environment whatever the project, so that one comes last.
    chosen = conda if os.environ.get("CONDA_DEFAULT_ENV") != "base" else None
    local = [root / name for root in roots for name in (".venv", "venv", "env")]
    prefixes = [Path(prefix) for prefix in [os.environ.get("VIRTUAL_ENV"), chosen, *local, conda] if prefix]
    return next((_at(prefix) for prefix in prefixes if _is_environment(prefix)), None)


def running_environment() -> Environment:
    folders = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    return Environment(".".join(map(str, sys.version_info[:3])), tuple(folders))


def names_in(folder: Path) -> list[str]:
    """Return a folder's entries in order; none if it cannot be listed."""
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def installed_files(metadata: Path) -> list[str]:
    """Return the paths that a distribution's `.dist-info` lists, relative to the folder that holds it."""
    return [line.rsplit(",", 2)[0].strip('"') for line in _read(metadata / "RECORD").splitlines()]


def _is_environment(prefix: Path) -> bool:
    return os.path.isfile(prefix / "pyvenv.cfg") or os.path.isdir(prefix / "conda-meta")


def _named(name: str, may_run: bool) -> Environment:
    path = Path(name if os.path.isabs(name) else shutil.which(name) or name)
    if not os.path.exists(path):
        raise CodemendError(f"--python: {name} does not exist; name an interpreter or an environment's folder")
    # A virtual environment's interpreter is a link to its base, so the link's own place comes first.
    for prefix in [path] if path.is_dir() else [path.parent, path.parent.parent]:
        if _is_environment(prefix):
            return _at(prefix)
    if may_run and not path.is_dir():
        return _ask(path)
    real = path.resolve()
    environment = _at(real) if real.is_dir() else _at(_prefix(real.parent), _number(real.name))
    if not environment.folders:
        raise CodemendError(f"--python: no installed packages found for {name}; name an environment's folder")
    return environment


def _at(prefix: Path, version: str | None = None) -> Environment:
    config = prefix / "pyvenv.cfg"
    conda = (_number(name) for name in names_in(prefix / "conda-meta") if re.match(r"python-\d", name))
    version = _field(config, r"version(?:_info)? *= *(\d+\.\d+(?:\.\d+)?)") or next(conda, version)
    folders = list(_package_folders(prefix, version))
    version = version or next(filter(None, (_number(folder.parent.name) for folder in folders)), None)
    if _field(config, r"(?i:include-system-site-packages *= *(true))") and (home := _field(config, r"home *= *(.+)")):
        folders += _package_folders(_prefix(Path(home)), version)
    return Environment(version, tuple(folders))


def _prefix(programs: Path) -> Path:
    return programs.parent if programs.name in ("bin", "Scripts") else programs


def _package_folders(prefix: Path, version: str | None) -> Iterator[Path]:
    minor = ".".join(version.split(".")[:2]) if version else None
    for library in (prefix / "local/lib", prefix / "lib", prefix / "lib64"):
        for name in names_in(library):
            if name.startswith(("python", "pypy")) and (minor is None or _number(name) in (minor, None)):
                yield from _existing([library / name / "site-packages", library / name / "dist-packages"])
    yield from _existing([prefix / "Lib/site-packages"])


def _existing(folders: Iterable[Path]) -> Iterator[Path]:
    return filter(os.path.isdir, folders)


def _ask(interpreter: Path) -> Environment:
    """Run an interpreter that the user named: it may be a wrapper, which no folder gives away."""
    import subprocess

    try:
        command = [str(interpreter), "-E", "-c", _PROBE]
        lines = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=30).stdout.splitlines()
    except (OSError, subprocess.TimeoutExpired):
        lines = []
    if not lines or not is_version(os.fsdecode(lines[0])):
        raise CodemendError(f"--python: {interpreter} is not a working Python interpreter")
    return Environment(os.fsdecode(lines[0]), tuple(Path(os.fsdecode(line)) for line in lines[1:] if line))


def _number(name: str) -> str | None:
    found = re.search(r"\d+\.\d+(\.\d+)?", name)
    return found[0] if found else None


def _field(path: Path, pattern: str) -> str | None:
    found = re.search(f"^{pattern}", _read(path), re.MULTILINE)
    return found[1].strip() if found else None


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig", "replace")
    except OSError:
        return ""
