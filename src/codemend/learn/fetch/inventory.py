"""Sphinx's `objects.inv`: the pages of a site, and the full name behind each link."""

import keyword
import re
import zlib
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import urljoin

from packaging.version import Version

from codemend.learn.fetch.metadata import parse_version

MAX_UNPACKED = 64 << 20

_HEADER = re.compile(rb"# Sphinx inventory version 2\r?\n#[^\n]*\n# Version: *(\S*)[^\n]*\n#[^\n]*zlib[^\n]*\n")
_LINE = re.compile(r"^(\S+) (py:\w+|std:doc) -?\d+ (\S*) (.*)$", re.MULTILINE)
_DECLARATIONS = {
    "function": "def {}(*args, **kwargs): ...",
    "method": "def {}(*args, **kwargs): ...",
    "class": "class {}:",
    "exception": "class {}:",
}


@dataclass(frozen=True)
class Documented:
    """A module, class, function or attribute."""

    name: str
    role: str
    url: str


@dataclass(frozen=True)
class Inventory:
    version: Version | None = None
    pages: tuple[tuple[str, str], ...] = ()
    """(address, title)."""
    objects: tuple[Documented, ...] = ()


def read_inventory(data: bytes, root: str) -> Inventory | None:
    """Decode the inventory of the site at `root`, or return None if it is not one."""
    if not (header := _HEADER.match(data)):
        return None
    try:
        text = zlib.decompressobj().decompress(data[header.end() :], MAX_UNPACKED).decode()
        rows = [
            (name, role, urljoin(root, re.sub(r"\$$", "", link) + name * link.endswith("$")), title)
            for name, role, link, title in _LINE.findall(text)
        ]
    except (zlib.error, ValueError):
        return None
    return Inventory(
        parse_version(header[1].decode("ascii", "replace").partition("+")[0]),
        tuple((url, title) for _, role, url, title in rows if role == "std:doc"),
        tuple(Documented(name, role[3:], url) for name, role, url, _ in rows if role != "std:doc"),
    )


def stubs(inventory: Inventory) -> dict[str, bytes]:
    """Declare the documented names as stub files, for a library whose code is not at hand."""
    roles = {item.name: item.role for item in inventory.objects if _is_dotted_name(item.name, item.role)}
    members: dict[str, set[str]] = defaultdict(set)
    for name in roles:
        parts = name.split(".")
        for end in range(1, len(parts)):
            members[".".join(parts[:end])].add(".".join(parts[: end + 1]))

    def role(name: str) -> str:
        is_class = any(roles.get(member) in ("method", "attribute", "property") for member in members.get(name, ()))
        return roles.get(name) or ("class" if is_class or name.rpartition(".")[2][0].isupper() else "module")

    def body(owner: str, indent: str) -> str:
        lines = []
        for name in sorted(member for member in members.get(owner, ()) if role(member) != "module"):
            line = _DECLARATIONS.get(role(name), "{} = ...").format(name.rpartition(".")[2])
            lines.append(indent + line)
            if line.endswith(":"):
                lines.append(body(name, indent + " "))
        return "\n".join(lines) or f"{indent}..."

    modules = [name for name in {*roles, *members} if role(name) == "module"]
    return {f"{name.replace('.', '/')}/__init__.pyi": body(name, "").encode() for name in sorted(modules)}


def _is_dotted_name(name: str, role: str) -> bool:
    parts = name.split(".")
    is_valid = all(part.isidentifier() and not keyword.iskeyword(part) for part in parts)
    return is_valid and (role == "module" or len(parts) > 1) and len(parts) < 16
