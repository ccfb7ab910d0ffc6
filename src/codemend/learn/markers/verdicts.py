"""From the warnings that a callable can reach to the markers that they amount to."""

import contextlib
import dataclasses
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from codemend.learn.documents import plain_text
from codemend.learn.markers import wording
from codemend.learn.markers.conditions import ABSENT, OTHER, Case, Reading, Solver, Term, use_of, variable
from codemend.learn.markers.marker import Marker, Place, Use, What
from codemend.learn.markers.symbolic.alarms import Alarm
from codemend.learn.markers.symbolic.interpreter import Interpreter
from codemend.learn.markers.symbolic.logic import FALSE, TRUE, Atom, Exhausted, Formula, Test, any_of
from codemend.learn.markers.symbolic.names import Outcome
from codemend.learn.markers.symbolic.parameters import Parameters
from codemend.learn.markers.symbolic.values import HOLE, MISSING, Keywords, Value, is_literal, options, spelled

_MAX_WEIGHT = 500

Prover = Callable[[Alarm, Reading], Sequence[Use]]
"""Gives the proved rewrites for a reading. The empty reading is every use."""


@dataclass(frozen=True)
class Subject:
    """Something that users call or read."""

    path: str
    what: What
    """What a warning without a condition makes of it."""
    parameters: Parameters
    """Without `self`."""
    defaults: dict[str, Value]
    place: Place | None = None
    """Where it is marked, if that is not in its body."""
    bound: bool = False
    """Whether it is called on a receiver, which a rewrite keeps."""

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]


def whole(path: str, what: What) -> Use:
    """Return the rule that matches every use of something."""
    return Use({What.ASSIGNMENT: f"{path} = value", What.SUBCLASSING: f"class _({path})"}.get(what, path))


def positional_use(subject: Subject, count: int) -> Use:
    """Return the rule that matches a call with at least so many positional arguments."""
    names = subject.parameters.positional if subject.parameters.star else subject.parameters.named
    variables = [variable(names[at]) if at < len(names) else f"extra{at}" for at in range(count)]
    return Use(f"{subject.path}({', '.join([*variables, '**rest'])})")


def marker(run: Interpreter, alarm: Alarm, what: What, path: str, place: Place | None = None, text: str = "") -> Marker:
    """Return a marker, without uses, that has an alarm's facts."""
    message = " ".join(HOLE.sub("{}", text or message_of(alarm)).split())
    message = " ".join(plain_text(message).split()) if re.search(r":\w+:`|``", message) else message
    since, removal = wording.versions(message, alarm.versions, run.modules.release.version)
    return Marker(
        what,
        path,
        message=message,
        since=since,
        removal=removal,
        alternative=alarm.alternative,
        category=alarm.category,
        pending=alarm.pending,
        places=(place, *alarm.places) if place else alarm.places,
    )


def message_of(alarm: Alarm, settle: Callable[[Formula], Formula] = lambda formula: formula) -> str:
    """Return the first text that an alarm can have once some of the arguments are settled."""
    texts = (text for when, text in options(alarm.message) if settle(when & alarm.condition) is not FALSE)
    return next((text for text in texts if isinstance(text, str)), "")


