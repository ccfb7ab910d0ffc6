"""What the builtins, and the parts of the standard library that helpers use, do to symbolic values."""

import ast
import contextlib
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from codemend.learn.markers.symbolic.kinds import admits, is_namesake
from codemend.learn.markers.symbolic.logic import FALSE, TRUE, Formula, Test, any_of, constant
from codemend.learn.markers.symbolic.operations import MAX_SIZE
from codemend.learn.markers.symbolic.parameters import parameters
from codemend.learn.markers.symbolic.values import (
    MISSING,
    Argument,
    Closure,
    Group,
    Instance,
    Keywords,
    Method,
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
    options,
    present,
)
from codemend.learn.modules import Definition

if TYPE_CHECKING:
    from codemend.learn.markers.symbolic.interpreter import Interpreter

TIDYING = {"strip", "lstrip", "rstrip", "lower", "upper", "casefold", "capitalize", "title", "expandtabs"}
_ANSWERING = {"split", "rsplit", "partition", "rpartition", "startswith", "endswith", "removeprefix", "removesuffix"}
_COLLECTIONS = {"list": list, "sorted": list, "iter": list, "tuple": tuple, "set": Group, "frozenset": Group}


def named(path: str) -> Reference:
    return Reference(path, Definition(path))


def unwrapped(function: Value) -> Value:
    """Return the function whose name and signature a wrapper shows."""
    for _ in range(20):
        if not isinstance(function, Closure | Partial) or "__wrapped__" not in function.attributes:
            break
        function = function.attributes["__wrapped__"]
    return function


def call_native(run: "Interpreter", path: str, arguments: Sequence[Value], keywords: dict[Value, Value]) -> Value:
    """Return the result, or MISSING for a call that is not modelled."""
    match path.removeprefix("builtins.").replace("typing_extensions", "typing"), *arguments:
        case "isinstance", value, types:
            return choose(run.holds(lambda one: is_instance(run, one, types), value), True, False)
        case "issubclass", Reference(definition=cls), Reference(base) if cls.nodes:
            return any(ancestor.path == base for ancestor in run.modules.mro(cls))
        case "len", value:
            return run.each(run.length, value)
        case "bool", value:
            return choose(run.truth(value), True, False)
        case "str" | "repr" as how, value:
            return run.text(value, how[0])
        case "callable", value:
            return run.each(lambda one: _callable(run, one), value)
        case "type", Instance(cls):
            return (
                Reference(cls.path, cls)
                if arguments[0].exact
                else Record("class", {"__name__": cls.path.rpartition(".")[2]})
            )
        case "any" | "all" as word, values if (found := run.items(values)) is not None:
            hits = any_of(when & (run.truth(x) if word == "any" else ~run.truth(x)) for when, x in found)
            return choose(hits, word == "any", word != "any")
        case "getattr", owner, name, *default:
            return run.across(name, lambda one: _get(run, owner, one, default))
        case "hasattr", Closure() | Partial() as function, "__wrapped__":
            return "__wrapped__" in function.attributes
        case "hasattr", value, str(name) if is_literal(value) or type(value) in (dict, list):
            return hasattr(value, name)
        case "setattr", owner, str(name), value:
            run.across(owner, lambda one: run.set_attribute(one, name, value))
            return None
        case ("super", *_):
            return run.parent()
        case ("locals",):
            return dict(run.frame.variables)
        case ("globals",):
            return Record("globals", {"scope": run.frame.scope})
        case "dict" | "collections.OrderedDict", *source:
            table: dict[Value, Value] = Keywords() if Keywords in map(type, [*source, keywords]) else {}
            return table if all(_update(run, table, part) for part in [*source, keywords]) else Unknown()
        case word, *source if word in _COLLECTIONS and len(source) < 2:
            found = run.items(source[0] if source else [])
            if found is None or Keywords in map(type, source):
                return Unknown() if found is None else source[0]
            return _COLLECTIONS[word](choose(when, item, MISSING) for when, item in found)
        case "zip" | "enumerate" as word, *sources if None not in (columns := list(map(run.sequence, sources[:9]))):
            rows = [column or [] for column in columns]
            return list(zip(*rows, strict=False) if word == "zip" else enumerate(rows[0] if rows else []))
        case "map", function, values if (found := run.items(values)) is not None:
            return [choose(when, run.under(when, run.call, function, [item], {}), MISSING) for when, item in found]
        case "next", values, *default if (rest := run.sequence(values)) is not None and (rest or default):
            return (rest or default)[0]
        case "property" | "functools.cached_property", *parts:
            return Record(
                "property", dict(zip(["fget", "fset"], parts, strict=False)) | keywords | {"__name__": hole("__name__")}
            )
        case ("staticmethod" | "classmethod" | "textwrap.dedent" | "inspect.cleandoc", value) | (
            "typing.cast",
            _,
            value,
        ):
            return value
        case "re.sub", _, _, text, *_ if not isinstance(text, Argument):
            # A library's pattern could take for ever to match, and it only tidies a message.
            return text if all(isinstance(one, str) for _, one in options(text)) else Unknown()
        case "int", str(digits) if digits.isdecimal() and len(digits) < 10:
            return int(digits)
        case "importlib.import_module", str(name), *_ if is_literal(name) and not name.startswith("."):
            return run.find(name)
    return _introspect(run, path, arguments, keywords)


