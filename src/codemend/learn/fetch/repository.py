"""Reading a git repository. Nothing is checked out, so none of its hooks, filters or submodules can act."""

import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import Version

from codemend.learn.fetch.addresses import Unreachable, origin, public_addresses, shown, without_login
from codemend.learn.fetch.archives import MAX_UNPACKED, MIB, read_files
from codemend.learn.fetch.metadata import parse_version

LIST_SECONDS = 20
FETCH_SECONDS = 300

_SCP = re.compile(r"\w[\w.-]*@\w[\w.-]*:")
_TAG = re.compile(r"refs/tags/(?:(?P<name>[A-Za-z][\w.-]*?)[-_/])??(?P<version>[vV]?\d[\w.]*)")
_SCHEMES = ("https", "http", "ssh", "git", "file")


class _Failed(Unreachable):
    """git ended by itself, with an error."""


def is_repository(source: str) -> bool:
    """Whether a source is written as a git address."""
    address = _split(source)[0]
    is_remote = "://" in address and address.rstrip("/").endswith(".git")
    return is_remote or source.startswith(("git+", "git://", "ssh://")) or bool(_SCP.match(source))


def _split(source: str) -> tuple[str, str | None]:
    """Split pip's `git+URL@REF`."""
    found = re.fullmatch(r"(?:git\+)?(\w+://[^/]*/[^@#]*|[^:/]+:(?!//)[^@#]*)(?:@([^#]+))?(?:#.*)?", source)
    return (found[1], found[2]) if found else (source.removeprefix("git+"), None)


class Repository:
    """A remote repository, fetched shallowly into a scratch folder."""

    def __init__(self, source: str, folder: Path, *, from_package: bool) -> None:
        self._url, self.ref = _split(source)
        self._folder = folder
        # Inside a hook, git's variables would point these commands at the user's own repository.
        kept = ("GIT_SSH", "GIT_SSL", "GIT_ASKPASS", "GIT_CONFIG", "GIT_EXEC_PATH")
        self._environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(kept)}
        self._environment |= {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": ":".join(_SCHEMES)}
        self._settings = {"core.hooksPath": os.devnull, "gc.auto": "0", "maintenance.auto": "false"}
        if from_package:
            self._url = without_login(self._url)
            self._confine()
        self._git("init", "--bare", "--quiet", "--template=")
        (folder / "info").mkdir(exist_ok=True)
        (folder / "info" / "attributes").write_text("* -export-ignore -export-subst -filter -text -ident\n")

    def _confine(self) -> None:
        """Keep git to one public server, with none of the user's logins or address rewrites."""
        scheme, host, port = origin(self._url)
        if scheme != "https" or not re.fullmatch(r"https://[A-Za-z0-9.-]+(:\d+)?/[\w./~-]*", self._url):
            raise Unreachable(f"{shown(self._url)}: a package's repository is read over HTTPS only")
        addresses = ",".join(f"[{a}]" if ":" in a else a for a in public_addresses(host))
        self._settings |= {"http.followRedirects": "false", "http.curloptResolve": f"{host}:{port}:{addresses}"}
        dropped = ("GIT_CONFIG", "GIT_ASKPASS", "SSH_ASKPASS", "GIT_SSL_NO_VERIFY", "GIT_SSL_CERT", "NETRC")
        self._environment = {k: v for k, v in self._environment.items() if not k.startswith(dropped)}
        self._environment |= dict.fromkeys(["HOME", "USERPROFILE", "XDG_CONFIG_HOME"], str(self._folder))
        self._environment |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ALLOW_PROTOCOL": "https"}

    def refs(self) -> dict[str, str]:
        """Return the object id of HEAD and of each tag."""
        listing = self._git("ls-remote", "--", self._url, "HEAD", "refs/tags/*", seconds=LIST_SECONDS)
        return {ref: commit for commit, _, ref in (line.partition("\t") for line in listing.splitlines())}

    def files(self, ref: str) -> dict[str, bytes]:
        """Return the files that the learner needs, at a tag, a branch or a commit."""
        if not re.fullmatch(r"\w[\w./+-]*", ref):
            raise Unreachable(f"{shown(self._url)}: {ref!r} is not the name of a tag, a branch or a commit")
        fetch = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
        try:
            self._git(*fetch, "--depth=1", "--", self._url, ref)
        except _Failed:
            # A static server cannot cut the history short.
            self._git(*fetch, "--", self._url, ref)
        archive = self._folder / "repository.tar"
        self._git("archive", "--format=tar", "--prefix=repository/", f"--output={archive}", "FETCH_HEAD")
        files = read_files(archive)
        archive.unlink()
        return files

    def _git(self, *arguments: str, seconds: float = FETCH_SECONDS) -> str:
        options = [word for key, value in self._settings.items() for word in ("-c", f"{key}={value}")]
        command = ["git", f"--git-dir={self._folder}", *options, *arguments]
        deadline = time.monotonic() + seconds
        try:
            process = subprocess.Popen(
                command,
                cwd=self._folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # Its messages may quote the login.
                start_new_session=True,
            )
        except FileNotFoundError:
            raise Unreachable(f"{shown(self._url)}: reading a repository needs git, which is not installed") from None
        with process:
            try:
                output = self._wait(process, deadline)
            finally:
                if process.poll() is None:
                    _kill(process)
        if process.returncode:
            raise _Failed(f"{shown(self._url)}: git {arguments[0]} failed; check the address and your access to it")
        return output.decode("utf-8", "replace")

    def _wait(self, process: subprocess.Popen[bytes], deadline: float) -> bytes:
        while time.monotonic() < deadline:
            try:
                return process.communicate(timeout=0.5)[0]
            except subprocess.TimeoutExpired:
                if _size(self._folder) > MAX_UNPACKED:
                    raise Unreachable(f"{shown(self._url)}: larger than {MAX_UNPACKED // MIB} MiB") from None
        raise Unreachable(f"{shown(self._url)}: no answer in time")


@contextmanager
def open_repository(source: str, *, from_package: bool) -> Iterator[Repository]:
    """`from_package` says that a library's metadata gave the address, and not the user."""
    with tempfile.TemporaryDirectory(prefix="codemend-", ignore_cleanup_errors=True) as folder:
        yield Repository(source, Path(folder), from_package=from_package)


def release_tags(refs: Mapping[str, str], library: str) -> dict[Version, str]:
    """Return the tag of each version. In a repository of several libraries, only this one's tags count."""
    tags = {}
    for found in filter(None, map(_TAG.fullmatch, refs)):
        is_ours = canonicalize_name(found["name"] or library) in (library, "v", "rel", "release", "releases", "version")
        if is_ours and (version := parse_version(found["version"].replace("_", "."))):
            tags[version] = found[0]
    return tags


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        # git renames its files as it goes.
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


def _kill(process: subprocess.Popen[bytes]) -> None:
    if hasattr(os, "killpg"):
        os.killpg(process.pid, signal.SIGKILL)
    else:
        process.kill()
