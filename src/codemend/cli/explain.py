"""Show a rule: its versions, the code before and after, whether its fix is safe, and where it was learned."""

import argparse
import difflib
import sys
from collections.abc import Iterator
from pathlib import Path

from codemend.catalog.rule import Proof, Rule, Witness
from codemend.catalog.shelf import Shelf
from codemend.catalog.versions import Span, reached
from codemend.check.doubts import rule_doubts
from codemend.check.messages import message_for
from codemend.cli.options import add_project_options, given_options
from codemend.cli.terminal import BOLD, GREEN, RED, Pen
from codemend.errors import CodemendError
from codemend.project.project import Project
from codemend.project.versions import Choice

_PROOFS = {
    Proof.SHIM: "the library's own shim only warns and forwards",
    Proof.RUN: "old and new were run and agreed",
}
_WITNESSES = {
    Witness.NOTES: "the release notes",
    Witness.MARKER: "a deprecation marker in the source",
    Witness.API: "the API of two releases",
    Witness.OVERRIDE: "an override",
}
_OWN = ("Before", "When", "After", "Fix")
"""What is shown for every variant. The rest is shown only where it changes."""
_COLOURS = {"Before": RED, "After": GREEN}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("symbol", metavar="SYMBOL", help="a finding's symbol; a prefix lists the symbols under it")
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    project, pen = Project.holding(Path(), given_options(args)), Pen(sys.stdout)
    asked = args.symbol.strip("` ").removesuffix("()")
    found = _rules(project.shelf, asked)
    exact = [(library, rule) for library, rule in found if rule.symbol == asked]
    symbols = sorted({rule.symbol for _, rule in found})
    if not exact and len(symbols) > 1:
        print(*map(pen, symbols), sep="\n")
        return 0
    library, first = (variants := exact or found)[0]
    choice = project.versions.get(library)
    span = Span(choice.target, choice.floor) if choice else None
    print(pen(first.symbol, BOLD), pen(message_for(library, first, span)), sep="\n")
    common: dict[str, str] = {}
    for _, rule in variants:
        print()
        for label, text in _facts(rule, choice, span):
            if label in _OWN or common.get(label) != text:
                common[label] = text
                print(f"  {label + ':':<10} {pen(text, _COLOURS.get(label))}")
    return 0


def _rules(shelf: Shelf, asked: str) -> list[tuple[str, Rule]]:
    """Find rules by symbol or prefix, else by the way people write the name: `np.NaN`, `iteritems`."""
    root, dot, rest = asked.partition(".")
    modules = {nickname: module for name in shelf.libraries for module, nickname in shelf.header(name).nicknames}
    symbol = asked if shelf.owner(root) else modules.get(root, root) + dot + rest
    if found := shelf.rules_about(symbol):
        return found
    owner = shelf.owner(symbol.partition("(")[0])
    rules = [(name, rule) for name in ([owner] if owner else shelf.libraries) for rule in shelf.pack(name).rules]
    if found := [(name, r) for name, r in rules if f".{asked}(" in f"{r.symbol}(" or f"({asked})" in r.symbol]:
        return found
    close = difflib.get_close_matches(symbol, {rule.symbol for _, rule in rules}, 1, 0.8)
    hint = (
        f"did you mean {close[0]}?" if close else "give a symbol that `codemend check` printed, or a library's module"
    )
    raise CodemendError(f'no rule for "{asked}"; {hint}')


def _facts(rule: Rule, choice: Choice | None, span: Span | None) -> Iterator[tuple[str, str]]:
    milestones = [("deprecated in", rule.since), ("removed in", rule.removed), ("valid again from", rule.until)]
    milestones.append(("the replacement works from", rule.available))
    yield "Versions", ", ".join(f"{what} {version}" for what, version in milestones if version) or "all"
    if choice:
        yield "Here", str(choice) + ", so it is not reported" * (not rule.applies(choice.target))
    yield "Before", rule.old
    guards = [f"{name} is {kind}" for name, kind in rule.where] + [f"{name} is not passed" for name in rule.absent]
    if guards := guards + [f"{name} matches {pattern}" for name, pattern in rule.matches]:
        yield "When", "; ".join(guards)
    if rule.new:
        yield "After", rule.new + "".join(f", where {name} becomes {template}" for name, template in rule.becomes)
    yield "Fix", _verdict(rule, span)
    yield "Learned", "from " + (", ".join(_WITNESSES[witness] for witness in rule.witnesses) or "a rule file")
    if rule.url:
        yield "Link", rule.url


def _verdict(rule: Rule, span: Span | None) -> str:
    if not rule.new:
        return "none; " + (rule.caveat or "no rewrite is known to do the same")
    if span and rule.available and not reached(span.target, rule.available):
        return f"none; the replacement needs version {rule.available}"
    if (doubts := list(rule_doubts(rule, span))) or not rule.proof:
        return f"unsafe: {'; '.join(doubts)}"
    return f"safe, unless a use raises doubts of its own: {_PROOFS[rule.proof]}"
