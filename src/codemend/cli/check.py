"""Report uses of deprecated and removed APIs. Exit status: 0 none, 1 some, 2 an error."""

import argparse

from codemend.cli import checking


def configure(parser: argparse.ArgumentParser) -> None:
    checking.add_options(parser)


def run(args: argparse.Namespace) -> int:
    return checking.run(args, fix=False)
