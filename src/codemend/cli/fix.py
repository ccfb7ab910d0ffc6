"""Apply safe fixes in place, and list what is left. Exit status: 0 nothing left, 1 findings left, 2 an error."""

import argparse

from codemend.cli import checking


def configure(parser: argparse.ArgumentParser) -> None:
    switch = argparse.BooleanOptionalAction
    parser.add_argument("--unsafe", action=switch, help="also apply the fixes that need review")
    parser.add_argument("--diff", action=switch, help="print the changes and write nothing")
    checking.add_options(parser)


def run(args: argparse.Namespace) -> int:
    return checking.run(args, fix=True)
