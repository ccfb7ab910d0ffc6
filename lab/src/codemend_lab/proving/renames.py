"""Examples for a learned rename, which nobody has to write."""

import ast

from codemend.catalog.api import Api, Kind
from codemend.catalog.pattern import Form, parse_pattern, parse_template
from codemend.catalog.rule import Rule
from codemend.catalog.typetext import dotted
from codemend_lab.proving.plan import Plan

MIN_INPUTS = 8
"""Stock calls that must return before their agreement counts as a proof."""


def rename_examples(rule: Rule, api: Api, plan: Plan) -> tuple[list[str], list[str]]:
    """Return examples that read the old name, and examples that call it on the plan's stock arguments."""
    if rule.new is None or parse_pattern(rule.old).form is not Form.NAME:
        return [], []
    owner, _, name = api.canonical(rule.old).rpartition(".")
    if _kind(owner, api) is Kind.CLASS:
        types = {key: api.canonical(fixture.type or "") for key, fixture in plan.fixtures.items()}
        receivers = {type_: key for key, type_ in reversed(types.items()) if owner in api.lineage(type_)}
        reads = [f"{key}.{name}" for key in receivers.values()]
    else:
        parts = rule.old.split(".")
        prefixes = [".".join(parts[:length]) for length in range(len(parts), 0, -1)]
        module = next((prefix for prefix in prefixes if _kind(prefix, api) is Kind.MODULE), parts[0])
        reads = [f"import {module}; {rule.old}"]
    called = _kind(rule.old, api) in (Kind.FUNCTION, Kind.METHOD)
    return reads, [f"{read}({arguments})" for read in reads for arguments in plan.stock if called]


def is_value(rule: Rule, api: Api) -> bool:
    """Whether reading the old name shows all that there is to compare."""
    return _kind(rule.old, api) is Kind.VALUE


def takes_the_same_arguments(rule: Rule, api: Api) -> bool:
    """Whether new accepts every call of old, as far as their signatures show. Stock calls pass no keywords."""
    template = parse_template(rule.new or "")
    path = dotted(template) if isinstance(template, ast.expr) else None
    owner = rule.old.rpartition(".")[0]
    old, new = api.find(rule.old), path and api.find(path.replace("self.", f"{owner}.", 1))
    before = old.signature(rule.since) if old else None
    after = new.signature(rule.available or rule.since) if new else None
    if not before or not after or before.star or before.double_star:
        return False
    same_places = after.positional[: len(before.positional)] == before.positional
    return same_places and before.optional <= after.optional and all(map(after.accepts, before.keyword_only))


def _kind(path: str, api: Api) -> Kind | None:
    entry = api.find(path)
    return entry.kind if entry else None
