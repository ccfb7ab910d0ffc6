"""The options that say which project, environment and packs are meant."""

import argparse
from typing import Any

from codemend.project.settings import KEYS


def add_project_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--target", action="append", metavar="NAME==VERSION", help="the version to work with, or `latest`; repeatable")
    add("--python", metavar="INTERPRETER", help="the interpreter or environment whose installed versions count")
    add("--rules", action="append", metavar="FILE", help="another pack or TOML rule file; repeatable")


def given_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the arguments that have a twin under `[tool.codemend]`."""
    return {key: value for key, value in vars(args).items() if key in KEYS and value is not None}
