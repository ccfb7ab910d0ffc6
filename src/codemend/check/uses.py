"""A place in the code that refers to something with rules, and a rule met there."""

import ast
from dataclasses import dataclass, field

from codemend.catalog.pattern import Pattern
from codemend.catalog.rule import Rule
from codemend.check.index import Active
from codemend.semantic.arguments import Argument
from codemend.semantic.scopes import Scope
from codemend.semantic.sites import Site
from codemend.semantic.values import Evidence


@dataclass(frozen=True, slots=True)
class Referent:
    """One thing that a name or an attribute may refer to."""

    path: str
    """The path that the code took to it, or the class and the member."""
    rules: list[Active]
    evidence: Evidence = Evidence.CODE
    indirect: bool = False
    """Whether it is reached through a variable or a subclass, so that the name here is not the library's."""
    unbound: bool = False
    """Whether a method is taken from its class, so that its first argument is `self`."""
    subclass: Scope | None = None
    """The project's class through which the receiver inherits it."""


@dataclass(slots=True)
class Match:
    """A rule met in code."""

    library: str
    rule: Rule
    pattern: Pattern
    referent: Referent
    site: Site
    """The name or attribute that refers to the rule's subject; for a subscript, the subscript."""
    whole: Site
    """What `new` replaces."""
    evidence: Evidence
    focus: ast.expr | ast.keyword | None = None
    """The argument or index that the symbol names, if it is not the subject itself."""
    variables: dict[str, ast.expr] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)
    """The string that each variable under `becomes` stands for in `new`."""
    taken: list[Argument] = field(default_factory=list)
    star: list[Argument] = field(default_factory=list)
    rest: list[Argument] = field(default_factory=list)
    presumed: bool = False
    """Whether a guard holds only probably. That may choose a fix, but is too little to make a finding."""
    obstacle: str | None = None
    """Why there can be no fix here."""


class NoFix(Exception):
    """A rewrite cannot be made at this place. The message says why."""
