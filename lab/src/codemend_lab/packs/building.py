"""A shipped pack: what the learner makes of the pinned releases, then the overrides."""

from dataclasses import replace
from pathlib import Path

from codemend.catalog.pack import Pack
from codemend.catalog.packfile import dump_pack, load_pack
from codemend.catalog.rule import Rule
from codemend.catalog.versions import ordinal
from codemend.learn.build import build_pack
from codemend_lab.packs.pins import Pins, pinned_notes, pinned_releases
from codemend_lab.packs.rule_overrides import apply_overrides
from codemend_lab.packs.type_overrides import apply_types


def learned_pack(pins: Pins, downloads: Path, cache: Path, *, reuse: bool) -> Pack:
    """Return the pack with no overrides. With `reuse`, the one that was last learned will do."""
    path = cache / "learned" / f"{pins.library}.json"
    if not (reuse and path.exists()):
        surveys = [release.survey(cache / "surveys") for release in pinned_releases(pins, downloads)]
        write_pack(build_pack(pins.library, surveys, pinned_notes(pins, downloads), trusted=True), path)
    return load_pack(path.read_bytes(), str(path), shipped=True)


def finished_pack(learned: Pack, pins: Pins) -> Pack:
    """Add the overrides, the recorded proofs and a link for every rule."""
    pack = apply_overrides(apply_types(learned))
    return replace(pack, rules=tuple(_with_link(rule, pins.documentation) for rule in pack.rules))


def write_pack(pack: Pack, path: Path) -> None:
    """Write a pack in one step, since `check` may be reading it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_text(dump_pack(pack), "utf-8", newline="\n")
    partial.replace(path)


def _with_link(rule: Rule, address: str) -> Rule:
    start = rule.since or rule.removed
    if rule.url or not start:
        return rule
    return replace(rule, url=address.format(major=ordinal(start).major, minor=ordinal(start).minor))
