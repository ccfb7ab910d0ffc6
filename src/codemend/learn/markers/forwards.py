"""Proofs about a whole callable: apart from its warning, it is one expression."""

import ast
import copy
import itertools
from collections.abc import Collection, Iterator

from codemend.catalog.typetext import dotted
from codemend.learn.bindings import assigned_value
from codemend.learn.markers.conditions import variable
from codemend.learn.markers.marker import Use, What
from codemend.learn.markers.probes import passes_through
from codemend.learn.markers.subjects import is_public, receiver_of
from codemend.learn.markers.symbolic.interpreter import Interpreter
from codemend.learn.markers.symbolic.parameters import Parameters, code_of, decorator_names, parameters
from codemend.learn.markers.symbolic.values import MISSING, Closure, Reference, is_literal, same
from codemend.learn.markers.verdicts import Subject
from codemend.learn.markers.wording import mentions
from codemend.learn.modules import Definition

_PLAIN = (
    *(ast.Call, ast.keyword, ast.Starred, ast.Attribute, ast.Name, ast.Constant, ast.List, ast.Tuple, ast.Subscript),
    *(ast.Slice, ast.BinOp, ast.UnaryOp, ast.Compare, ast.operator, ast.unaryop, ast.cmpop, ast.expr_context),
)
_HARMLESS = {"property", "setter", "staticmethod", "classmethod", "final", "override", "deprecated", "no_type_check"}
_MAX_OPTIONAL = 3
_MAX_LENGTH = 160


def prove_forward(
    run: Interpreter, subject: Subject, function: Closure, lines: Collection[int], message: str
) -> list[Use]:
    """Return the rewrites for a callable that warns at these lines, or by a decorator, and otherwise only forwards."""
    if subject.what in (What.CLASS, What.SUBCLASSING) or isinstance(function.node, ast.AsyncFunctionDef):
        return []
    shim = _Forward(run, subject, function, message)
    statement = shim.last_statement(lines)
    if not statement or not shim.holds_for_subclasses(statement):
        return []
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.YieldFrom):
        statement = ast.Return(statement.value.value) if shim.generates(statement.value.value) else None
    if (
        isinstance(statement, ast.Assign)
        and subject.what in (What.ASSIGNMENT, What.METHOD)
        and shim.is_undisturbed(None)
    ):
        return shim.assignment(statement)
    if isinstance(statement, ast.Return | ast.Expr) and statement.value and shim.is_faithful(statement):
        return list(shim.rewrites(statement.value))
    return []


