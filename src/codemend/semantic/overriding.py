"""Which of the project's classes override a library's member."""

import ast
import re

from codemend.semantic import members
from codemend.semantic.resolver import Resolver
from codemend.semantic.scopes import Scope
from codemend.semantic.sites import sites_on

MOST_FILES = 200


def overrider(resolver: Resolver, cls: str, name: str, below: Scope | None) -> Scope | None:
    """Return a subclass of a library's class, and of `below` if that is given, that defines the member itself."""
    if name not in resolver.definers:
        resolver.definers[name] = _definers(resolver, name)
    for scope in resolver.definers[name]:
        bases = members.ancestors(resolver, scope)[1:]
        if below in bases if below else any(isinstance(b, str) and cls in resolver.libraries.lineage(b) for b in bases):
            return scope
    return None


def _definers(resolver: Resolver, name: str) -> list[Scope]:
    """Return the classes with a method of this name. Of many files, those that call `super` are read first."""
    project, definition = resolver.project, re.compile(rf"def {name}\b")
    paths = project.others_mentioning(name, resolver.module)
    if len(paths) > MOST_FILES:
        extending = set(project.files.mentioning("super"))
        paths = sorted(paths, key=lambda path: path not in extending)[:MOST_FILES]
    sources = [source for source in map(project.files.read, paths) if source and definition.search(source.text)]
    found = []
    for module in [resolver.module, *filter(None, (project.module(source.path) for source in sources))]:
        lines = [module.source.line_of(match.start()) for match in definition.finditer(module.source.text)]
        sites = sites_on(module, lines, {ast.FunctionDef, ast.AsyncFunctionDef})
        found += [site.place.scope for site in sites if getattr(site.node, "name", None) == name]
    return [scope for scope in found if scope.is_class]
