"""pip's settings, read from where pip reads them. pip itself need not be installed."""

import configparser
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from codemend.errors import CodemendError

TIMEOUT = 15.0

_SYNONYMS = {"default-timeout": "timeout", "pypi-url": "index-url"}


@dataclass(frozen=True, repr=False)
class PipSettings:
    """Addresses may hold logins."""

    indexes: tuple[str, ...] = ()
    find_links: tuple[str, ...] = ()
    trusted_hosts: tuple[str, ...] = ()
    cert: str | None = None
    client_cert: str | None = None
    proxy: str | None = None
    timeout: float = TIMEOUT

    def trusts(self, host: str, port: int | None) -> bool:
        """Whether `trusted-host` waives that host's certificate."""
        return host in self.trusted_hosts or f"{host}:{port}" in self.trusted_hosts


def read_pip_settings(prefix: Path | None = None) -> PipSettings:
    """Return what `pip install` would use in the environment at `prefix`, by default the running one."""
    values = _file_values(prefix or Path(sys.prefix))
    values |= _normalised({key[4:]: value for key, value in os.environ.items() if key.startswith("PIP_")})
    indexes = [values.get("index-url") or _default_index(), *values.get("extra-index-url", "").split()]
    if configparser.ConfigParser.BOOLEAN_STATES.get(values.get("no-index", "").lower()):
        indexes = []
    try:
        timeout = float(values.get("timeout", TIMEOUT))
    except ValueError:
        raise CodemendError(f"pip's timeout setting is not a number: {values['timeout']!r}") from None
    cert, client_cert = (os.path.expanduser(values.get(key, "")) or None for key in ("cert", "client-cert"))
    return PipSettings(
        indexes=tuple(map(as_address, indexes)),
        find_links=tuple(map(as_address, values.get("find-links", "").split())),
        trusted_hosts=tuple(values.get("trusted-host", "").lower().split()),
        cert=cert,
        client_cert=client_cert,
        proxy=values.get("proxy"),
        timeout=timeout,
    )


def _default_index() -> str:
    from unearth import PackageFinder

    return PackageFinder().sources[0]["url"]


def as_address(location: str) -> str:
    """Return an address as it is, and a path as a `file:` address."""
    is_address = "://" in location or location.startswith("file:")
    return location if is_address else Path(location).expanduser().absolute().as_uri()


def _normalised(values: Mapping[str, str]) -> dict[str, str]:
    keys = {key: key.lower().replace("_", "-").removeprefix("--") for key in values}
    return {_SYNONYMS.get(keys[key], keys[key]): value.strip() for key, value in values.items() if value.strip()}


def _file_values(prefix: Path) -> dict[str, str]:
    sections: dict[str, dict[str, str]] = {"global": {}, "install": {}}
    for path in _files(prefix):
        parser = configparser.RawConfigParser()
        try:
            parser.read(path, encoding="utf-8-sig")
        except (configparser.Error, UnicodeError):
            # The parser's message quotes the line, which may hold a password.
            raise CodemendError(f"{path}: not a valid pip configuration file") from None
        for name in sections.keys() & parser.sections():
            sections[name] |= _normalised(parser[name])
    return sections["global"] | sections["install"]


def _files(prefix: Path) -> Iterator[Path]:
    """Yield pip's configuration files, weakest first."""
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return
    windows = sys.platform == "win32"
    name = "pip.ini" if windows else "pip.conf"
    shared = platformdirs.site_config_dir("pip", appauthor=False, multipath=True).split(os.pathsep)
    yield from (Path(folder, name) for folder in shared + ["/etc"] * (not windows))
    if not (chosen and os.path.exists(chosen)):
        yield Path.home() / ("pip" if windows else ".pip") / name
        if sys.platform == "darwin":
            yield Path.home() / ".config" / "pip" / name
        yield platformdirs.user_config_path("pip", appauthor=False, roaming=True) / name
    yield prefix / name
    if chosen:
        yield Path(chosen)
