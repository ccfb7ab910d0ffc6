"""Run old and new code against real releases, and record which rewrites agree."""

import argparse
import dataclasses
import re
import textwrap
from collections import Counter
from pathlib import Path

import platformdirs

from codemend.catalog.packfile import SHIPPED, load_pack
from codemend.catalog.rule import Witness
from codemend.errors import CodemendError
from codemend_lab.packs.rule_overrides import OVERRIDES, overridden, read_overrides, unused_examples
from codemend_lab.proving import plan
from codemend_lab.proving.execution import Executor
from codemend_lab.proving.prover import prove
from codemend_lab.proving.records import Verdict, read_records, rule_key, write_records
from codemend_lab.proving.rewriting import Rewriter


def configure(parser: argparse.ArgumentParser) -> None:
    cache = platformdirs.user_cache_path("codemend-lab") / "proving"
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help="default: each one with a proving.toml")
    parser.add_argument("--only", type=re.compile, default="", metavar="REGEX", help="rules whose `old` has a match")
    parser.add_argument("--packs", type=Path, default=SHIPPED, metavar="DIR", help="default: the shipped packs")
    parser.add_argument("--overrides", type=Path, default=OVERRIDES, metavar="DIR", help="default: lab/overrides")
    parser.add_argument("--cache", type=Path, default=cache, metavar="DIR", help="for environments and outcomes")
    parser.add_argument("--reuse", type=Path, nargs="+", default=[], metavar="VENV", help="use these where they fit")


def run(args: argparse.Namespace) -> int:
    libraries = args.libraries or sorted(path.parent.name for path in args.overrides.glob(f"*/{plan.FILE_NAME}"))
    return max((_prove_library(library, args) for library in libraries), default=0)


def _prove_library(library: str, args: argparse.Namespace) -> int:
    folder = args.overrides / library
    proving_plan = plan.read_plan(folder)
    # The lab built these, so the limits on a third party's pack do not apply.
    packs = {p.stem: load_pack(p.read_bytes(), str(p), shipped=True) for p in sorted(args.packs.glob("*.json"))}
    if not (pack := packs.pop(library, None)):
        raise CodemendError(f"{args.packs} has no pack for {library}; run `codemend-lab build-packs` first")
    overrides = read_overrides(folder)
    rules = overridden(pack, overrides)
    rewriter = Rewriter(dataclasses.replace(pack, rules=tuple(rule for rule, _ in rules)), list(packs.values()))
    chosen = [(rule, examples) for rule, examples in rules if args.only.search(rule.old)]
    reports = prove(chosen, rewriter, proving_plan, Executor(args.cache, args.reuse))

    # A refuted learned rule is shipped without its fix, so its record must outlast its key's absence from the pack.
    current = {rule_key(rule) for rule, _ in rules}
    unfixed = {rule.symbol for rule, _ in rules if rule.new is None and Witness.OVERRIDE not in rule.witnesses}
    records = {
        key: record
        for key, record in read_records(folder).items()
        if key in current or (record.verdict is Verdict.REFUTED and record.symbol in unfixed)
    }
    for report in reports:
        records.pop(rule_key(report.rule), None)
    write_records(folder, records | {rule_key(report.rule): report.record for report in reports if report.record})

    for report in reports:
        if report.problems:
            print(f"{report.rule.old} -> {report.rule.new}" if report.rule.new else report.rule.old)
            print(textwrap.indent("\n".join(report.problems), "    "))
    for symbol in unused_examples(pack, overrides):
        print(f"{symbol} has examples, but no rule was learned for it")
    for label, written in [("overrides", True), ("learned rules", False)]:
        group = [report for report in reports if (Witness.OVERRIDE in report.rule.witnesses) == written]
        counts = Counter(report.record.verdict if report.record else "unsettled" for report in group)
        print(f"{library} {label}:", ", ".join(f"{counts[kind]} {kind}" for kind in [*Verdict, "unsettled"]))
    return int(any(report.problems and Witness.OVERRIDE in report.rule.witnesses for report in reports))
