"""Runs example programs inside a release's environment, so it needs only the standard library of Python 3.8.

It reads one job from standard input and prints a line of outcomes for each program. The libraries are imported once,
and each program gets a fork, so that none sees another's imports, options or warning registry.
"""

from __future__ import annotations

import collections.abc
import contextlib
import hashlib
import io
import itertools
import json
import os
import random
import re
import signal
import sys
import types
import warnings
from typing import Any

SECONDS_PER_PROGRAM = 120
MAX_ITEMS = 10_000
MAX_DEPTH = 8
SHOWN_CHARACTERS = 400


def describe(value: Any, observe: Any, depth: int = 0) -> object:
    """Return plain data that is equal for two values only if a program could not tell them apart."""

    def each(items: Any) -> list[object]:
        return [describe(item, observe, depth + 1) for item in itertools.islice(items, MAX_ITEMS)]

    # pandas picks between these classes for the same labels, and the dtype tells the rest.
    kind = re.sub(r"^(Range|U?Int64|Float64)Index$", "Index", type(value).__name__)
    if type(value) in (str, bytes, int, float, complex, bool, type(None)):
        return repr(value)
    if depth > MAX_DEPTH:
        return kind
    parts = observe(value)
    if parts is NotImplemented:
        parts = _array_parts(value)
    if parts is not NotImplemented:
        return [kind, *each(parts)]
    if isinstance(value, types.ModuleType):
        return f"module {value.__name__}"
    if isinstance(value, (type, types.FunctionType, types.MethodType)):
        # functools.wraps copies a name, so only the code tells a wrapper from what it wraps.
        code = getattr(value, "__code__", None)
        return [value.__module__, value.__qualname__, code and (os.path.basename(code.co_filename), code.co_name)]
    if isinstance(value, collections.abc.Mapping):
        return [kind, *each(value.items())]
    if isinstance(value, (set, frozenset)):
        return [kind, *sorted(each(value), key=repr)]
    if isinstance(value, (list, tuple)):
        return [kind, *each(value)]
    if isinstance(value, collections.abc.Iterator):
        return ["iterator", *each(value)]
    if repr(value) == object.__repr__(value):
        return [kind, *each(sorted(getattr(value, "__dict__", {}).items()))]
    return [kind, re.sub(r" at 0x[0-9a-f]+", "", repr(value))]


def _array_parts(value: Any) -> Any:
    """Take apart the values that every scientific library returns, whose own `repr` rounds and abbreviates."""
    numpy, pandas = sys.modules.get("numpy"), sys.modules.get("pandas")
    if numpy and isinstance(value, numpy.ndarray):
        return [str(value.dtype), value.shape, value.flags.writeable, value.ravel().tolist()]
    if numpy and isinstance(value, numpy.generic):
        return [str(value)]
    if pandas and isinstance(value, pandas.DataFrame):
        columns = [value.iloc[:, position] for position in range(value.shape[1])]
        return [value.index, value.columns, *([str(column.dtype), *column] for column in columns)]
    if pandas and isinstance(value, pandas.Series):
        return [value.index, value.name, str(value.dtype), *value]
    if pandas and isinstance(value, pandas.Index):
        return [list(value.names), str(value.dtype), repr(getattr(value, "freq", None)), *value]
    return NotImplemented


def _brief(description: object) -> str:
    text = str(description).replace("'", "")
    return f"{text[:SHOWN_CHARACTERS]} #{hashlib.sha256(repr(description).encode()).hexdigest()[:8]}"


def _generators() -> list[Any]:
    numpy = sys.modules.get("numpy")
    return [random, numpy.random] if numpy else [random]


def _is_deprecation(warning: warnings.WarningMessage) -> bool:
    names = f"{warning.category.__mro__} {warning.message}".lower()
    return issubclass(warning.category, FutureWarning) or "deprecat" in names


def run_once(code: types.CodeType, sources: list[str], scope: dict[str, Any]) -> dict[str, Any] | None:
    """Return what one call of the program's `example` did, or None if this release cannot build the inputs."""
    try:
        arguments = [eval(source, scope) for source in sources]
    except Exception:
        return None
    for generator in _generators():
        generator.seed(0)
    observe = scope.get("observe", lambda value: NotImplemented)
    result, error, output, names = None, None, io.StringIO(), dict(scope)
    with warnings.catch_warnings(record=True) as caught, contextlib.redirect_stdout(output):
        warnings.simplefilter("always")
        try:
            exec(code, names)
            result = names["example"](*arguments)
            if isinstance(result, collections.abc.Iterator):
                result = iter(list(itertools.islice(result, MAX_ITEMS)))
        except Exception as raised:
            result, error = str(raised), type(raised).__name__
    return {
        "result": _brief(describe(result, observe)),
        "error": error,
        "arguments": _brief([[argument is result, describe(argument, observe)] for argument in arguments]),
        "effects": _brief([output.getvalue(), [generator.random() for generator in _generators()]]),
        "warnings": sorted({str(w.message).strip()[:SHOWN_CHARACTERS] for w in caught if _is_deprecation(w)}),
    }


def main() -> None:
    job = json.load(sys.stdin)
    warnings.simplefilter("ignore")
    scope: dict[str, Any] = {"__name__": "example"}
    # Libraries write to standard output from C and from child processes, so the answers need a channel of their own.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    exec(job["setup"], scope)
    for source, inputs in job["programs"]:
        if os.fork():
            if os.wait()[1]:
                print("null", file=answers, flush=True)
            continue
        signal.alarm(SECONDS_PER_PROGRAM)
        code = compile(source, "<example>", "exec")
        print(json.dumps([run_once(code, sources, scope) for sources in inputs]), file=answers, flush=True)
        os._exit(0)


if __name__ == "__main__":
    main()
