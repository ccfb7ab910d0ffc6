"""A condition on a call's arguments, in the terms that a rule has: passed, equal, of a type, absent."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from codemend.learn.markers.marker import Use, What
from codemend.learn.markers.symbolic.kinds import BUILTINS, admits, is_abstract, is_namesake
from codemend.learn.markers.symbolic.logic import FALSE, TRUE, Atom, Formula, Test
from codemend.learn.markers.symbolic.values import MISSING, Reference, Value, is_literal, spelled
from codemend.learn.markers.wording import mentions
from codemend.learn.modules import Modules

PLACEHOLDERS = ("warn", "deprecated", "<deprecated parameter>")
"""Defaults that stand for "not passed", which nobody passes."""

_MAX_PARAMETERS = 12
_MAX_PATHS = 48
_MAX_TERMS = 3
_MAX_READINGS = 64


@dataclass(frozen=True)
class Case:
    """One of the things that a caller can do with a parameter. PARAMETER is passing anything not told apart."""

    what: What
    text: str = ""
    """A value's source text, or a type's path."""
    value: Value = field(default=None, compare=False)


ABSENT, OTHER = Case(What.DEFAULT), Case(What.PARAMETER)


@dataclass(frozen=True)
class Term:
    """What a rule asks of one parameter."""

    parameter: str
    case: Case
    guard: str | None = None
    exempt: tuple[Value, ...] = field(default=(), compare=False)
    """The values that count as not passing it."""


Reading = tuple[Term, ...]


def answer(modules: Modules, case: Case, atom: Atom) -> bool:
    """Answer a question about a parameter for one case."""
    if case is ABSENT or atom.test is Test.PASSED:
        return case is not ABSENT
    if atom.test is Test.EQUALS:
        return case.what is What.VALUE and (case.text == spelled(atom.operand) or _both_switches(case, atom))
    if atom.test is Test.TRUTHY:
        return case.what is not What.VALUE or bool(case.value)
    if case.what is What.VALUE:
        return is_literal(case.value) and admits(atom.operand.path, type(case.value).__name__)
    if isinstance(case.value, Reference):
        return any(base.path == atom.operand.path for base in modules.mro(case.value.definition))
    return case is not OTHER and admits(atom.operand.path, case.text)


def _both_switches(case: Case, atom: Atom) -> bool:
    return isinstance(case.value, bool) and type(atom.operand) is int and case.value == atom.operand


class Solver:
    """Finds the simplest demands on a call that make a condition true."""

    def __init__(self, modules: Modules, defaults: Mapping[str, Value], required: list[str]) -> None:
        self._modules, self._defaults, self._required = modules, defaults, required

    def readings(self, condition: Formula, failing: Formula, alike: Formula, message: str) -> list[Reading]:
        """Return each conjunction under which the condition holds.

        Calls that are `failing` do not count against one, and neither do those that warn `alike` elsewhere.
        """
        possible = condition.possibly()
        relevant = {atom.parameter for atom in possible.atoms()}
        lenient = (condition | alike | failing).without(lambda atom: atom.parameter not in relevant)
        if lenient is FALSE or len(relevant) > _MAX_PARAMETERS:
            return []
        strict = lenient & (condition | alike).possibly()
        atoms = [*lenient.atoms(), *strict.atoms(), *possible.atoms()]
        cases = {name: self._cases(name, atoms) for name in dict.fromkeys(atom.parameter for atom in atoms)}
        named = {name for name in cases if mentions(message, name)}
        found: dict[Reading, None] = {}
        for demand in itertools.islice(self._paths(strict, cases), _MAX_PATHS):
            # Demands that something be absent are dropped first, as they are the least likely to be the point.
            for name in sorted(demand, key=lambda name: ABSENT not in demand[name]):
                # That a call fails without some argument does not make that argument deprecated, unless it is named.
                incidental = named and name not in named
                goal = lenient if incidental or ABSENT in demand[name] or ABSENT not in cases[name] else strict
                wider = [case for case in cases[name] if not self._can(~goal, cases, demand | {name: [case]})]
                demand[name] = [case for case in cases[name] if case in wider or case in demand[name]]
            demand = {name: kept for name, kept in demand.items() if len(kept) < len(cases[name])}
            if len(demand) > _MAX_TERMS:
                continue
            live = {n: [c for c in kept if self._can(possible, cases, demand | {n: [c]})] for n, kept in demand.items()}
            choices = [self._terms(name, live[name], cases[name], demand[name], len(demand) == 1) for name in demand]
            found |= dict.fromkeys(itertools.islice(itertools.product(*choices), _MAX_READINGS))
        return [()] if () in found else list(found)

    def needs(self, condition: Formula, parameter: str, case: Case) -> bool:
        """Whether the condition can hold in this case, and cannot if the caller does otherwise."""
        possible = condition.possibly()
        usual = ABSENT if case is OTHER else OTHER
        return self.given(possible, parameter, case) is not FALSE and self.given(possible, parameter, usual) is FALSE

    def given(self, formula: Formula, parameter: str, case: Case) -> Formula:
        return formula.given(lambda atom: answer(self._modules, case, atom) if atom.parameter == parameter else None)

    def _cases(self, parameter: str, atoms: list[Atom]) -> list[Case]:
        found = [OTHER] + [ABSENT] * (parameter not in self._required and parameter != "*")
        for atom in (atom for atom in atoms if atom.parameter == parameter):
            if atom.test is Test.EQUALS:
                found.append(Case(What.VALUE, spelled(atom.operand) or "", atom.operand))
            elif atom.test is Test.TRUTHY:
                found += [Case(What.VALUE, repr(value), value) for value in (False, None)]
            elif atom.test is Test.INSTANCE:
                found += [Case(What.TYPE, name) for name in BUILTINS]
                path = atom.operand.path
                if not is_abstract(path) and not path.startswith("builtins."):
                    found.append(Case(What.TYPE, path, atom.operand))
        return list(dict.fromkeys(found))

    def _paths(self, formula: Formula, cases: dict[str, list[Case]]) -> Iterator[dict[str, list[Case]]]:
        if formula is TRUE:
            yield {}
        elif formula is not FALSE:
            parameter, groups = formula.atom.parameter, dict[Formula, list[Case]]()
            for case in cases[parameter]:
                groups.setdefault(self.given(formula, parameter, case), []).append(case)
            for rest, group in groups.items():
                yield from ({parameter: group} | path for path in self._paths(rest, cases))

    def _can(self, formula: Formula, cases: dict[str, list[Case]], demand: dict[str, list[Case]]) -> bool:
        return next(self._paths(formula, cases | demand), None) is not None

    def _terms(
        self, parameter: str, live: list[Case], every: list[Case], allowed: list[Case], alone: bool
    ) -> list[Term]:
        default = self._defaults.get(parameter, MISSING)
        spared = [case for case in every if case not in allowed and case is not ABSENT]
        values = [case for case in live if case.what is What.VALUE]
        if parameter == "*":
            fewest = len(spared)
            contiguous = OTHER in live and {case.value for case in spared} == set(range(fewest))
            return [Term(parameter, Case(What.POSITION, str(fewest), fewest))] * contiguous
        if OTHER in live and ABSENT not in live and all(_is_blank(case, default) for case in spared):
            if default is False and any(case.value is False for case in spared):
                return [Term(parameter, Case(What.VALUE, "True", True))]
            exempt = tuple(case.value for case in spared if case.what is What.VALUE)
            return [Term(parameter, OTHER, _excluding(exempt), exempt)] * (parameter not in self._required)
        terms = [Term(parameter, ABSENT)] * (ABSENT in live)
        values = [case for case in values if alone or ABSENT not in live or not _is_blank(case, default)]
        terms += [Term(parameter, case) for case in values if _is_written(case, default)]
        types = [case.text for case in live if case.what is What.TYPE and not _is_blank(case, default)]
        if types and not (ABSENT in live and OTHER in live):
            terms.append(Term(parameter, Case(What.TYPE, " | ".join(types)), " | ".join(types)))
        return terms


def _is_blank(case: Case, default: Value) -> bool:
    """Whether passing this is a way of not passing the parameter."""
    if case.what is not What.VALUE:
        return isinstance(default, Reference) and is_namesake(default.path, case.text)
    blank = isinstance(case.value, Reference) or case.value in (None, *PLACEHOLDERS) or case.value is False
    return blank or case.text == spelled(default)


def _is_written(case: Case, default: Value) -> bool:
    """Whether a user would write this value."""
    if isinstance(case.value, Reference):
        return case.value != default and not case.text.rpartition(".")[2].startswith("_")
    return case.value not in PLACEHOLDERS and (case.value is not None or default is not False)


def _excluding(values: tuple[Value, ...]) -> str | None:
    literals = [v for v in values if isinstance(v, str | int) and v not in PLACEHOLDERS]
    parts = ["None"] * (None in values) + [f"Literal[{', '.join(map(repr, literals))}]"] * bool(literals)
    return f"not {' | '.join(parts)}" if parts else None


def variable(parameter: str) -> str:
    """Return the variable of a rule that stands for a parameter's argument."""
    return f"{parameter}_" if parameter in ("self", "rest", "args") else parameter


def written(term: Term) -> str:
    """Return a term's argument as a rule's `old` has it."""
    if term.case.what is not What.VALUE:
        return variable(term.parameter)
    return term.case.text


def use_of(subject: str, reading: Reading) -> Use:
    """Return the rule that matches a reading. Its first term is the one that a finding points at."""
    passed = [term for term in reversed(reading) if term.case is not ABSENT]
    arguments = [f"{term.parameter}={written(term)}" for term in passed]
    return Use(
        f"{subject}({', '.join([*arguments, '**rest'])})",
        where=tuple((variable(term.parameter), term.guard) for term in passed if term.guard),
        absent=tuple(term.parameter for term in reading if term.case is ABSENT),
    )
