"""Deciding which sources to read, and building the pack from them."""

import contextlib
import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

from codemend.catalog.api import Api
from codemend.catalog.pack import Pack
from codemend.catalog.packfile import SHIPPED, dump_pack
from codemend.catalog.rule import Witness
from codemend.errors import CodemendError
from codemend.learn.build import build_pack
from codemend.learn.fetch.index import Index
from codemend.learn.fetch.installed import is_direct, read_installed
from codemend.learn.fetch.inventory import stubs
from codemend.learn.fetch.selection import find
from codemend.learn.gather.given import newest_noted, read_source
from codemend.learn.gather.inputs import Inputs, Reporter
from codemend.learn.gather.published import read_published
from codemend.learn.gather.request import Request
from codemend.learn.release import Release
from codemend.learn.survey import Survey

_ADVICE = "add --from with its code, or --index to take that from pip's index"


@dataclass(frozen=True)
class Learned:
    pack: Pack
    notes_from: tuple[str, ...]
    """Where release notes were found."""


def learn(request: Request, index: Index, report: Reporter) -> Learned:
    """Build a library's pack. A site or a repository that cannot be read is a warning; a failed download raises."""
    inputs = Inputs(request, index, report)
    for source in request.sources:
        read_source(inputs, source)
    # A private name must not reach a public index, where a stranger may also have taken it.
    is_private = request.sources or request.is_local or (request.installed and is_direct(request.installed))
    is_published = (request.use_index or not is_private) and read_published(inputs)
    has_code = bool(inputs.surveys) or _read_installed(inputs)
    if not has_code:
        _read_documented_names(inputs)
    if request.version and not find(request.version, inputs.surveys):
        given = ", ".join(map(str, sorted(inputs.surveys)))
        raise CodemendError(f"{request.library}=={request.version}: its sources give only {given}")

    report.progress("merging")
    surveys = [inputs.surveys[version] for version in sorted(inputs.surveys)]
    _report_unreadable(surveys[-1], report)
    pack = build_pack(request.library, surveys, [note for notes in inputs.notes.values() for note in notes])
    if not has_code and (SHIPPED / f"{request.library}.json").exists():
        pack = replace(pack, api=Api({}))  # Bare names would hide the shipped signatures and types.
    if request.previous and not inputs.is_complete:
        pack = _with_earlier_notes(pack, request.previous)
    if is_published and not is_private:
        with contextlib.suppress(OSError):
            (receipt := _receipt(pack, index)).parent.mkdir(parents=True, exist_ok=True)
            receipt.touch()
    carried = [f"release {survey.version}" for survey in surveys if survey.notes]
    return Learned(pack, tuple(inputs.notes or carried[-1:]))


def came_from_index(pack: Pack | None, index: Index) -> bool:
    """Whether this machine learned that very pack from the index alone, so that its name is no secret there."""
    return pack is not None and _receipt(pack, index).exists()


def _receipt(pack: Pack, index: Index) -> Path:
    return index.cache / "receipts" / hashlib.sha256(dump_pack(pack).encode()).hexdigest()


def _report_unreadable(survey: Survey, report: Reporter) -> None:
    if unreadable := sorted(survey.snapshot.unreadable.items()):
        others = f" (and {len(unreadable) - 1} more)" if unreadable[1:] else ""
        report.warn(f"in {survey.version}, {unreadable[0][0]} was {unreadable[0][1]}{others}")


def _read_installed(inputs: Inputs) -> bool:
    request = inputs.request
    if request.installed:
        release = read_installed(request.library, request.installed)
        if not request.version or find(request.version, [release.version]):
            inputs.add_release(release)
    return bool(inputs.surveys)


def _read_documented_names(inputs: Inputs) -> None:
    newest = newest_noted(note for notes in inputs.notes.values() for note in notes)
    for inventory in inputs.inventories:
        if (files := stubs(inventory)) and (version := inputs.request.version or inventory.version or newest):
            inputs.report.warn(f"only the documentation was read; for a fuller pack, {_ADVICE}")
            inputs.add_release(Release(inputs.library, version, files))
            return
    raise CodemendError(f"{inputs.library}: no source gave its code; {_ADVICE}")


def _with_earlier_notes(pack: Pack, previous: Pack) -> Pack:
    """Keep what notes taught an earlier run and not this one, so that a site's bad day loses no rule."""

    def noted(source: Pack) -> set[str]:
        return {rule.symbol for rule in source.rules if Witness.NOTES in rule.witnesses}

    lost = noted(previous) - noted(pack)
    rules = [rule for rule in pack.rules if rule.symbol not in lost] + [r for r in previous.rules if r.symbol in lost]
    return replace(pack, rules=tuple(rules))
