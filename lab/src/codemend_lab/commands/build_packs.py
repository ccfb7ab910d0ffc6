"""Rebuild the shipped packs from their pinned releases, and count what they hold."""

import argparse
import sys
from pathlib import Path

from codemend.catalog.packfile import SHIPPED
from codemend.learn.fetch.index import default_cache
from codemend_lab.packs.building import finished_pack, learned_pack, write_pack
from codemend_lab.packs.census import contents_table, witness_table
from codemend_lab.packs.pins import pinned_libraries, read_pins


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help="by default, all that are pinned")
    parser.add_argument("--out", type=Path, default=SHIPPED, help="where to write; by default, over the shipped packs")
    parser.add_argument("--cache", type=Path, default=default_cache() / "lab", help="for surveys and learned packs")
    parser.add_argument("--downloads", type=Path, default=default_cache() / "archives", help="for the pinned files")
    parser.add_argument("--reuse", action="store_true", help="apply the overrides to the packs that were last learned")


def run(args: argparse.Namespace) -> int:
    learned, finished = [], []
    for pins in list(map(read_pins, args.libraries or pinned_libraries())):
        learned.append(learned_pack(pins, args.downloads, args.cache, reuse=args.reuse))
        finished.append(finished_pack(learned[-1], pins))
        write_pack(finished[-1], args.out / f"{pins.library}.json")
        print(f"{pins.library}: {len(finished[-1].rules):,} rules", file=sys.stderr)
    print(contents_table(finished), witness_table(learned), sep="\n\n")
    return 0
