"""Packs as JSON: a header on the first line, then one rule or one name a line."""

import dataclasses
import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from codemend.catalog.api import Api, Case, Entry, Kind
from codemend.catalog.pack import Pack
from codemend.catalog.pattern import validate
from codemend.catalog.rule import Proof, Rule, Witness
from codemend.catalog.typetext import parse_guard, parse_type
from codemend.catalog.versions import ordinal
from codemend.catalog.vetting import objection
from codemend.errors import CodemendError

FORMAT = 1
MOST_SOURCES = 40
SHIPPED = Path(__file__).parent / "packs"

_PAIRS = {"where", "matches", "written", "becomes", "when", "signatures"}
_LISTS = {"absent", "upset_by", "witnesses"}
_RULE_KEYS = {field.name for field in dataclasses.fields(Rule)}
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError, RecursionError)


def dump_pack(pack: Pack) -> str:
    """Return the text of a pack's file."""
    header = {"format": FORMAT, "library": pack.library, "modules": pack.modules, "versions": pack.versions}
    header |= {"requires": pack.requires, "names": dict(pack.names), "nicknames": dict(pack.nicknames)}
    rules = ",\n".join(_compact(_fields(rule)) for rule in pack.rules)
    entries = sorted({**pack.api.entries, **_with_sources(pack)}.items())
    api = ",\n".join(f"{_compact(path)}:{_compact(entry.target or _fields(entry))}" for path, entry in entries)
    return f'{_compact(header)[:-1]},\n"rules":[\n{rules}\n],\n"api":{{\n{api}\n}}}}\n'


def _with_sources(pack: Pack) -> dict[str, Entry]:
    """Return the entries of the classes that have rules. Working this out for each run would take too long."""
    guards = (term.name for rule in pack.rules for _, guard in rule.where for term in parse_guard(guard).terms)
    named = {*guards, *(path for rule in pack.rules for path in (rule.subject, rule.subject.rpartition(".")[0]))}
    classes = {path: entry for path in named if (entry := pack.api.entries.get(path)) and entry.kind is Kind.CLASS}
    found = {path: pack.api.sources(path) for path in classes}
    few = {path: sources if len(sources) <= MOST_SOURCES else () for path, sources in found.items()}
    return {path: dataclasses.replace(entry, sources=few[path]) for path, entry in classes.items()}


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), default=_fields)


def _fields(record: Any) -> dict[str, object]:
    values = ((field.name, getattr(record, field.name)) for field in dataclasses.fields(record))
    return {key: dict(value) if key in _PAIRS else value for key, value in values if value}


def read_pack(path: Path) -> Pack:
    """Read a pack's file. One that codemend does not ship is a third party's, and is checked in full."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise CodemendError(f"{path}: {error.strerror}") from None
    return load_pack(data, str(path), shipped=path.parent == SHIPPED)


def load_pack(data: bytes, origin: str, *, shipped: bool = False) -> Pack:
    """Decode a pack. Errors name `origin`."""
    try:
        document = json.loads(data)
        if document["format"] != FORMAT:
            raise CodemendError(f"{origin}: pack format {document['format']!r} needs a newer codemend")
        pack = pack_from_fields(document)
        if not shipped:
            _vet(pack, document, origin)
    except _MALFORMED as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise CodemendError(f"{origin}: not a valid pack ({cause}); rebuild it with `codemend learn`") from None
    return pack


def pack_from_fields(document: dict[str, Any]) -> Pack:
    return Pack(
        library=document["library"],
        modules=tuple(document["modules"]),
        versions=tuple(document.get("versions", ())),
        rules=tuple(map(rule_from_fields, document.get("rules", ()))),
        api=Api({path: entry_from_fields(fields) for path, fields in document.get("api", {}).items()}),
        requires=tuple(document.get("requires", ())),
        names=tuple(document.get("names", {}).items()),
        nicknames=tuple(document.get("nicknames", {}).items()),
    )


def rule_from_fields(fields: Mapping[str, Any]) -> Rule:
    """Build a rule from its keys in a JSON or TOML file."""
    values = dict(fields)
    for key in values.keys() & _PAIRS:
        values[key] = tuple(values[key].items())
    for key in values.keys() & _LISTS:
        values[key] = tuple(values[key])
    if "proof" in values:
        values["proof"] = Proof(values["proof"])
    values["witnesses"] = tuple(map(Witness, values.get("witnesses", ())))
    return Rule(**values)


def check_fields(fields: Mapping[str, Any]) -> None:
    """Raise ValueError, naming the key, unless these are a rule's keys with values of the right types."""
    for key, value in fields.items():
        if key not in _RULE_KEYS:
            raise ValueError(f'unknown key "{key}"; the keys are {", ".join(sorted(_RULE_KEYS))}')
        if key in _PAIRS:
            if not isinstance(value, dict) or not all(isinstance(v, str) for v in value.values()):
                raise ValueError(f'"{key}" must be a table of strings')
        elif key in _LISTS:
            if not isinstance(value, list) or not all(isinstance(v, str) for v in value):
                raise ValueError(f'"{key}" must be a list of strings')
        elif not isinstance(value, str):
            raise ValueError(f'"{key}" must be a string in quotes')
        elif key not in ("old", "new", "reason") and not value.isprintable():
            raise ValueError(f'"{key}" must be one line of printable text')
        elif key in ("since", "removed", "until", "available"):
            ordinal(value)
        elif key == "url" and not value.startswith(("https://", "http://")):
            raise ValueError('"url" must start with https:// or http://')


