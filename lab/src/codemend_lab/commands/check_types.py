"""Run a library's own examples, and compare the classes of their values with the types that its pack gives."""

import argparse
from collections import Counter
from pathlib import Path

from codemend.catalog.packfile import SHIPPED, load_pack
from codemend.catalog.shelf import Shelf
from codemend.errors import CodemendError
from codemend_lab.packs.type_check import Verdict, compare, observe


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("library")
    parser.add_argument("scripts", nargs="*", type=Path, help="programs to run instead of the docstrings' examples")
    parser.add_argument("--python", type=Path, required=True, help="an interpreter that has the library")
    parser.add_argument("--packs", type=Path, default=SHIPPED, help="a folder of packs; by default, the shipped ones")
    parser.add_argument("--show", type=int, default=10, metavar="N", help="how many of the commonest faults to list")


def run(args: argparse.Namespace) -> int:
    packs = (load_pack(path.read_bytes(), str(path), shipped=True) for path in sorted(args.packs.glob("*.json")))
    shelf = Shelf(packs, shipped=False)
    if args.library not in shelf.libraries:
        raise CodemendError(f"{args.packs} has no pack for {args.library}")
    observations = observe(args.python, shelf.header(args.library).modules[0], args.scripts)
    comparisons = list(compare(shelf, args.library, observations))
    counts = Counter(comparison.verdict for comparison in comparisons)
    print(f"{len(comparisons):,} expressions in {len(observations):,} programs")
    for verdict in Verdict:
        print(f"{counts[verdict] / max(len(comparisons), 1):7.1%}  {verdict}")
        if verdict in (Verdict.MISSING, Verdict.WRONG):
            causes = Counter((c.cause, c.seen) for c in comparisons if c.verdict is verdict and c.cause)
            for (cause, seen), count in causes.most_common(args.show):
                print(f"{count:12}  {cause} gave {seen}")
    return 0
