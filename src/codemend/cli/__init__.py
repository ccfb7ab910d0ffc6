"""The `codemend` command. Each subcommand is a module with `configure` and `run`, imported when it is used."""

import argparse
import atexit
import contextlib
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from codemend import __version__
from codemend.cli.terminal import complain
from codemend.errors import CodemendError
from codemend.project.faults import describe_fault

COMMANDS = {
    "check": "report uses of deprecated and removed APIs",
    "fix": "rewrite those uses",
    "explain": "show one rule",
    "learn": "build a rule pack from a library's releases",
    "parse": "read what release notes deprecate",
    "sync": "update packs from a team's feed",
}

ERROR, INTERRUPTED, CLOSED_PIPE = 2, 130, 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CodemendError(f"{message}; see `{self.prog} --help`")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    # Packs and trees are many small objects, which the collector would visit again and again, and once more at exit.
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)
    # The models' matrices are so small that NumPy's threads only spin.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _dispatch(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except CodemendError as error:
        complain(str(error))
        return ERROR
    except KeyboardInterrupt:
        complain("interrupted; no file is left half written")
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return CLOSED_PIPE
    except Exception as error:
        fault = describe_fault(error)
        complain(str(error) if isinstance(error, OSError) else fault)
        _discard_output()
        return ERROR
    return status


def _dispatch(arguments: Sequence[str]) -> int:
    outer = _Parser(
        prog="codemend",
        usage="codemend COMMAND [OPTION...]",
        description="Keeps Python code current. Every command takes --help.\n\ncommands:\n"
        + "\n".join(f"  {name:<9}{summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    outer.add_argument("command", choices=COMMANDS, metavar="COMMAND", help=argparse.SUPPRESS)
    outer.add_argument("--version", action="version", version=f"codemend {__version__}")
    if not arguments:
        outer.print_help(sys.stderr)
        return ERROR
    name = outer.parse_args(arguments[:1]).command
    command = importlib.import_module(f"{__name__}.{name}")
    parser = _Parser(prog=f"codemend {name}", description=command.__doc__, allow_abbrev=False)
    command.configure(parser)
    parse = parser.parse_args if "--" in arguments else parser.parse_intermixed_args
    return int(command.run(parse(arguments[1:])))


def _discard_output() -> None:
    """Python flushes standard output at exit, and would fail once more."""
    with contextlib.suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
