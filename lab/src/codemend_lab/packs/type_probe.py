"""Runs programs and records the classes of their expressions' values.

This file is run by the interpreter that has the library, so it imports nothing of ours:
`python type_probe.py RESULT PACKAGE [SCRIPT...]`. The programs are the scripts, or else the examples in the
package's docstrings.
"""

import ast
import contextlib
import doctest
import importlib.util
import io
import json
import re
import signal
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

SECONDS_A_STATEMENT = 2

_CUSTOMARY_IMPORTS = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "nx": "networkx"}
_REACHES_OUT = re.compile(
    r"fetch_|download|urlopen|https?:|s3:|/tmp|clipboard|datasets\.(?:face|ascent|electro)|\.test\("
)
_SIDE_EFFECTS = ("socket.", "subprocess.Popen", "os.system", "os.fork", "os.exec", "os.posix_spawn", "webbrowser.")


class _Recorder(ast.NodeTransformer):
    """Wraps each call, attribute, subscript and operation, so that its value is seen."""

    def __init__(self) -> None:
        self.seen: dict[str, set[tuple[str, ...]]] = defaultdict(set)

    def record(self, position: str, value: object) -> object:
        self.seen[position].add(tuple(cls.__name__ for cls in type(value).__mro__))
        return value

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.JoinedStr | ast.pattern):
            return node
        self.generic_visit(node)
        observed = isinstance(node, ast.Call | ast.Attribute | ast.Subscript | ast.BinOp | ast.Compare)
        if not observed or not isinstance(node, ast.expr) or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return node
        return ast.copy_location(
            ast.Call(ast.Name("__seen__", ast.Load()), [ast.Constant(position(node)), node], []), node
        )


def position(node: ast.expr) -> str:
    return f"{node.lineno}:{node.col_offset}:{node.end_lineno}:{node.end_col_offset}"


def _examples(package: str) -> Iterator[str]:
    spec = importlib.util.find_spec(package)
    assert spec and spec.origin, f"{package} is not installed"
    for path in sorted(Path(spec.origin).parent.rglob("*.py")):
        if "tests" not in path.parts:
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Constant) and isinstance(node.value, str) and ">>> " in node.value:
                    with contextlib.suppress(ValueError):
                        text = "".join(example.source for example in doctest.DocTestParser().get_examples(node.value))
                        used = ((name, module) for name, module in _CUSTOMARY_IMPORTS.items() if f"{name}." in text)
                        yield "".join(f"import {module} as {name}\n" for name, module in used) + text


def _observe(text: str) -> dict[str, list[tuple[str, ...]]]:
    """Run a program until it fails, as what follows would see stale values."""
    recorder = _Recorder()
    names: dict[str, Any] = {"__seen__": recorder.record, "__name__": "__main__"}
    with contextlib.suppress(Exception, SystemExit), contextlib.redirect_stdout(io.StringIO()):
        for statement in ast.parse(text).body:
            module = ast.fix_missing_locations(ast.Module([statement], []))
            signal.alarm(SECONDS_A_STATEMENT)
            exec(compile(ast.unparse(ast.fix_missing_locations(recorder.visit(module))), "<example>", "exec"), names)
    signal.alarm(0)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    return {place: sorted(classes) for place, classes in recorder.seen.items()}


def _refuse(event: str, _: object) -> None:
    if event.startswith(_SIDE_EFFECTS):
        raise PermissionError(event)


def _time_out(*_: object) -> NoReturn:
    raise TimeoutError


def main() -> None:
    result, package, *scripts = sys.argv[1:]
    warnings.simplefilter("ignore")
    programs = [Path(script).read_text(encoding="utf-8") for script in scripts] or list(
        dict.fromkeys(_examples(package))
    )
    for module in filter(importlib.util.find_spec, [package, "matplotlib"]):
        importlib.import_module("matplotlib.pyplot" if module == "matplotlib" else module)
    signal.signal(signal.SIGALRM, _time_out)
    sys.addaudithook(_refuse)
    runnable = (text for text in programs if scripts or not _REACHES_OUT.search(text))
    Path(result).write_text(json.dumps([(text, _observe(text)) for text in runnable]))


if __name__ == "__main__":
    main()
