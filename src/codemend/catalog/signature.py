"""Signatures as packs store them: `a, b=, /, c=, *args, d=, **kwargs`, without `self` or `cls`."""

from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True, slots=True)
class Signature:
    """The parameters of a callable."""

    positional: tuple[str, ...] = ()
    """Every parameter that can be passed by position, in order."""
    positional_only: int = 0
    """How many of those cannot be passed by name."""
    keyword_only: tuple[str, ...] = ()
    optional: frozenset[str] = frozenset()
    star: str | None = None
    double_star: str | None = None

    def accepts(self, keyword: str) -> bool:
        """Whether a call can pass that keyword."""
        named = keyword in self.positional[self.positional_only :] or keyword in self.keyword_only
        return named or self.double_star is not None

    def __str__(self) -> str:
        def spelled(names: tuple[str, ...]) -> list[str]:
            return [name + "=" * (name in self.optional) for name in names]

        parts = spelled(self.positional)
        if self.positional_only:
            parts.insert(self.positional_only, "/")
        if self.star or self.keyword_only:
            parts += [f"*{self.star or ''}", *spelled(self.keyword_only)]
        return ", ".join(parts + [f"**{self.double_star}"] * bool(self.double_star))


@cache
def parse_signature(text: str) -> Signature:
    """Read the text that `str(signature)` gives."""
    positional: list[str] = []
    keyword_only: list[str] = []
    optional = set()
    names, positional_only, star, double_star = positional, 0, None, None
    for part in filter(None, map(str.strip, text.split(","))):
        if part == "/":
            positional_only = len(positional)
        elif part.startswith("**"):
            double_star = part[2:]
        elif part.startswith("*"):
            names, star = keyword_only, part[1:] or None
        else:
            name, has_default, _ = part.partition("=")
            names.append(name)
            if has_default:
                optional.add(name)
    return Signature(tuple(positional), positional_only, tuple(keyword_only), frozenset(optional), star, double_star)
