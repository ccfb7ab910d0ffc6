"""Reading one address within limits of size and time. Every request of codemend goes through here."""

import enum
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import url2pathname

import requests
import urllib3

from codemend import __version__
from codemend.learn.fetch.addresses import Origin, Unreachable, origin, shown, without_login
from codemend.learn.fetch.archives import MIB
from codemend.learn.fetch.pipconfig import PipSettings
from codemend.learn.fetch.transport import open_session

AGENT = "codemend"
MAX_PAGE = 32 * MIB
MAX_REDIRECTS = 8
CONNECT_SECONDS = 5
SITE_SECONDS = 10
SLOWEST = 16 << 10
"""Bytes a second, below which a transfer that has outlasted the time-out is given up."""


class Trust(enum.Enum):
    """Who gave an address, which decides where it and its redirects may lead."""

    PACKAGE = enum.auto()
    """A library's own link: to public addresses only, and with no login."""
    USER = enum.auto()
    """A site that the user named: to that server, wherever it is, and from there to public addresses only."""
    INDEX = enum.auto()
    """The user's index or feed, which may keep its files anywhere."""


class NotFound(Unreachable):
    """The server has nothing at that address."""


class Denied(Unreachable):
    """The server wants a login, or refuses ours."""


@dataclass(frozen=True)
class Page:
    url: str
    """Where it was found, after redirects, without a login."""
    body: bytes
    content_type: str = ""


@dataclass(frozen=True)
class Transfer:
    url: str
    chunks: Iterator[bytes]
    content_type: str = ""


def local_path(url: str) -> Path | None:
    """Return the path that a `file:` address names."""
    return Path(url2pathname(urlsplit(url).path)) if url.startswith("file:") else None


class Web:
    """An HTTP client that reaches private addresses, and sends logins, only where the user named them."""

    def __init__(self, cache: Path, settings: PipSettings) -> None:
        self._settings = settings
        self._anywhere = open_session(cache / "http", public_only=False)
        self._public = open_session(cache / "http-public", public_only=True)
        self._logins: dict[str, tuple[str, str]] = {}
        self._named: set[Origin] = set()

    def close(self) -> None:
        self._anywhere.close()
        self._public.close()

    def allow(self, url: str) -> str:
        """Accept an address that the user gave, and return it without its login, which is kept for its origin."""
        scheme, host, port = origin(url)
        self._named.add((scheme, host, port))
        if port == 80:
            self._named.add(("https", host, 443))
        login = requests.utils.get_auth_from_url(url)
        if "@" in urlsplit(url).netloc and not any(login):
            login = (unquote(urlsplit(url).username or ""), "")
        if any(login):
            self._logins[without_login(url)] = login
        return without_login(url)

    def get(
        self,
        url: str,
        trust: Trust,
        *,
        limit: int = MAX_PAGE,
        headers: Mapping[str, str] | None = None,
        check: Callable[[str], None] | None = None,
    ) -> Page:
        """Read a whole page. The options are those of `open`."""
        with self.open(url, trust, limit=limit, headers=headers, check=check) as transfer:
            return Page(transfer.url, b"".join(transfer.chunks), transfer.content_type)

    @contextmanager
    def open(
        self,
        url: str,
        trust: Trust,
        *,
        limit: int,
        headers: Mapping[str, str] | None = None,
        check: Callable[[str], None] | None = None,
    ) -> Iterator[Transfer]:
        """Start reading an address, or raise Unreachable. `check` may refuse each hop by raising."""
        seconds = self._settings.timeout if trust is Trust.INDEX else min(SITE_SECONDS, self._settings.timeout)
        if trust is Trust.INDEX and (path := local_path(url)):
            yield Transfer(url, _limited(url, _file_chunks(path), limit, seconds))
            return
        url = without_login(url)
        for _ in range(MAX_REDIRECTS + 1):
            if check:
                check(url)
            with self._request(url, headers or {}, trust, seconds) as response:
                if not response.is_redirect:
                    _raise_for_status(url, response)
                    chunks = _limited(url, _response_chunks(url, response, seconds), limit, seconds)
                    yield Transfer(url, chunks, response.headers.get("Content-Type", "").lower())
                    return
                url = _redirect(url, response.headers["Location"])
        raise Unreachable(f"{shown(url)}: more than {MAX_REDIRECTS} redirects")

    def _request(self, url: str, headers: Mapping[str, str], trust: Trust, seconds: float) -> requests.Response:
        scheme, host, port = origin(url)
        if scheme not in ("http", "https"):
            raise Unreachable(f"{shown(url)}: only http and https addresses are followed")
        settings = self._settings
        named = trust is not Trust.PACKAGE and (scheme, host, port) in self._named
        trusted = named or trust is Trust.INDEX
        if is_waived := trusted and settings.trusts(host, port):
            urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
        try:
            return (self._anywhere if trusted else self._public).get(
                url,
                headers={"User-Agent": f"{AGENT}/{__version__}", **headers},
                # Without any `auth`, requests would send what .netrc holds to whichever host a package names.
                auth=(named and self._login(url)) or _anonymous,
                verify=False if is_waived else settings.cert or True,
                cert=settings.client_cert if named else None,
                proxies=dict.fromkeys(["http", "https"], settings.proxy) if settings.proxy else None,
                timeout=(min(CONNECT_SECONDS, seconds), seconds),
                allow_redirects=False,
                stream=True,
            )
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            raise Unreachable(f"{shown(url)}: {_cause(error)}") from None

    def _login(self, url: str) -> tuple[str, str] | None:
        # One server may host several indexes, each with its own login.
        known = [base for base in self._logins if origin(base) == origin(url)]
        if not known:
            return requests.utils.get_netrc_auth(url)
        return self._logins[max(known, key=lambda base: len(base) * url.startswith(base))]