def _vet(pack: Pack, document: dict[str, Any], origin: str) -> None:
    paths = [
        *pack.modules,
        *pack.requires,
        *(text for pair in pack.nicknames for text in pair),
        *dict(pack.names).values(),
    ]
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]*", pack.library) or isinstance(document["modules"], str):
        raise ValueError("its library must be a normalised name, and its modules a list")
    if not all(part.isidentifier() for path in paths for part in path.split(".")):
        raise ValueError("its modules, names and nicknames must be Python names")
    if pack.library != "python" and (taken := sys.stdlib_module_names.intersection(pack.modules)):
        raise ValueError(f"it claims {min(taken)}, which is the standard library's")
    for version in pack.versions:
        ordinal(version)
    for entry in pack.api.entries.values():
        for version in filter(None, [entry.added, entry.removed, *dict(entry.signatures)]):
            ordinal(version)
        if not all(re.fullmatch(r"[\w\s,*/=.]*", text) for text in [*entry.bases, *dict(entry.signatures).values()]):
            raise ValueError("a signature or a base class holds more than names")
        for text in [entry.type or "Any", *(case.type for case in entry.cases)]:
            parse_type(text)
        for _, text in (guard for case in entry.cases for guard in case.when):
            parse_guard(text)
    ours: set[tuple[str, str | None]] | None = None
    for number, (rule, fields) in enumerate(zip(pack.rules, document["rules"], strict=True), 1):
        try:
            check_fields(fields)
            validate(rule)
        except ValueError as error:
            raise CodemendError(f"{origin}: rule {number}: {error}") from None
        foreign = rule.subject.partition(".")[0] not in pack.modules
        reason = f"{rule.subject} is not in the pack's modules" if foreign else None
        if reason := reason or objection(rule, {*pack.modules, *pack.requires}, trusted=False):
            # A feed may carry a newer copy of a shipped pack, with the rewrites that we already ship.
            ours = _shipped_rewrites(pack.library) if ours is None else ours
            if (rule.old, rule.new) not in ours:
                raise CodemendError(f"{origin}: rule {number}: {reason}")


def _shipped_rewrites(library: str) -> set[tuple[str, str | None]]:
    paths = [path for path in SHIPPED.glob("*.json") if path.stem == library]
    return {(rule.old, rule.new) for path in paths for rule in read_pack(path).rules}


def entry_from_fields(fields: str | dict[str, Any]) -> Entry:
    if isinstance(fields, str):
        return Entry(Kind.ALIAS, target=fields)
    return Entry(
        kind=Kind(fields["kind"]),
        type=fields.get("type"),
        cases=tuple(Case(tuple(c["when"].items()), c["type"]) for c in fields.get("cases", ())),
        signatures=tuple(fields.get("signatures", {}).items()),
        bases=tuple(fields.get("bases", ())),
        sources=tuple(fields.get("sources", ())),
        attached=bool(fields.get("attached")),
        added=fields.get("added"),
        removed=fields.get("removed"),
    )