class Verdicts:
    """Judges the alarms of one run of a subject."""

    def __init__(self, run: Interpreter, subject: Subject, outcome: Outcome, prove: Prover | None = None) -> None:
        self._run, self._subject, self._prove = run, subject, prove
        self._alarms = [alarm for alarm in outcome.alarms if alarm.category]
        self._solver = Solver(run.modules, subject.defaults, subject.parameters.required)

    def markers(self) -> Iterator[Marker]:
        direct = {id(alarm): self._readings(alarm, []) for alarm in self._alarms}
        known = list(dict.fromkeys(reading for readings in direct.values() for reading in readings))
        conditional = [alarm.condition for alarm in self._alarms if direct[id(alarm)] != [()] and not alarm.borrowed]
        for alarm in sorted(self._alarms, key=lambda alarm: not direct[id(alarm)]):
            with contextlib.suppress(Exhausted, RecursionError):
                readings = direct[id(alarm)] or self._indirect(alarm, known, conditional)
                made = [one for reading in readings if (one := self._marker(alarm, reading))] or self._bare(alarm)
                if not made and not alarm.borrowed:
                    made = [marker(self._run, alarm, What.BEHAVIOUR, self._subject.path, self._subject.place)]
                yield from made

    def _indirect(self, alarm: Alarm, known: list[Reading], conditional: list[Formula]) -> list[Reading]:
        """Read an alarm whose condition is partly hidden, by its message or by the function's other alarms."""
        readings = self._stated(alarm) or self._past_shortcuts(alarm)
        if not readings and len(conditional) > 1:
            # Two branches may word the same deprecation differently.
            readings = [one for one in self._readings(alarm, conditional) if self._is_named(alarm, one)]
        if not readings and alarm.condition.weight < _MAX_WEIGHT:
            passed = [one for one in known if len(one) == 1 and one[0].case is OTHER]
            readings = [one for one in passed if self._solver.needs(alarm.condition, one[0].parameter, OTHER)]
        return readings

    def _readings(self, alarm: Alarm, alike: list[Formula]) -> list[Reading]:
        try:
            failing = FALSE if alarm.condition is TRUE else any_of(alarm.failing)
            return self._solver.readings(alarm.condition, failing, any_of(alike), message_of(alarm))
        except (Exhausted, RecursionError):
            return []

    def _is_named(self, alarm: Alarm, reading: Reading) -> bool:
        names = [term.parameter for term in reading] or [self._subject.name]
        return all(wording.mentions(message_of(alarm), name) for name in names)

    def _stated(self, alarm: Alarm) -> list[Reading]:
        """Where part of the condition is hidden, take the message's word that it does not matter."""
        message, found = " ".join(HOLE.sub("{}", message_of(alarm)).split()), list[Reading]()
        try:
            atoms = alarm.condition.possibly().atoms()
        except (Exhausted, RecursionError):
            return []
        names = dict.fromkeys([*(atom.parameter for atom in atoms), *self._subject.parameters.defaults])
        for name in (name for name in names if name not in self._subject.parameters.required and name != "*"):
            stated = wording.states_parameter(message, name)
            if stated and (not alarm.borrowed or self._solver.needs(alarm.condition, name, OTHER)):
                found.append((self._passing(name),))
        for atom in (atom for atom in atoms if atom.test is Test.EQUALS and is_literal(atom.operand)):
            case = Case(What.VALUE, spelled(atom.operand) or "", atom.operand)
            stated = wording.states_value(
                self._message(alarm, (Term(atom.parameter, case),)), atom.parameter, case.value
            )
            if stated and self._solver.needs(alarm.condition, atom.parameter, case):
                found.append((Term(atom.parameter, case),))
        return found or [()] * (not atoms and wording.states_object(message, self._subject.name))

    def _past_shortcuts(self, alarm: Alarm) -> list[Reading]:
        """Overlook early returns, such as one for empty input, if the message plainly names what is passed."""
        guards = [guard for guard in alarm.guards if guard]
        if alarm.borrowed or len(guards) < len(alarm.guards) or alarm.condition.weight > _MAX_WEIGHT:
            return []
        if any(atom.test is Test.OPAQUE for guard in guards for atom in guard.atoms()):
            return []
        readings = self._readings(dataclasses.replace(alarm, condition=alarm.condition.possibly()), [])
        terms = [one[0] for one in readings if len(one) == 1 and self._is_named(alarm, one)]
        # A default of "warn" is there only to announce that it will change.
        announced = [term for term in terms if self._subject.defaults.get(term.parameter) == "warn"]
        passed = [term for term in terms if term.case is not ABSENT and wording.is_unreserved(message_of(alarm))]
        return [(term,) for term in announced or passed]

    def _bare(self, alarm: Alarm) -> list[Marker]:
        """Return the marker for a warning that comes of passing nothing to `*args` or `**kwargs`."""

        def without_extras(atom: Atom) -> bool | None:
            if atom.test is Test.OPAQUE:
                return False if any(isinstance(value, Keywords) for value in atom.operand) else None
            return atom.operand == 0 if atom.parameter == "*" else False if atom.test is Test.PASSED else None

        subject, own = self._subject, self._subject.parameters
        asks = any(atom.parameter == "*" for atom in alarm.condition.atoms())
        if alarm.borrowed or not asks or own.defaults or alarm.condition.given(without_extras) is not TRUE:
            return []
        use = Use(f"{subject.path}({', '.join(f'{name}={variable(name)}' for name in own.required)})")
        found = marker(self._run, alarm, What.DEFAULT, subject.path, subject.place)
        return [dataclasses.replace(found, parameter=own.star, uses=(use,))]

    def _passing(self, name: str) -> Term:
        is_blank = self._subject.defaults.get(name, MISSING) is None
        return Term(name, OTHER, "not None", (None,)) if is_blank else Term(name, OTHER)

    def _message(self, alarm: Alarm, reading: Reading) -> str:
        def settle(formula: Formula) -> Formula:
            for term in reading:
                formula = self._solver.given(formula, term.parameter, term.case)
            return formula

        values = {term.parameter: term.case.text.strip("'") for term in reading if term.case.what is What.VALUE}
        values["__name__"] = self._subject.name
        text = message_of(alarm, settle) or message_of(alarm)
        return " ".join(HOLE.sub(lambda hole: values.get(hole[1], hole[0]), text).split())

    def _marker(self, alarm: Alarm, reading: Reading) -> Marker | None:
        subject, message = self._subject, self._message(alarm, reading)
        found = marker(self._run, alarm, subject.what, subject.path, subject.place, message)
        words = [word for term in reading for word in (term.parameter, term.case.text.strip("'")) if word]
        about_this = any(wording.mentions(message, word) for word in [subject.name, *words])
        if not about_this and alarm.borrowed:
            # The library's own use of something deprecated is not the caller's.
            return None
        if not reading:
            # A function that words its warning from its arguments is a helper, and not itself deprecated.
            if any(HOLE.findall(message)) and not wording.mentions(message, subject.name):
                return None
            proved = self._prove(alarm, ()) if self._prove and wording.retires(message) else ()
            return dataclasses.replace(found, uses=covering(proved, whole(subject.path, subject.what)))
        if wording.states_object(message, subject.name) and not any(wording.mentions(message, word) for word in words):
            return None
        if subject.what not in (What.FUNCTION, What.METHOD, What.CLASS):
            return None
        reading = tuple(sorted(reading, key=lambda t: (not wording.mentions(message, t.parameter), t.case is ABSENT)))
        first = reading[0]
        is_switch = first.case.value is True and subject.defaults.get(first.parameter) is False
        is_default = first.case is ABSENT or first.case.text == spelled(subject.defaults.get(first.parameter, MISSING))
        if not is_switch and not is_default and wording.states_parameter(message, first.parameter):
            optional = first.parameter not in subject.parameters.required
            first = self._passing(first.parameter) if optional and first.case is not OTHER else first
            reading = (first,)
        if first.case.what is What.POSITION and len(reading) == 1:
            use = positional_use(subject, len(subject.parameters.positional) + first.case.value)
            return dataclasses.replace(found, what=What.POSITION, parameter=subject.parameters.star, uses=(use,))
        spread = subject.parameters.star, subject.parameters.double_star
        if not all(term.parameter.isidentifier() and term.parameter not in spread for term in reading):
            return None
        proved = self._prove(alarm, reading) if self._prove else ()
        value = first.case.text if first.case.what in (What.VALUE, What.TYPE) else None
        uses = covering(proved, use_of(subject.path, reading))
        return dataclasses.replace(found, what=first.case.what, parameter=first.parameter, value=value, uses=uses)


def covering(proved: Sequence[Use], report: Use) -> tuple[Use, ...]:
    """Put the rule that only reports after the proved ones, unless one of them matches just the same uses."""
    covered = any(dataclasses.replace(use, new=None) == report for use in proved)
    return tuple(proved) if covered else (*proved, report)
