"""Labelled items: pointers and labels from the repository, joined to texts from the pinned releases."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from codemend.errors import CodemendError
from codemend.learn.fetch.index import default_cache
from codemend_lab.dataset.sampling import draw, draw_extra
from codemend_lab.dataset.sources import Source, read_sources
from codemend_lab.dataset.texts import Text, digest
from codemend_lab.parsing.examples import Example

DATA = Path(__file__).parents[3] / "data" / "notes"
FILES = ("sample.jsonl", "extra.jsonl")

Record = Mapping[str, Any]


@dataclass(frozen=True)
class Change:
    """A deprecated value, a new default or a move to keyword-only. `old` and `new` are Python source."""

    kind: str
    function: str | None
    parameter: str | None
    old: str | None
    new: str | None


@dataclass(frozen=True)
class Item:
    """A text with its labels, which docs/notes-data.md defines."""

    id: str
    library: str
    version: str | None
    source: str
    source_kind: str
    text: str
    deprecated: tuple[str, ...]
    replacement: tuple[str | None, ...]
    uncued: tuple[str, ...]
    unit: str
    kind: str
    workaround: str
    changes: tuple[Change, ...]

    @property
    def example(self) -> Example:
        return Example.from_record(asdict(self))


def load(
    *, extra: bool = False, data: Path = DATA, cache: Path | None = None, archives: Path | None = None
) -> list[Item]:
    """Return the random sample, or with `extra` the further notes that are only for training.

    Texts that `cache` lacks are restored from the releases in `archives`, which are downloaded if need be.
    """
    records = read_records(data / FILES[extra])
    saved = (cache or default_cache()) / "notes"
    items: dict[str, Item] = {}
    for source in read_sources(data / "sources.toml"):
        own = [record for record in records if record["library"] == source.library]
        texts = _restored(source, own, saved / f"{source.sha256}.json", archives or default_archives())
        items |= {record["id"]: _item(record, source, texts[_key(record)]) for record in own}
    return [items[record["id"]] for record in records]


def unlabelled(data: Path, archives: Path) -> Iterator[Record]:
    """Draw again, and yield each text that has no labels yet, with its pointer and the file it belongs in."""
    excluded = set((data / "excluded.txt").read_text("utf-8").split())
    labelled = {(record["library"], record["hash"]) for name in FILES for record in read_records(data / name)}
    for source in read_sources(data / "sources.toml"):
        texts = source.texts(archives)
        sample = draw(texts, source.sample, excluded)
        for name, drawn in zip(FILES, (sample, draw_extra(texts, source.extra, excluded, sample)), strict=True):
            for text in drawn:
                pointer = {"path": text.path, "position": text.position, "hash": digest(text.text)}
                if (source.library, pointer["hash"]) not in labelled:
                    yield {"file": name, "library": source.library, **pointer, "text": text.text}


def default_archives() -> Path:
    return default_cache() / "archives"


def second_labels(items: Iterable[Item], data: Path = DATA) -> list[tuple[Item, Item]]:
    """Pair each item that was labelled twice with a copy that has its second labels."""
    records = {record["id"]: record for record in read_records(data / "second.jsonl")}
    return [(item, replace(item, **_labels(records[item.id]))) for item in items if item.id in records]


def read_records(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def _key(record: Record) -> str:
    return f"{record['path']} {record['position']} {record['hash']}"


def _restored(source: Source, records: Sequence[Record], saved: Path, archives: Path) -> dict[str, Text]:
    texts = {}
    if saved.exists():
        texts = {key: Text(**fields) for key, fields in json.loads(saved.read_text("utf-8")).items()}
    missing = [record for record in records if _key(record) not in texts]
    if not missing:
        return texts
    offered = defaultdict(list)
    for text in source.texts(archives):
        offered[text.path, digest(text.text)].append(text)
    for record in missing:
        # The position only tells repeats apart, so the reader is free to find more notes or fewer.
        matches = offered[record["path"], record["hash"]]
        if not matches:
            raise CodemendError(f"item {record['id']}: the reader no longer finds its text in {record['path']}")
        texts[_key(record)] = min(matches, key=lambda text: abs(text.position - record["position"]))
    saved.parent.mkdir(parents=True, exist_ok=True)
    partial = saved.with_suffix(".partial")
    partial.write_text(json.dumps({key: asdict(text) for key, text in texts.items()}), "utf-8")
    partial.replace(saved)
    return texts


def _labels(record: Record) -> dict[str, Any]:
    lists = {name: tuple(record[name]) for name in ("deprecated", "replacement", "uncued")}
    return {**lists, "unit": record["unit"], "kind": record["kind"]}


def _item(record: Record, source: Source, text: Text) -> Item:
    return Item(
        id=record["id"],
        library=source.library,
        version=text.version,
        source=f"{source.archive}:{text.path}",
        source_kind=text.source_kind,
        text=text.text,
        workaround=record["workaround"],
        changes=tuple(Change(**change) for change in record.get("changes", ())),
        **_labels(record),
    )
