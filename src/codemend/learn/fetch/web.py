"""Reading one address within limits of size and time. Every request of codemend goes through here."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

import requests
import urllib3

from codemend import __version__
from codemend.learn.fetch.addresses import Origin, Unreachable, origin, shown, without_login
from codemend.learn.fetch.pipconfig import PipSettings
from codemend.learn.fetch.transport import open_session

AGENT = "codemend"
MIB = 1 << 20
MAX_PAGE = 32 * MIB
MAX_REDIRECTS = 8
CONNECT_SECONDS = 5
SLOWEST = 16 << 10
"""Bytes a second, below which a transfer that has outlasted the time-out is given up."""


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
        self._named.add(origin(url))
        login = requests.utils.get_auth_from_url(url)
        if "@" in urlsplit(url).netloc and not any(login):
            login = (requests.utils.unquote(urlsplit(url).username or ""), "")
        if any(login):
            self._logins[without_login(url)] = login
        return without_login(url)

    def get(
        self,
        url: str,
        *,
        limit: int = MAX_PAGE,
        headers: Mapping[str, str] | None = None,
        trusted: bool = False,
        check: Callable[[str], None] | None = None,
    ) -> Page:
        """Read a whole page. The options are those of `open`."""
        with self.open(url, limit=limit, headers=headers, trusted=trusted, check=check) as transfer:
            return Page(transfer.url, b"".join(transfer.chunks), transfer.content_type)

    @contextmanager
    def open(
        self,
        url: str,
        *,
        limit: int,
        headers: Mapping[str, str] | None = None,
        trusted: bool = False,
        check: Callable[[str], None] | None = None,
    ) -> Iterator[Transfer]:
        """Start reading an address, or raise Unreachable.

        `trusted` says that the user, or the user's index, gave the address; otherwise a package did, and neither it
        nor its redirects may be private or local, nor get a login. `check` may refuse each hop by raising.
        """
        if trusted and (path := local_path(url)):
            yield Transfer(url, self._limited(url, _file_chunks(path), limit))
            return
        url = without_login(url)
        for _ in range(MAX_REDIRECTS + 1):
            if check:
                check(url)
            with self._request(url, headers or {}, trusted=trusted) as response:
                if not response.is_redirect:
                    _raise_for_status(url, response)
                    chunks = self._limited(url, _response_chunks(url, response), limit)
                    yield Transfer(url, chunks, response.headers.get("Content-Type", "").lower())
                    return
                url = _redirect(url, response.headers["Location"])
        raise Unreachable(f"{shown(url)}: more than {MAX_REDIRECTS} redirects")

    def _request(self, url: str, headers: Mapping[str, str], *, trusted: bool) -> requests.Response:
        scheme, host, port = origin(url)
        if scheme not in ("http", "https"):
            raise Unreachable(f"{shown(url)}: only http and https addresses are followed")
        settings = self._settings
        named = trusted and (scheme, host, port) in self._named
        try:
            return (self._anywhere if trusted else self._public).get(
                url,
                headers={"User-Agent": f"{AGENT}/{__version__}", **headers},
                # Without any `auth`, requests would send what .netrc holds to whichever host a package names.
                auth=(named and self._login(url)) or _anonymous,
                verify=False if trusted and settings.trusts(host, port) else settings.cert or True,
                cert=settings.client_cert if named else None,
                proxies=dict.fromkeys(["http", "https"], settings.proxy) if settings.proxy else None,
                timeout=(min(CONNECT_SECONDS, settings.timeout), settings.timeout),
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

    def _limited(self, url: str, chunks: Iterator[bytes], limit: int) -> Iterator[bytes]:
        size, start = 0, time.monotonic()
        for chunk in chunks:
            size += len(chunk)
            if size > limit:
                raise Unreachable(f"{shown(url)}: larger than the limit of {limit / MIB:.4g} MiB")
            if time.monotonic() - start > self._settings.timeout + size / SLOWEST:
                raise Unreachable(f"{shown(url)}: the server is too slow")
            yield chunk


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
        raise Unreachable(f"{shown(url)}: too many requests (429), even after waiting; try later")
    if status != 200:
        raise Unreachable(f"{shown(url)}: the server answered {status}")


def _response_chunks(url: str, response: requests.Response) -> Iterator[bytes]:
    try:
        yield from response.iter_content(SLOWEST)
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
