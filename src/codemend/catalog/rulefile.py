"""Rules that people write, in TOML."""

import itertools
import re
import sys
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from codemend.catalog.pack import Pack
from codemend.catalog.packfile import check_fields, rule_from_fields
from codemend.catalog.pattern import derive_symbol, validate
from codemend.catalog.rule import Rule
from codemend.catalog.vetting import objection
from codemend.errors import CodemendError


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise CodemendError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise CodemendError(f"{path}: not UTF-8; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CodemendError(f"{path}: not valid TOML: {error}") from None


def read_rule_file(path: Path) -> list[Pack]:
    """Return a pack, without an API, for each top-level module that the file's rules are about."""
    document = read_toml(path)
    if unknown := document.keys() - {"library", "rule"}:
        raise CodemendError(f'{path}: unknown key "{min(unknown)}"; write each rule under [[rule]]')
    tables, library = document.get("rule", []), document.get("library", "")
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise CodemendError(f"{path}: write each rule under [[rule]], with double brackets")
    if not isinstance(library, str):
        raise CodemendError(f'{path}: "library" must be a string in quotes')
    by_module: dict[str, list[Rule]] = {}
    for number, table in enumerate(tables, 1):
        try:
            for rule in map(rule_from_table, expand(table)):
                by_module.setdefault(rule.subject.partition(".")[0], []).append(rule)
        except ValueError as error:
            raise CodemendError(f"{path}: rule {number}: {error}") from None

    def owner(module: str) -> str:
        return canonicalize_name(library or ("python" if module in sys.stdlib_module_names else module))

    return [Pack(owner(module), (module,), rules=tuple(rules)) for module, rules in by_module.items()]


def expand(table: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield a copy of the table for each combination of its `each` values, with every `$name` filled in."""
    each = table.get("each", {})
    if not isinstance(each, dict) or not all(isinstance(rows, list) for rows in each.values()):
        raise ValueError('"each" must be a table of lists')
    axes = []
    for key, rows in each.items():
        names = [name.strip() for name in key.split(",")]
        rows = [row if isinstance(row, list) else [row] for row in rows]
        if any(len(row) != len(names) for row in rows):
            raise ValueError(f'each row of "{key}" needs {len(names)} values')
        axes.append([dict(zip(names, map(str, row), strict=True)) for row in rows])
    for combination in itertools.product(*axes):
        values = {name: value for row in combination for name, value in row.items()}
        yield {key: _fill(value, values) for key, value in table.items() if key != "each"}


def _fill(value: Any, values: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {_fill(key, values): _fill(item, values) for key, item in value.items()}
    if isinstance(value, list):
        return [_fill(item, values) for item in value]
    if isinstance(value, str):
        return re.sub(r"\$(\w+)|\$\{(\w+)\}", lambda found: values.get(found[1] or found[2], found[0]), value)
    return value


def rule_from_table(table: Mapping[str, Any]) -> Rule:
    """Build one expanded rule. Raise ValueError, naming the cause, if it is wrong."""
    fields = {key: value for key, value in table.items() if key != "reason" and value != ""}
    check_fields(fields)
    if "old" not in fields:
        raise ValueError('"old" is missing')
    if "symbol" not in fields:
        fields["symbol"] = derive_symbol(fields["old"], fields.get("new"), tuple(fields.get("absent", ())))
    rule = rule_from_fields(fields)
    validate(rule)
    if reason := objection(rule, None, trusted=True):
        raise ValueError(reason)
    return rule
