"""Connections: cached, retried, and for links that a package gives, to public addresses only."""

import socket
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import requests
from cachecontrol.adapter import CacheControlAdapter
from cachecontrol.caches.file_cache import FileCache
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool, Retry
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import MaxRetryError, NewConnectionError
from urllib3.util.connection import create_connection

from codemend.learn.fetch.addresses import Unreachable, origin, public_addresses, shown

RETRIES = 3
LONGEST_WAIT = 30


class _Retry(Retry):
    def increment(self, *args: Any, **kwargs: Any) -> Self:
        # A server that asks for a long wait is not asked again in this run.
        response = kwargs.get("response")
        if response and (self.get_retry_after(response) or 0) > LONGEST_WAIT:
            raise MaxRetryError(kwargs["_pool"], None)
        return super().increment(*args, **kwargs)


class _PublicConnection(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        # The socket goes to the very address that was checked, so a second answer from DNS cannot redirect it.
        failure = None
        for address in public_addresses(self.host)[:2]:
            try:
                return create_connection((address, self.port), self.timeout, socket_options=self.socket_options)
            except OSError as error:
                failure = error
        raise NewConnectionError(self, "no connection") from failure


class _PublicSecureConnection(_PublicConnection, HTTPSConnection):
    pass


class _PublicPool(HTTPConnectionPool):
    ConnectionCls = _PublicConnection


class _PublicSecurePool(HTTPSConnectionPool):
    ConnectionCls = _PublicSecureConnection


class _PublicAdapter(CacheControlAdapter):
    def init_poolmanager(self, *args: Any, **kwargs: Any) -> None:
        super().init_poolmanager(*args, **kwargs)
        self.poolmanager.pool_classes_by_scheme = {"http": _PublicPool, "https": _PublicSecurePool}

    def get_connection_with_tls_context(
        self, request: requests.PreparedRequest, verify: Any, proxies: Mapping[str, str] | None = None, cert: Any = None
    ) -> Any:
        url = str(request.url)
        if requests.utils.select_proxy(url, proxies):
            # A proxy resolves the name again. Only a certificate then shows that it reached the host that we checked.
            scheme, host, _ = origin(url)
            public_addresses(host)
            if scheme != "https":
                raise Unreachable(f"{shown(url)}: through a proxy, a package's links are followed over HTTPS only")
        return super().get_connection_with_tls_context(request, verify, proxies, cert)


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Leave redirects to the caller, who checks each hop."""


def open_session(cache: Path, *, public_only: bool) -> requests.Session:
    """Return a session that follows no redirect by itself."""
    retry = _Retry(
        total=RETRIES,
        connect=0 if public_only else 1,
        read=False,
        other=0,
        status_forcelist=(429, 500, 502, 503, 504),
        backoff_factor=0.25,
        raise_on_status=False,
    )
    kind = _PublicAdapter if public_only else CacheControlAdapter
    adapter = kind(FileCache(cache), max_retries=retry)
    session = _Session()
    session.mount("http://", adapter)
    session.mount("https://", adapter)
    return session
