"""Reading a feed's files from a server or a folder."""

from collections.abc import Callable

from codemend.learn.feed import INDEX
from codemend.learn.fetch.addresses import shown
from codemend.learn.fetch.archives import MIB
from codemend.learn.fetch.index import default_cache
from codemend.learn.fetch.pipconfig import as_address, read_pip_settings
from codemend.learn.fetch.web import Trust, Web

MAX_PACK = 64 * MIB


def open_feed(location: str) -> tuple[str, Callable[[str], bytes]]:
    """Return a feed's address as messages may show it, and a function that fetches its files by name."""
    web = Web(default_cache(), read_pip_settings())
    # A storage service's access token is a query, which each file's address needs.
    address, mark, query = as_address(location).partition("?")
    base = web.allow(address.removesuffix(INDEX).rstrip("/"))

    def fetch(name: str) -> bytes:
        headers = {"Cache-Control": "no-cache, no-store"}
        return web.get(f"{base}/{name}{mark}{query}", Trust.INDEX, limit=MAX_PACK, headers=headers).body

    return shown(base), fetch