class _Forward:
    def __init__(self, run: Interpreter, subject: Subject, function: Closure, message: str) -> None:
        self._run, self._subject, self._function = run, subject, function
        self._scope = run.modules.namespace(function.frame.scope.module.name)
        every = parameters(function.node).positional
        self._receiver = every[0] if len(every) > len(subject.parameters.positional) else None
        self._message = message
        self._imports: dict[str, Definition | None] = {}
        self._locals: set[str] = set()

    def last_statement(self, lines: Collection[int]) -> ast.stmt | None:
        """Return the one statement that does something, if the others only import and warn."""
        *before, last = code_of(self._function.node) or [ast.Pass()]
        for statement in before:
            match statement:
                case ast.Import() | ast.ImportFrom():
                    self._imports |= self._run.index.imports(self._scope, statement)
                case ast.Expr(ast.Call() as call) if call.lineno in lines and self._run.index.only_warns(
                    self._scope, call
                ):
                    pass
                case ast.Assign([ast.Name(name)], value) if _is_text(value):
                    self._locals.add(name)
                case _:
                    return None
        return None if getattr(last, "lineno", None) in lines else last

    def _resolve(self, name: str) -> Definition | None:
        modules, (first, _, rest) = self._run.modules, name.partition(".")
        owner = self._function.definition and self._run.index.owner(self._function.definition)
        if first == self._receiver:
            return modules.member(owner, rest) if owner and rest and "." not in rest else None
        if first in self._imports:
            found = self._imports[first]
            return found and (modules.find(f"{found.path}.{rest}") if rest else found)
        return None if first in self._subject.parameters.named else modules.lookup(self._scope, name)

    def _target(self, value: ast.expr, *, is_signature_enough: bool = False) -> Closure | None:
        found = self._resolve(dotted(value.func) or "") if isinstance(value, ast.Call) else None
        made = assigned_value(found.node) if found and found.node else None
        if found and found.scope and isinstance(made, ast.Call) and made.args:
            # A wrapper, or a partial that fixes only keywords, takes the arguments of the function inside.
            shifts = (dotted(made.func) or "").endswith("partial") and len(made.args) > 1
            found = None if shifts or not is_signature_enough else self._run.modules.lookup(found.scope, made.args[0])
        if found and isinstance(found.node, ast.ClassDef):
            found = self._run.modules.member(found, "__init__")
        return self._run.closure(found) if found and self._run.index.implementation(found) else None

    def holds_for_subclasses(self, statement: ast.stmt) -> bool:
        """Whether every method that overrides this one ends in the same way."""
        found, index = self._function.definition, self._run.index
        others = [index.implementation(other) for other in index.overrides(found)] if found else []
        return all(other and ast.dump(other.body[-1]) == ast.dump(statement) for other in others)

    def generates(self, value: ast.expr) -> bool:
        target = self._target(value)
        return bool(target and self._run.index.is_generator(target))

    def is_faithful(self, statement: ast.Return | ast.Expr) -> bool:
        """Whether callers get what the expression gives: no decorator changes it, and no result is thrown away."""
        target = self._target(statement.value) if statement.value else None
        if isinstance(statement, ast.Expr):
            if not target or target.name == "__init__":
                return False
            if any(isinstance(node, ast.Return | ast.Yield) and node.value for node in ast.walk(target.node)):
                return False
        return self.is_undisturbed(target)

    def is_undisturbed(self, target: Closure | None) -> bool:
        """Whether each decorator leaves calls as they are, or is on the new callable too."""
        shared = _HARMLESS | set(decorator_names(target.node) if target else ())
        decorators = zip(
            decorator_names(self._function.node), getattr(self._function.node, "decorator_list", []), strict=True
        )
        return all(name in shared or self._is_transparent(decorator) for name, decorator in decorators)

    def _is_transparent(self, decorator: ast.expr) -> bool:
        function = self._function
        wrapper = self._run.apply(decorator, function.frame.scope, function)
        return wrapper is function or passes_through(
            self._run, function.frame.scope, wrapper, function, parameters(function.node)
        )

    def _spell(self, node: ast.expr, given: dict[str, ast.expr]) -> str | None:
        """Return the expression in the rule language, or None if it cannot be said there."""
        if not all(isinstance(part, _PLAIN) for part in ast.walk(node)):
            return None
        forward, failed = self, []

        class Speller(ast.NodeTransformer):
            def visit(self, part: ast.AST) -> ast.AST:
                name = dotted(part) if isinstance(part, ast.expr) else None
                if not name:
                    failed.extend([part] * (isinstance(part, ast.Attribute) and not is_public(part.attr)))
                    return self.generic_visit(part)
                first, dot, rest = name.partition(".")
                if first in given and not rest:
                    return given[first]
                found = None if first in given or first in forward._locals else forward._resolve(name)
                if first == forward._receiver or first in given:
                    head = ast.unparse(given[first]) if first in given else "self"
                    usable = head.isidentifier() and not any(word.startswith("_") for word in rest.split("."))
                    text = head + dot + rest if usable else None
                else:
                    text = found.path.removeprefix("builtins.") if found and forward._is_offered(found) else None
                failed.extend([part] * (text is None))
                return ast.Name(text or "")

        text = ast.unparse(Speller().visit(copy.deepcopy(node)))
        return None if failed or len(text) > _MAX_LENGTH else text

    def _is_offered(self, found: Definition) -> bool:
        """Whether users are meant to write this name: the message advises it, or a package or `__all__` has it."""
        scope, name = found.scope, found.path.rpartition(".")[2]
        if not is_public(found.path) or not scope or scope.path != scope.module.name:
            return is_public(found.path)
        packages = [scope.path.rsplit(".", cut)[0] for cut in range(1, scope.path.count(".") + 1)]
        exported = any(self._run.modules.resolve(package, name) == found.path for package in packages)
        return exported or name in (scope.listed or ()) or mentions(self._message, name) or not packages

    def assignment(self, statement: ast.Assign) -> list[Use]:
        own, is_setter = self._subject.parameters, self._subject.what is What.ASSIGNMENT
        if len(own.named) != 1 or own.defaults or own.star or own.double_star or own.positional_only:
            return []
        given: dict[str, ast.expr] = {name: ast.Name("value") for name in own.named}
        sides = [self._spell(side, given) for side in [*statement.targets, statement.value]]
        if len(sides) != 2 or None in sides or not isinstance(statement.targets[0], ast.Attribute):
            return []
        old = " = value" if is_setter else f"({own.named[0]}=value)"
        return [Use(self._subject.path + old, f"{sides[0]} = {sides[1]}")]

    def rewrites(self, value: ast.expr) -> Iterator[Use]:
        subject, own = self._subject, self._subject.parameters
        if subject.what in (What.PROPERTY, What.ATTRIBUTE):
            # A value worked out afresh in place of a name would be right today and a puzzle tomorrow.
            of_receiver = any(isinstance(part, ast.Name) and part.id == self._receiver for part in ast.walk(value))
            new = self._spell(value, {}) if of_receiver or dotted(value) else None
            yield from [Use(subject.path, new)] * bool(new and new != "self")
        elif subject.what is What.ASSIGNMENT:
            new = self._spell(value, {name: ast.Name("value") for name in own.positional})
            yield from [Use(f"{subject.path} = value", new)] * bool(new)
        elif isinstance(value, ast.Call) and self._is_alias(value):
            new = self._spell(value.func, {})
            yield from [Use(subject.path, new)] * bool(new and new != subject.path)
        elif isinstance(value, ast.Call) and self._is_alias(value, renaming=True):
            new = self._spell(value.func, {})
            required = [name for name in own.positional if name not in own.defaults]
            old = ", ".join([*(f"{name}={variable(name)}" for name in required), "**rest"])
            yield from [
                Use(f"{subject.path}({old})", f"{new}({', '.join([*map(variable, required), '**rest'])})")
            ] * bool(new)
        elif not own.star:
            optional = [name for name in own.named if name in own.defaults]
            sizes = range(len(optional) + 1) if len(optional) <= _MAX_OPTIONAL else range(2)
            for chosen in (names for size in sizes for names in itertools.combinations(optional, size)):
                yield from filter(None, [self._variant(value, [*own.required, *chosen])])

    def _theirs(self, call: ast.Call) -> tuple[Closure, Parameters] | None:
        target = self._target(call, is_signature_enough=True)
        if not target:
            return None
        through_class = target.name != "__init__" and not (dotted(call.func) or "").startswith(f"{self._receiver}.")
        receiver = receiver_of(self._run, target)
        skip = receiver is not MISSING and (isinstance(receiver, Reference) or not through_class)
        return target, parameters(target.node, skip)

    def _same_default(self, name: str, target: Closure, other: str) -> bool:
        run, function = self._run, self._function
        if name not in self._subject.parameters.defaults or other not in parameters(target.node).defaults:
            return False
        return bool(
            run.follow(function.frame, lambda: same(run.default(function, name), run.default(target, other))).value
        )

    def _is_alias(self, call: ast.Call, *, renaming: bool = False) -> bool:
        """Whether every valid call of the old name means the same with the new name in its place.

        With `renaming`, the required parameters that are passed on by position may have other names.
        """
        own, theirs = self._subject.parameters, self._theirs(call)
        spread = [dotted(a.value) for a in call.args if isinstance(a, ast.Starred)]
        spread += [dotted(k.value) for k in call.keywords if not k.arg]
        plain = [dotted(a) for a in call.args if not isinstance(a, ast.Starred)]
        keywords = {k.arg: dotted(k.value) for k in call.keywords if k.arg}
        if spread != list(filter(None, [own.star, own.double_star])) or any(k != v for k, v in keywords.items()):
            return False
        if plain != list(own.positional[: len(plain)]) or {*plain, *keywords} != set(own.named):
            return False
        if not theirs:
            return not own.named
        target, other = theirs
        free = len([name for name in plain if name not in own.defaults]) if renaming and not own.positional_only else 0
        aligned = own.positional[free:] == other.positional[free : len(own.positional)]
        if not aligned or len(other.positional) < free or (own.star and keywords.keys() & {*own.positional}):
            return False
        return all(self._same_default(name, target, name) for name in own.named if name in own.defaults)

    def _variant(self, value: ast.expr, passed: list[str]) -> Use | None:
        """Return the rewrite for a call that passes just these parameters."""
        own, value = self._subject.parameters, copy.deepcopy(value)
        given: dict[str, ast.expr] = {name: ast.Name(variable(name)) for name in passed}
        omitted = [name for name in own.named if name not in passed]
        for call in [part for part in ast.walk(value) if isinstance(part, ast.Call)]:
            self._omit(call, omitted)
        used = {part.id for part in ast.walk(value) if isinstance(part, ast.Name)}
        for name in used.intersection(omitted):
            if not is_literal(default := self._subject.defaults.get(name, MISSING)):
                return None
            given[name] = ast.Constant(default)
        new = self._spell(value, given) if own.double_star not in used else None
        by_position = own.positional[: own.positional_only]
        arguments = [variable(name) if name in by_position else f"{name}={variable(name)}" for name in passed]
        if not new or new.isidentifier() or isinstance(value, ast.Constant) or not {*by_position} <= {*passed}:
            return None
        return Use(f"{self._subject.path}({', '.join(arguments)})", new)

    def _omit(self, call: ast.Call, omitted: list[str]) -> None:
        """Take out the arguments that would only repeat the new callable's defaults."""
        theirs = self._theirs(call)
        star = self._subject.parameters.double_star
        call.keywords = [k for k in call.keywords if k.arg or dotted(k.value) != star]
        if not theirs or any(isinstance(argument, ast.Starred) for argument in call.args):
            return
        target, other = theirs

        def repeats(argument: ast.expr, parameter: str | None) -> bool:
            name = dotted(argument) or ""
            return name in omitted and self._same_default(name, target, parameter or "")

        call.keywords = [keyword for keyword in call.keywords if not repeats(keyword.value, keyword.arg)]
        while 0 < len(call.args) <= len(other.positional) and repeats(
            call.args[-1], other.positional[len(call.args) - 1]
        ):
            call.args.pop()


def _is_text(node: ast.expr) -> bool:
    match node:
        case ast.BinOp(left) | ast.Call(ast.Attribute(left, "format")):
            return _is_text(left)
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))
