"""Read notes as JSON Lines on standard input, and write what each one deprecates."""

import argparse
import json
import sys
from dataclasses import asdict

from codemend.errors import CodemendError

_EXAMPLE = '{"library": "acme", "text": "`load()` is deprecated."}'


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--beam", action="store_true", help="add every reading found, under `readings`")
    parser.epilog = f"Each line of input is an object such as {_EXAMPLE}"


def run(args: argparse.Namespace) -> int:
    """Answer every line that is not blank. A bad one gets an `error`, so the lines stay paired."""
    from codemend.notes import Reading, parse

    def fields(reading: Reading) -> dict[str, object]:
        return {
            "deprecated": [old for old, _ in reading.pairs],
            "replacement": [new for _, new in reading.pairs],
            "tree": reading.tree,
            "confidence": round(reading.confidence, 3),
        }

    status = 0
    for number, line in enumerate(sys.stdin.buffer, 1):
        if not line.removeprefix(b"\xef\xbb\xbf").strip():
            continue
        try:
            result = parse(*_note(line))
        except CodemendError as error:
            print(f"error: line {number}: {error}", file=sys.stderr)
            answer = fields(Reading((), 0.0)) | {"changes": [], "error": str(error)}
            status = 2
        else:
            answer = fields(result.readings[0]) | {"changes": [asdict(change) for change in result.changes]}
            if args.beam:
                answer["readings"] = [fields(reading) for reading in result.readings]
        print(json.dumps(answer), flush=True)
    return status


def _note(line: bytes) -> tuple[str, str]:
    """Return the text and the library of one line of input."""
    try:
        note = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise CodemendError("not UTF-8; save the input in that encoding") from None
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg}: column {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
        raise CodemendError(f"not JSON ({cause}); expected one object a line, such as {_EXAMPLE}") from None
    for key in ("library", "text"):
        if not isinstance(note, dict) or not isinstance(note.get(key), str):
            raise CodemendError(f'expected an object with a string "{key}", such as {_EXAMPLE}')
    return note["text"], note["library"]