def _introspect(run: "Interpreter", path: str, arguments: Sequence[Value], keywords: dict[Value, Value]) -> Value:
    match path, *arguments:
        case "functools.partial", function, *given:
            return Partial(function, tuple(given), keywords)
        case "functools.wraps", wrapped, *_:
            return Record("wraps", {"wrapped": wrapped})
        case "functools.update_wrapper", wrapper, wrapped, *_:
            return wrap(run, wrapper, wrapped)
        case "inspect.isclass", value:
            return choose(is_instance(run, value, named("builtins.type")), True, False)
        case "inspect.isfunction" | "inspect.isroutine", Closure() | Reference() as value:
            return isinstance(run.callee(value), Closure)
        case _, Closure(node) if path.endswith(".iscoroutinefunction"):
            return isinstance(node, ast.AsyncFunctionDef)
        case _, Closure() as function if path.endswith(".isgeneratorfunction"):
            return run.index.is_generator(function)
        case "collections.Counter", values if (found := run.sequence(values)) and all(map(is_key, found)):
            return Counter(found)
        case "inspect.signature", value if isinstance(function := unwrapped(run.callee(value)), Closure):
            return _signature(run, function)
        case "inspect.getfullargspec", value if isinstance(function := unwrapped(run.callee(value)), Closure):
            return specification(run, function)
    return MISSING


def wrap(run: "Interpreter", wrapper: Value, wrapped: Value) -> Value:
    if isinstance(wrapper, Closure | Partial) and wrapper is not (wrapped := run.callee(wrapped)):
        wrapper.attributes["__wrapped__"] = wrapped
    return wrapper


def _get(run: "Interpreter", owner: Value, name: Value, default: list[Value]) -> Value:
    if not isinstance(name, str) or not is_literal(name):
        return run.unknown()
    if default and name == "__wrapped__" and isinstance(owner, Closure):
        return owner.attributes.get(name, default[0])
    return run.across(owner, lambda one: run.attribute(one, name))


def _callable(run: "Interpreter", value: Value) -> Value:
    if isinstance(value, Argument):
        return choose(run.ask(Test.INSTANCE, value.name, named("?.callable")), True, False)
    if is_literal(value) or isinstance(value, list | dict):
        return False
    return isinstance(run.callee(value), Closure | Partial) or Unknown()


def is_instance(run: "Interpreter", value: Value, types: Value) -> Formula:
    if isinstance(types, tuple):
        return any_of(is_instance(run, value, one) for one in types)
    if not isinstance(types, Reference):
        return run.opaque("instance", value, types)
    match value:
        case Argument(name):
            return run.ask(Test.INSTANCE, name, types)
        case Instance(cls) if run.modules.member(cls, "__get__"):
            return FALSE  # As for a property, below.
        case Instance(cls) if any(base.path == types.path for base in run.modules.mro(cls)):
            return TRUE
        case Instance(exact=True):
            return FALSE
        case Reference(_, found) if isinstance(found.node, ast.ClassDef):
            return constant(types.path == "builtins.type")
        case Reference(path, found):
            made = getattr(found.node, "value", None)
            maker = run.modules.lookup(found.scope, made.func) if found.scope and isinstance(made, ast.Call) else None
            return constant(is_namesake(path, types.path) or (maker and maker.path == types.path))
        case Closure() | Partial():
            return constant(types.path.endswith(("FunctionType", "Callable")))
        case Record():
            # So a helper wraps a property as it would a function, and not in a class of its own making.
            return FALSE
        case list() | tuple() | dict() | str():
            builtin = "set" if isinstance(value, Group) else "dict" if isinstance(value, dict) else type(value).__name__
            return constant(admits(types.path, builtin))
    return constant(admits(types.path, type(value).__name__)) if is_literal(value) else run.opaque("is", value, types)


def _signature(run: "Interpreter", function: Closure) -> Record:
    written = parameters(function.node)
    kinds = dict.fromkeys(written.positional, "POSITIONAL_OR_KEYWORD")
    kinds |= dict.fromkeys(written.positional[: written.positional_only], "POSITIONAL_ONLY")
    kinds |= dict.fromkeys(filter(None, [written.star]), "VAR_POSITIONAL")
    kinds |= dict.fromkeys(written.keyword_only, "KEYWORD_ONLY")
    kinds |= dict.fromkeys(filter(None, [written.double_star]), "VAR_KEYWORD")
    listed = {}
    for name, kind in kinds.items():
        default = run.default(function, name) if name in written.defaults else named("inspect.Parameter.empty")
        listed[name] = Record(
            "parameter", {"name": name, "kind": named(f"inspect.Parameter.{kind}"), "default": default}
        )
    return Record("signature", {"parameters": listed, "function": function})


