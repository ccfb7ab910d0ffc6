"""Update this project's packs from a team's feed, which `codemend learn --feed` writes."""

import argparse
from pathlib import Path

from codemend.cli.terminal import counted, printable
from codemend.errors import CodemendError
from codemend.learn.feed import mirror
from codemend.learn.fetch.feeds import open_feed
from codemend.project.packs import FEED_FOLDER
from codemend.project.roots import find_root
from codemend.project.writing import write_file


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="the feed's address, or its folder")


def run(args: argparse.Namespace) -> int:
    try:
        changes = mirror(find_root(Path.cwd()) / FEED_FOLDER, *open_feed(args.url), write_file)
    except CodemendError as error:
        raise CodemendError(f"{error}; the packs are as they were") from None
    for verb, libraries in [("Added", changes.added), ("Updated", changes.updated), ("Removed", changes.removed)]:
        if libraries:
            print(printable(f"{verb} {', '.join(libraries)}"))
    total = len(changes.added + changes.updated + changes.unchanged)
    print(f"{counted(total, 'pack')} in {FEED_FOLDER.as_posix()}, up to date")
    return 0
