"""A finding's words, composed from a rule's facts."""

import re
from collections.abc import Mapping

from codemend.catalog.rule import SUBSCRIPT, Rule
from codemend.catalog.versions import Span, reached


def replacement_of(rule: Rule, values: Mapping[str, str] | None = None) -> str | None:
    """Return what to use instead, as a user would read it. `values` are the new strings at one use."""
    if values and len(values) == 1:
        return repr(*values.values())
    if rule.replacement or not rule.new:
        return rule.replacement
    cls = rule.subject if rule.word == SUBSCRIPT else rule.subject.rpartition(".")[0]
    owner = cls.rpartition(".")[2]
    shortened = re.sub(r"(, )?\*\*rest\b", lambda found: f"{found[1] or ''}...", rule.new)
    return re.sub(r"^self\.", f"{owner}.", shortened)


def message_for(library: str, rule: Rule, versions: Span | None, values: Mapping[str, str] | None = None) -> str:
    name = "Python" if library == "python" else library
    subject, _, detail = rule.symbol.partition("(")
    what = f"`{rule.symbol}`"
    if rule.absent and detail[:-1] in rule.absent:
        what = f"calling `{subject}` without `{detail[:-1]}`"
    elif rule.old.startswith("class "):
        what = f"subclassing `{subject}`"
    elif rule.symbol.endswith("="):
        what = f"assigning to `{rule.symbol[:-1]}`"
    elif detail and re.search(rf"[(,] ?{re.escape(detail[:-1])}[,)]", rule.old):
        what = f"passing `{detail[:-1]}` to `{subject}` by position"
    if rule.removed and (versions is None or reached(versions.target, rule.removed)):
        state = f"was removed in {name} {rule.removed}"
    else:
        state = "is deprecated" + (f" since {name} {rule.since}" if rule.since else "")
        state += f" and goes in {rule.removed}" if rule.removed else ""
    replacement = replacement_of(rule, values)
    return f"{what} {state}" + (f"; use `{replacement}`" if replacement else "")
