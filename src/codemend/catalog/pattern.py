"""The `old` side of a rule, parsed."""

import ast
import enum
import re
from dataclasses import dataclass
from functools import cache

from codemend.catalog.rule import Rule
from codemend.catalog.typetext import dotted, parse_guard


class Form(enum.Enum):
    NAME = "a.b"
    CALL = "a.b(...)"
    SUBSCRIPT = "a.b[...]"
    ASSIGNMENT = "a.b = x"
    BASE = "class _(a.B)"


_STATEMENTS = (Form.ASSIGNMENT, Form.CALL)


@dataclass(frozen=True, slots=True)
class Pattern:
    """A use to look for. In its expressions a bare name is a variable, and all else must match as written."""

    form: Form
    subject: str
    positional: tuple[ast.expr, ...] = ()
    """Arguments that must be passed by position."""
    keywords: tuple[tuple[str, ast.expr], ...] = ()
    """Parameters that must be passed, in either way."""
    star: str | None = None
    """The variable for the remaining positional arguments."""
    rest: str | None = None
    """The variable for all other arguments. Without it there may be none."""
    operand: ast.expr | None = None
    """The index of a subscript, or the assigned value."""
    assigned: ast.expr | None = None
    """The value, if a subscript must be assigned to."""
    inside: tuple[str | None, ast.expr] | None = None
    """(parameter, or None for any keyword; expression): a value that the argument is or holds. `new` replaces it."""
    iterated: bool = False
    """Whether only a call that is looped over matches."""

    @property
    def variables(self) -> set[str]:
        parts = [*self.positional, *(value for _, value in self.keywords), *filter(None, [self.operand, self.assigned])]
        names = {name for part in parts for name in _variables(part)}
        return names | set(filter(None, [self.star, self.rest]))


def _variables(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Attribute):
        return []
    if isinstance(node, ast.Name):
        return [node.id]
    return [name for child in ast.iter_child_nodes(node) for name in _variables(child)]


def _inside(node: ast.expr) -> ast.expr | None:
    match node:
        case ast.Call(ast.Name("inside"), [value]):
            return value
    return None


@cache
def parse_pattern(old: str) -> Pattern:
    """Raise ValueError if the text is not a pattern."""
    try:
        (statement,) = ast.parse(f"{old}: ..." if old.startswith(("class ", "for ")) else old).body
    except (SyntaxError, ValueError, RecursionError):
        raise ValueError('"old" is not valid Python') from None
    match statement:
        case ast.Expr(ast.Call() as call) | ast.For(iter=ast.Call() as call) if subject := dotted(call.func):
            starred = [dotted(a.value) for a in call.args if isinstance(a, ast.Starred)]
            nested = {k: value for k in call.keywords if (value := _inside(k.value))}
            call.keywords = [k for k in call.keywords if k not in nested]
            return Pattern(
                Form.CALL,
                subject,
                positional=tuple(a for a in call.args if not isinstance(a, ast.Starred)),
                keywords=tuple((k.arg, k.value) for k in call.keywords if k.arg),
                star=next(iter(starred), None),
                rest=next((dotted(k.value) for k in call.keywords if not k.arg), None),
                inside=next(((k.arg, value) for k, value in nested.items()), None),
                iterated=isinstance(statement, ast.For),
            )
        case ast.Expr(ast.Subscript(value, index)) if subject := dotted(value):
            return Pattern(Form.SUBSCRIPT, subject, operand=index)
        case ast.Expr(value) if subject := dotted(value):
            return Pattern(Form.NAME, subject)
        case ast.Assign([ast.Attribute() as target], value) if subject := dotted(target):
            return Pattern(Form.ASSIGNMENT, subject, operand=value)
        case ast.Assign([ast.Subscript(value, index)], assigned) if subject := dotted(value):
            return Pattern(Form.SUBSCRIPT, subject, operand=index, assigned=assigned)
        case ast.ClassDef(bases=[base]) if subject := dotted(base):
            return Pattern(Form.BASE, subject)
    raise ValueError('"old" must be a name, a call, a subscript, an assignment or a base class')


@cache
def parse_template(new: str) -> ast.expr | ast.Assign:
    """Parse the `new` side. Raise ValueError unless it is one expression or one assignment."""
    try:
        (statement,) = ast.parse(new).body
    except (SyntaxError, ValueError, RecursionError):
        raise ValueError('"new" is not one valid Python expression') from None
    if isinstance(statement, ast.Expr):
        return statement.value
    if isinstance(statement, ast.Assign):
        return statement
    raise ValueError('"new" must be an expression or an assignment')


def derive_symbol(old: str, new: str | None = None, absent: tuple[str, ...] = ()) -> str:
    """Name what a rule deprecates: the callable if `new` no longer calls it, else the argument that changes."""
    pattern = parse_pattern(old)
    if pattern.form is Form.ASSIGNMENT:
        return f"{pattern.subject}="
    if pattern.form is Form.BASE:
        return f"{pattern.subject}(subclass)"
    if pattern.form is not Form.CALL:
        return old
    if pattern.inside:
        return f"{pattern.subject}({pattern.inside[0] or 'keyword'}={ast.unparse(pattern.inside[1])})"
    name = pattern.subject.rpartition(".")[2]
    calls = [node for node in ast.walk(parse_template(new)) if isinstance(node, ast.Call)] if new else []
    same = [c for c in calls if isinstance(c.func, ast.Attribute) and c.func.attr == name]
    same = [c for c in same if dotted(c.func) in (None, pattern.subject, f"self.{name}")]
    if new and not same:
        return pattern.subject
    kept = {(k.arg, ast.dump(k.value)) for call in same for k in call.keywords}
    changed = [(key, value) for key, value in pattern.keywords if (key, ast.dump(value)) not in kept]
    if absent and not (new and changed):
        return f"{pattern.subject}({absent[0]})"
    if changed:
        key, value = changed[-1]
        return f"{pattern.subject}({key if isinstance(value, ast.Name) else f'{key}={ast.unparse(value)}'})"
    return f"{pattern.subject}({ast.unparse(pattern.positional[-1])})" if pattern.positional else pattern.subject


def validate(rule: Rule) -> None:
    """Raise ValueError, naming the cause, if the parts of a rule do not fit together."""
    pattern = parse_pattern(rule.old)
    bound = pattern.variables | {"self"}
    guards = {"where": rule.where, "matches": rule.matches, "written": rule.written, "becomes": rule.becomes}
    for key, pairs in guards.items():
        if unbound := [name for name, _ in pairs if name not in bound]:
            raise ValueError(f'"{key}" uses {unbound[0]}, which "old" does not bind')
    if unmatched := dict(rule.becomes).keys() - dict(rule.matches).keys():
        raise ValueError(f'"becomes" uses {min(unmatched)}, which "matches" does not')
    if rule.absent and pattern.form is not Form.CALL:
        raise ValueError('"absent" needs "old" to be a call')
    for _, text in rule.where:
        parse_guard(text)
    for name, expression in rule.matches + rule.written:
        try:
            re.sub(expression, dict(rule.becomes).get(name, ""), "")
        except (re.error, IndexError, OverflowError, RecursionError) as error:
            raise ValueError(f"the regular expression for {name} is wrong: {error}") from None
    is_statement = pattern.form in _STATEMENTS or pattern.assigned
    if rule.new and isinstance(parse_template(rule.new), ast.Assign) and not is_statement:
        raise ValueError('"new" can be an assignment only if "old" is one, or is a call')
