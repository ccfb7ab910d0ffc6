"""Restore the labelled notes from their pinned releases, describe them, or draw more."""

import argparse
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from operator import attrgetter
from pathlib import Path

from codemend_lab.dataset.items import DATA, Item, default_archives, load, second_labels, unlabelled
from codemend_lab.dataset.tables import agreement, breakdown, paper_unit


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        choices=["restore", "report", "export", "draw"],
        help="restore the texts; report counts and agreement; export items; draw texts that lack labels",
    )
    parser.add_argument("--extra", action="store_true", help="report or export the notes that are only for training")
    parser.add_argument("--archives", type=Path, default=default_archives(), help="the folder of downloaded releases")


def run(args: argparse.Namespace) -> int:
    if args.action == "restore":
        sample, extra = (load(extra=extra, archives=args.archives) for extra in (False, True))
        print(f"Restored {len(sample):,} sampled items and {len(extra):,} more for training.")
    elif args.action == "report":
        _report(load(extra=args.extra, archives=args.archives))
    elif args.action == "export":
        for item in load(extra=args.extra, archives=args.archives):
            print(json.dumps(asdict(item)))
    else:
        for record in unlabelled(DATA, args.archives):
            print(json.dumps(record))
    return 0


def _report(items: Sequence[Item]) -> None:
    labels: dict[str, Callable[[Item], str]] = {
        "Library": attrgetter("library"),
        "Source": attrgetter("source_kind"),
        "Kind": attrgetter("kind"),
        "Unit": paper_unit,
        "Workaround": attrgetter("workaround"),
    }
    for title, label in labels.items():
        print(*breakdown(title, items, label), "", sep="\n")
    print(f"{len(items):,} items, {sum(bool(item.deprecated) for item in items):,} in the grammar.")
    if labellings := second_labels(items):
        found = agreement(labellings)
        print(f"{found.items} labelled twice, {found.in_grammar} in the grammar by either labelling.")
        print(f"Exact match {found.exact}%, subtree F1 {found.f1}.")
        print(
            f"Kappa: in the grammar or not {found.kappa_in_grammar:.2f}, "
            f"kind {found.kappa_kind:.2f}, unit {found.kappa_unit:.2f}."
        )
