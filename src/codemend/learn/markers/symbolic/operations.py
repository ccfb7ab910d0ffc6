"""Tests, items and texts of symbolic values."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Hashable

from codemend.learn.markers.symbolic.logic import FALSE, TRUE, Atom, Exhausted, Formula, Test, any_of, constant
from codemend.learn.markers.symbolic.values import (
    HOLE,
    MAX_OPTIONS,
    MISSING,
    Argument,
    Choice,
    Closure,
    Group,
    Instance,
    Keywords,
    Options,
    Partial,
    Record,
    Reference,
    Surplus,
    Unknown,
    Value,
    choose,
    hole,
    is_key,
    is_literal,
    merge,
    options,
    present,
    spelled,
)

MAX_SIZE = 20_000
"""The longest text or container that is kept."""
MAX_SURPLUS = 5
_LARGE = 200

_PERCENT = re.compile(r"%(?:\((?P<name>\w+)\))?[-#0 +.\d]*(?P<how>[a-zA-Z%])")
_BRACES = re.compile(r"\{\{|\}\}|\{(?P<name>\w*)(?P<more>[^{}!:]*)(?:!(?P<how>\w))?(?::[^{}]*)?\}")


class Operations:
    """The state that operations share: the condition of the path being followed, and what went wrong on others."""

    def __init__(self) -> None:
        self.path = TRUE
        self.raised: list[tuple[Formula, str, Value]] = []
        """(condition, class name, message) of each exception that no handler has taken."""
        self.effects = 0
        """A count of the steps whose outcome is not known."""
        self.atoms: dict[Hashable, Atom] = {}
        self.steps = 0
        """How many are left."""
        self._ranks = itertools.count()

    def spend(self, steps: int = 1) -> None:
        # Each step works on the path's condition, and costs more as that grows.
        self.steps -= steps * (1 + min(self.path.weight, 3_000) // 32)
        if self.steps < 0:
            raise Exhausted

    def ask(self, test: Test, parameter: str, operand: Value = None) -> Formula:
        key = test, parameter, spelled(operand)
        if key not in self.atoms:
            self.atoms[key] = Atom(next(self._ranks), test, parameter, operand)
        return self.atoms[key].branch(FALSE, TRUE)

    def opaque(self, *about: Value) -> Formula:
        """Return a condition that cannot be told. It is the same one for the same question about the same values."""
        key = tuple(v if is_key(v) or isinstance(v, Argument) else id(v) for v in about) or object()
        if key not in self.atoms:
            # The atom keeps the values alive, so that their ids stay theirs.
            self.atoms[key] = Atom(next(self._ranks), Test.OPAQUE, operand=about)
        return self.atoms[key].branch(FALSE, TRUE)

    def simplified(self, formula: Formula) -> Formula:
        """Replace the hidden parts of a large condition by one, keeping when it is certain and when it is possible."""
        if formula.weight < _LARGE:
            return formula
        return formula.certainly() | (formula.possibly() & self.opaque())

    def unknown(self) -> Unknown:
        """Return the result of a step that may also have had effects or raised."""
        self.effects += 1
        return Unknown()

    def optional(self, parameter: str, default: Value) -> Value:
        """Return what a parameter holds if users may pass it. They are taken not to pass a private one."""
        if parameter.startswith("_"):
            return default
        return choose(self.ask(Test.PASSED, parameter), Argument(parameter), default)

    def fail(self, condition: Formula, kind: str, message: Value = "") -> None:
        if (when := self.path & condition) is not FALSE:
            self.raised.append((when, kind, message))
            self.path &= ~condition

    def narrow(self, value: Value) -> Value:
        """Leave out what a value cannot be on this path."""
        if not isinstance(value, Choice) or self.path is TRUE:
            return value
        self.spend(len(value.options))
        kept = [option for option in value.options if option[0] & self.path is not FALSE]
        return value if len(kept) in (0, len(value.options)) else kept[0][1] if len(kept) == 1 else Choice(kept)

    def each(self, operation: Callable[..., Value], *values: Value) -> Value:
        """Apply an operation that has no effects to every combination of what the values can be."""
        if not any(isinstance(value, Choice) for value in values):
            return operation(*values)
        rows: list[tuple[Formula, tuple[Value, ...]]] = [(TRUE, ())]
        for value in values:
            self.spend(len(rows) * len(options(value)))
            rows = [(when & then, (*row, item)) for when, row in rows for then, item in options(value)]
            rows = [row for row in rows if row[0] is not FALSE]
            if len(rows) > MAX_OPTIONS:
                return Unknown()
        return merge((when, operation(*row)) for when, row in rows)

    def holds(self, test: Callable[[Value], Formula], value: Value) -> Formula:
        self.spend()
        return any_of(when & test(item) for when, item in options(value))

    def truth(self, value: Value) -> Formula:
        match value:
            case Choice():
                return self.holds(self.truth, value)
            case Argument(name):
                return self.ask(Test.TRUTHY, name)
            case Surplus():
                return ~self.ask(Test.EQUALS, "*", 0)
            case str():
                return TRUE if HOLE.sub("", value) else self.opaque() if value else FALSE
            case list() | tuple() | dict():
                filled = any_of(present(item)[0] for item in (value.values() if isinstance(value, dict) else value))
                return filled | self.opaque("truth", value) if isinstance(value, Keywords) else filled
            case Closure() | Partial() | Record():
                return TRUE
            case Reference(definition=found) if found.is_module or hasattr(found.node, "body"):
                return TRUE
        return constant(value) if is_literal(value) else self.opaque("truth", value)

    def equal(self, a: Value, b: Value) -> Formula:
        if isinstance(a, Choice) or isinstance(b, Choice):
            return self.holds(lambda x: self.holds(lambda y: self.equal(x, y), b), a)
        if is_literal(a) and is_literal(b):
            return constant(a == b)
        if a is b or (isinstance(a, Argument | Reference) and a == b):
            return TRUE
        for x, y in [(a, b), (b, a)]:
            if isinstance(x, Argument) and spelled(y):
                return self.ask(Test.EQUALS, x.name, y)
            if isinstance(x, str) and isinstance(y, str) and is_literal(y):
                return self._fits(x, y)
            if isinstance(y, Closure | Record) and (is_literal(x) or isinstance(x, Argument | Closure)):
                return FALSE
            if isinstance(x, Reference) and (is_literal(y) or isinstance(y, Reference | str | list | tuple | dict)):
                return FALSE
            if isinstance(x, str | list | dict | tuple | Instance | Partial) and y is None:
                return FALSE
        return self.opaque("equal", a, b)

    def _fits(self, template: str, text: str) -> Formula:
        before, parameter, after, *more = HOLE.split(template if HOLE.search(template) else hole())
        if not text.startswith(before) or not (more or text.endswith(after)):
            return FALSE
        if more or not parameter:
            return self.opaque()
        return self.ask(Test.EQUALS, parameter, text[len(before) : len(text) - len(after)])

    def items(self, value: Value) -> Options | None:
        """Return what a loop would take, each with when it is there, or None if that is not known."""
        if isinstance(value, Choice) and any(isinstance(one, list | tuple) for _, one in value.options):
            parts = [(when, self.items(one)) for when, one in value.options]
            unknown: Options = [(self.opaque("items", value), Unknown())]
            return [(when & then, item) for when, rows in parts for then, item in (unknown if rows is None else rows)]
        if not isinstance(value, list | tuple | dict):
            return None
        self.spend(len(value))
        if isinstance(value, dict):
            found = [(present(item)[0], Unknown() if key is MISSING else key) for key, item in value.items()]
            found += [(self.opaque("truth", value), Unknown())] * isinstance(value, Keywords)
        else:
            found = list(map(present, value))
        return [(TRUE if self.path & ~when is FALSE else when, x) for when, x in found if when & self.path is not FALSE]

    def sequence(self, value: Value) -> list[Value] | None:
        """Return the items if all are certainly there."""
        found = self.items(value)
        return None if found is None or any(when is not TRUE for when, _ in found) else [item for _, item in found]

    def contains(self, container: Value, item: Value) -> Formula:
        if isinstance(container, Choice):
            return self.holds(lambda one: self.contains(one, item), container)
        if isinstance(container, dict):
            return present(self.entry(container, item))[0]
        if isinstance(container, str) and is_literal(container) and isinstance(item, str) and is_literal(item):
            return constant(item in container)
        found = self.items(container)
        if found is None or isinstance(item, Unknown):
            return self.opaque("in", container, item)
        return any_of(when & self.equal(item, member) for when, member in found)

    def entry(self, table: dict[Value, Value], key: Value) -> Value:
        """Return a dictionary's value, which may be MISSING."""
        if isinstance(key, Choice):
            return self.each(lambda one: self.entry(table, one), key)
        if is_key(key):
            if isinstance(table, Keywords) and key not in table and isinstance(key, str):
                table[key] = self.optional(key, MISSING)
            value = table.get(key, 0 if isinstance(table, Counter) else MISSING)
            if MISSING in table:
                value = choose(present(table[MISSING])[0] & self.opaque("in", table, key), Unknown(), value)
            return self.narrow(value)
        if isinstance(table, Keywords) or MISSING in table or not isinstance(key, Argument | str):
            return choose(self.opaque("in", table, key), Unknown(), MISSING)
        self.spend(len(table))
        rows = [(self.equal(key, candidate), value) for candidate, value in table.items()]
        hit = any_of(when for when, _ in rows)
        # Two questions about one parameter can both be true to the diagram, so the first answer wins.
        found, taken = [(~hit, MISSING)], FALSE
        for when, value in rows[: MAX_OPTIONS - 1]:
            found.append((when & ~taken, value))
            taken |= when
        return merge(found)

    def item(self, container: Value, key: Value) -> Value:
        if isinstance(container, dict):
            there, value = present(self.entry(container, key))
            self.fail((~there).certainly(), "KeyError")
            self.effects += there.certainly() is not there
            return Unknown() if value is MISSING else value
        found = container if isinstance(container, str) and is_literal(container) else self.sequence(container)
        if found is not None and not isinstance(container, Group):
            if isinstance(key, slice):
                return tuple(found[key]) if isinstance(container, tuple) else found[key]
            if isinstance(key, int) and -len(found) <= key < len(found):
                return found[key]
        return self.unknown()

    def put(self, table: dict[Value, Value], key: Value, value: Value) -> None:
        """Set a dictionary's entry on this path. MISSING removes it."""
        if is_key(key):
            self.entry(table, key)
            table[key] = choose(self.path, value, table.get(key, MISSING))
        elif value is not MISSING:
            table[MISSING] = choose(self.path & self.opaque(), self.unknown(), table.get(MISSING, MISSING))

    def length(self, value: Value) -> Value:
        if isinstance(value, Surplus):
            count: Value = MAX_SURPLUS
            for number in reversed(range(MAX_SURPLUS)):
                count = choose(self.ask(Test.EQUALS, "*", number), number, count)
            return count
        found = value if isinstance(value, str) and is_literal(value) else self.sequence(value)
        return Unknown() if found is None else len(found)

    def text(self, value: Value, how: str | None = "s") -> Value:
        """Return `str(value)`, or `repr(value)` for "r", with holes for what is not known."""
        match value:
            case Choice():
                return self.each(lambda one: self.text(one, how), value)
            case Argument(name):
                return hole(name)
            case str():
                return f"'{value}'" if how == "r" else value
            case Record("warning", attributes):
                return attributes["message"]
            case list() | tuple() if (found := self.sequence(value)) is not None and all(map(is_literal, found)):
                return ", ".join(map(repr, found))[:MAX_SIZE]
        return repr(value) if is_literal(value) else hole()

    def concatenate(self, parts: list[Value]) -> Value:
        joined = self.each(
            lambda *texts: "".join(t if isinstance(t, str) else hole() for t in texts)[:MAX_SIZE], *parts
        )
        return "".join(p if isinstance(p, str) else hole() for p in parts) if isinstance(joined, Unknown) else joined

    def fill(self, template: str, arguments: list[Value], named: dict[Value, Value], *, percent: bool) -> Value:
        """Do what `%` or `format` does, leaving out widths and precisions."""
        parts: list[Value] = []
        end, waiting = 0, iter(arguments)
        for field in (_PERCENT if percent else _BRACES).finditer(template):
            parts.append(template[end : field.start()])
            end, name = field.end(), field["name"]
            if field[0] in ("%%", "{{", "}}"):
                parts.append(field[0][0])
            elif field.groupdict().get("more"):
                parts.append(hole())
            elif name:
                value = {str(index): value for index, value in enumerate(arguments)}.get(name, named.get(name, MISSING))
                parts.append(self.text(self.narrow(value), field["how"]))
            else:
                parts.append(self.text(next(waiting, MISSING), field["how"]))
        return self.concatenate([*parts, template[end:]])
