"""The `codemend-lab` command. Each module of `commands` is a subcommand with `configure` and `run`."""

import argparse
import importlib
import pkgutil
import sys

from codemend.errors import CodemendError
from codemend_lab import commands


def main() -> int:
    names = [module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)]
    outer = argparse.ArgumentParser(prog="codemend-lab", description="Build and measure codemend's data.")
    outer.add_argument("command", choices=names, help="add --help for its options")
    name = outer.parse_args(sys.argv[1:2]).command
    command = importlib.import_module(f"{commands.__name__}.{name.replace('-', '_')}")
    parser = argparse.ArgumentParser(prog=f"codemend-lab {name}", description=command.__doc__)
    command.configure(parser)
    try:
        return int(command.run(parser.parse_args(sys.argv[2:])))
    except CodemendError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