def specification(run: "Interpreter", function: Closure) -> Record:
    """Return a function's full argument specification, which also serves as its code object."""
    written = parameters(function.node)
    defaults = {name: run.default(function, name) for name in written.defaults}
    fields = {
        "args": list(written.positional),
        "varargs": written.star,
        "varkw": written.double_star,
        "kwonlyargs": list(written.keyword_only),
        "defaults": tuple(defaults[name] for name in written.positional if name in defaults) or None,
        "kwonlydefaults": {name: defaults[name] for name in written.keyword_only if name in defaults} or None,
        "co_varnames": written.named + tuple(filter(None, [written.star, written.double_star])),
        "co_argcount": len(written.positional),
        "co_kwonlyargcount": len(written.keyword_only),
    }
    return Record("specification", fields)


def call_method(run: "Interpreter", method: Method, arguments: Sequence[Value], keywords: dict[Value, Value]) -> Value:
    owner, name = method.owner, method.name
    match owner:
        case str():
            return _text_method(run, owner, name, arguments, keywords)
        case dict():
            return _table_method(run, owner, name, arguments, keywords)
        case list() | tuple():
            return _list_method(run, owner, name, arguments)
        case Argument() if not arguments:
            # A test of `mode.lower()` holds at least for the value as it is written there.
            run.effects += 1
            return owner
        case Record("signature", {"function": function}) if name in ("bind", "bind_partial"):
            bound = run.bind(function, arguments, keywords, defaults=False)
            written = parameters(function.node)
            for key in filter(None, [written.star, written.double_star]):
                bound[key] = choose(run.truth(bound[key]), bound[key], MISSING)
            return Record("bound", {"arguments": bound})
        case Record("globals", {"scope": scope}) if name in ("get", "pop") and arguments and is_literal(arguments[0]):
            return run.value_of(run.modules.lookup(scope, str(arguments[0])))
        case Record("signature" | "parameter") if name == "replace":
            return owner
        case Record("property", attributes) if name == "setter" and arguments:
            return Record("property", attributes | {"fset": arguments[0]})
    return run.unknown()


def _text_method(
    run: "Interpreter", text: str, name: str, arguments: Sequence[Value], keywords: dict[Value, Value]
) -> Value:
    match name, *arguments:
        case ("format", *_):
            return run.fill(text, list(arguments), keywords, percent=False)
        case "join", values:
            found = run.items(values) or [(TRUE, hole())]
            parts = [choose(when, run.concatenate([text if n else "", x]), "") for n, (when, x) in enumerate(found)]
            return run.concatenate(parts)
        case "replace", str(old), str(new) if old and len(text) * len(new) < MAX_SIZE * 10:
            return text.replace(old, new)[:MAX_SIZE]
    if all(map(is_literal, arguments)) and (name in TIDYING or (name in _ANSWERING and is_literal(text))):
        with contextlib.suppress(TypeError, ValueError):
            return getattr(text, name)(*arguments) if is_literal(text) or "strip" in name else text
    return Unknown()


def _update(run: "Interpreter", table: dict[Value, Value], source: Value) -> bool:
    rows = [(TRUE, row) for row in source.items()] if isinstance(source, dict) else run.items(source)
    if rows is None or not all(isinstance(row, tuple) and len(row) == 2 for _, row in rows):
        run.put(table, MISSING, Unknown())
        return False
    for when, (key, value) in rows:
        there, value = present(value)
        if isinstance(table, Keywords) and there is FALSE and key not in table:
            table[key] = MISSING
        run.under(when & there, run.put, table, key, value)
    return True


def _table_method(
    run: "Interpreter", table: dict[Value, Value], name: str, arguments: Sequence[Value], keywords: dict[Value, Value]
) -> Value:
    match name, *arguments:
        case "get" | "pop" | "setdefault", key, *default:
            there, value = present(run.entry(table, key))
            if name == "pop" and not default:
                run.fail(~there, "KeyError")
            found = choose(there, value, default[0] if default else None)
            if name != "get":
                run.put(table, key, MISSING if name == "pop" else found)
            return run.narrow(found)
        case "update", *source if all(_update(run, table, part) for part in [*source, keywords]):
            return None
        case ("copy",):
            return type(table)(table)
        case ("keys",):
            return table
        case ("items" | "values",) if (keys := run.items(table)) is not None:
            rows = [(when, (key, present(run.narrow(table.get(key, key)))[1])) for when, key in keys]
            return [choose(when, row if name == "items" else row[1], MISSING) for when, row in rows]
    return run.unknown()


def _list_method(run: "Interpreter", items: Sequence[Value], name: str, arguments: Sequence[Value]) -> Value:
    match name, *arguments:
        case "append" | "add" | "extend" | "update", value if isinstance(items, list):
            added = run.items(value) if name in ("extend", "update") else [(TRUE, value)]
            for when, item in [(run.opaque(), Unknown())] if added is None else added[: MAX_SIZE - len(items)]:
                items.append(choose(run.path & when, item, MISSING))
            return None
        case "index", value if is_key(value) and value in (found := run.sequence(items) or []):
            return found.index(value)
        case "intersection" | "difference", other if not isinstance(other, Surplus):
            return run.subset(items, other, shared=name == "intersection")
        case ("copy",):
            return type(items)(items)  # type: ignore[call-arg]
    return run.unknown()
