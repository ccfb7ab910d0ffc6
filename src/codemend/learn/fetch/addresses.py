"""Which addresses a package may send us to, and how an address is shown."""

import ipaddress
import socket
from urllib.parse import urlsplit

from codemend.errors import CodemendError

Origin = tuple[str, str, int | None]

_PORTS = {"http": 80, "https": 443}
# Prefixes whose last four bytes are the IPv4 address that is really reached: mapped, compatible and NAT64.
_CARRY_IPV4 = tuple(map(ipaddress.IPv6Network, ["::ffff:0:0/96", "::/96", "64:ff9b::/96"]))
# A cloud's host agent answers at this address, although it is allocated as a public one.
_HOST_AGENT = ipaddress.IPv4Address("168.63.129.16")


class Unreachable(CodemendError):
    """A source could not, or may not, be read."""


def is_public(address: str) -> bool:
    """Whether an IP address is on the internet at large: not private, local, reserved or multicast."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if any(ip in network for network in _CARRY_IPV4):
            ip = ipaddress.IPv4Address(ip.packed[-4:])
        elif ip.is_site_local:
            return False
        else:
            ip = ip.sixtofour or ip
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or ip == _HOST_AGENT)


def public_addresses(host: str) -> list[str]:
    """Resolve a host, refusing it unless every address is public. Connect to these, and never resolve it again."""
    try:
        answers = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Unreachable(f"{host}: the name does not resolve") from None
    addresses = list(dict.fromkeys(str(answer[4][0]) for answer in answers))
    if not all(map(is_public, addresses)):
        raise Unreachable(f"{host} is a private or local address; to read it, pass it with --from")
    return addresses


def origin(url: str) -> Origin:
    """Return an address's scheme, host and port."""
    try:
        parts = urlsplit(url)
        return parts.scheme, parts.hostname or "", parts.port or _PORTS.get(parts.scheme)
    except ValueError:
        raise Unreachable(f"{shown(url)} is not a valid address") from None


def without_login(url: str) -> str:
    """Return an address without its user name and password."""
    scheme, separator, rest = url.partition("://")
    authority, slash, path = rest.partition("/")
    return f"{scheme}{separator}{authority.rpartition('@')[2]}{slash}{path}"


def shown(url: str) -> str:
    """Return an address as messages and packs may hold it: no login, and no query, where tokens travel too."""
    scheme, separator, rest = without_login(url).partition("://")
    # A password with an unescaped slash ends the authority early, and leaves what is not a port.
    port = rest.partition("/")[0].rpartition("]")[2].partition(":")[2]
    if "@" in rest and port and not port.isdigit():
        rest = rest.rpartition("@")[2]
    return "".join(filter(str.isprintable, f"{scheme}{separator}{rest}".partition("?")[0]))
