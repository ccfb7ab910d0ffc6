"""One library's rules and API."""

from dataclasses import dataclass, field

from codemend.catalog.api import Api
from codemend.catalog.rule import Pairs, Rule


@dataclass(frozen=True)
class Pack:
    """Facts about one library, never its sentences or code."""

    library: str
    """The normalised distribution name; `python` for the standard library."""
    modules: tuple[str, ...]
    """Its top-level import names."""
    versions: tuple[str, ...] = ()
    """The releases that were read, oldest first."""
    rules: tuple[Rule, ...] = ()
    api: Api = field(default_factory=lambda: Api({}))
    requires: tuple[str, ...] = ()
    """Top-level import names of its dependencies, which a fix may use."""
    names: Pairs = ()
    """(word, class): what people call instances, such as `df`."""
    nicknames: Pairs = ()
    """(module, name): how people import a module, such as `numpy` as `np`."""
