"""What the prover found, kept beside the overrides so that building a pack runs nothing."""

import dataclasses
import enum
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from codemend.catalog.rule import Proof, Rule

FILE_NAME = "proofs.jsonl"


class Verdict(enum.StrEnum):
    AGREED = "agreed"
    """Old and new did the same on every input."""
    REFUTED = "refuted"
    """They differed on some input."""
    CONFIRMED = "confirmed"
    """A rule without a fix: its examples warn, or fail once it is removed."""


@dataclass(frozen=True)
class Record:
    """The result for one rule."""

    symbol: str
    verdict: Verdict
    releases: tuple[str, ...]
    inputs: int
    """How many runs of the old code were judged."""


def rule_key(rule: Rule) -> str:
    """Hash what a rule matches and writes, so that changing either voids its record."""
    parts = [rule.old, rule.new, rule.where, rule.absent, rule.matches, rule.becomes, rule.written]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def read_records(folder: Path) -> dict[str, Record]:
    """Return a library's records by `rule_key`."""
    path = folder / FILE_NAME
    rows = map(json.loads, path.read_text("utf-8").splitlines() if path.exists() else [])
    return {r["key"]: Record(r["symbol"], Verdict(r["verdict"]), tuple(r["releases"]), r["inputs"]) for r in rows}


def write_records(folder: Path, records: Mapping[str, Record]) -> None:
    ordered = sorted(records.items(), key=lambda item: (item[1].symbol, item[0]))
    rows = ({"key": key, **dataclasses.asdict(record)} for key, record in ordered)
    (folder / FILE_NAME).write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows), "utf-8")


def with_verdict(rule: Rule, records: Mapping[str, Record]) -> Rule:
    """Return the rule as proved if old and new agreed, and without its fix if they differed."""
    record = records.get(rule_key(rule))
    if record and record.verdict is Verdict.REFUTED:
        return dataclasses.replace(rule, new=None, becomes=(), proof=None, caveat=None, available=None)
    if record and record.verdict is Verdict.AGREED:
        return dataclasses.replace(rule, proof=rule.proof or Proof.RUN)
    return rule