def _anonymous(request: requests.PreparedRequest) -> requests.PreparedRequest:
    return request


def _redirect(url: str, location: str) -> str:
    try:
        return without_login(urljoin(url, location))
    except ValueError:
        raise Unreachable(f"{shown(url)}: it redirects to an address that is not valid") from None


def _raise_for_status(url: str, response: requests.Response) -> None:
    status = response.status_code
    if status in (404, 410):
        raise NotFound(f"{shown(url)}: not found ({status})")
    if status in (401, 403):
        raise Denied(f"{shown(url)}: access denied ({status}); check the login")
    if status == 429:
        raise Unreachable(f"{shown(url)}: too many requests (429); try again later")
    if status != 200:
        raise Unreachable(f"{shown(url)}: the server answered {status}")


def _limited(url: str, chunks: Iterator[bytes], limit: int, seconds: float) -> Iterator[bytes]:
    size, start = 0, time.monotonic()
    for chunk in chunks:
        size += len(chunk)
        if size > limit:
            raise Unreachable(f"{shown(url)}: larger than the limit of {limit / MIB:.4g} MiB")
        if time.monotonic() - start > seconds + size / SLOWEST:
            raise Unreachable(f"{shown(url)}: the server is too slow")
        yield chunk


def _response_chunks(url: str, response: requests.Response, seconds: float) -> Iterator[bytes]:
    stalled = threading.Event()

    def hang_up() -> None:
        stalled.set()
        with suppress(OSError, ValueError, RuntimeError):
            response.raw.shutdown()

    chunks = response.iter_content(4 * SLOWEST)
    try:
        while True:
            # A socket's time-out starts again with every byte, so it never ends a trickle.
            watchdog = threading.Timer(2 * seconds, hang_up)
            watchdog.start()
            try:
                chunk = next(chunks, None)
                if stalled.is_set():
                    raise TimeoutError
            finally:
                watchdog.cancel()
            if chunk is None:
                return
            yield chunk
    except (OSError, urllib3.exceptions.HTTPError):
        raise Unreachable(f"{shown(url)}: the download was cut off; try again") from None


def _file_chunks(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            yield from iter(lambda: file.read(MIB), b"")
    except (FileNotFoundError, NotADirectoryError):
        raise NotFound(f"{path}: not found") from None
    except OSError as error:
        raise Unreachable(f"{path}: {error.strerror}") from None


def _cause(error: Exception) -> str:
    # The libraries' own messages are long, and may quote a proxy's password.
    if isinstance(error, requests.exceptions.SSLError):
        return "its certificate was not accepted; pip's `cert` setting names the authorities to trust"
    if isinstance(error, requests.exceptions.ProxyError):
        return "the proxy cannot be reached, or refused"
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return "no answer in time"
    if isinstance(error, ValueError):
        return "not a valid address"
    if isinstance(error, requests.RequestException | urllib3.exceptions.HTTPError):
        return "the server cannot be reached"
    return str(error)
