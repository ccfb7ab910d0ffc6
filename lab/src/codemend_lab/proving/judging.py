"""Which releases a rule is run on, and what the outcomes say about it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from codemend.catalog.rule import Rule
from codemend.catalog.versions import reached
from codemend_lab.proving.execution import Outcome, Outcomes
from codemend_lab.proving.plan import Environment, Program

Results = Mapping[Environment, Mapping[Program, Outcomes]]

MIN_WARNING_SHARE = 0.9
"""Of the inputs of a rule that only reports: its finding is all that the user gets, so it must be true."""

_NEVER_WORKED = {"TypeError", "AttributeError", "NameError"}


@dataclass(frozen=True)
class Schedule:
    """The runs that judge one rule."""

    pairs: tuple[tuple[Environment, Environment], ...]
    """Where old runs, and where the new code that it is compared with does."""
    gone: Environment | None
    """Where old must fail or do something else."""
    first: Environment | None
    """The oldest release in which new is said to work."""

    def runs(self, old: Program, new: Program | None) -> Iterator[tuple[Environment, Program]]:
        for before, after in self.pairs:
            yield from [(before, old), (after, new)] if new else [(before, old)]
        if self.gone:
            yield from [(self.gone, old), (self.gone, new)] if new else [(self.gone, old)]
        if self.first and new:
            yield from [(self.first, old), (self.first, new)]


def schedule(rule: Rule, environments: Sequence[Environment]) -> Schedule:
    """Run old wherever it warns, else in the last release that has it; and new there too, if it exists by then."""
    having = [e for e in environments if not reached(e.version, rule.removed) and not reached(e.version, rule.until)]
    offering = [e for e in environments if _offers(e, rule)]
    befores = [e for e in having if rule.applies(e.version)] or having[-1:]
    pairs = tuple((e, e if e in offering else offering[0]) for e in befores if offering)
    gone = next((e for e in environments if reached(e.version, rule.removed) and rule.applies(e.version)), None)
    return Schedule(pairs, gone, next(iter(offering), None))


def _offers(environment: Environment, rule: Rule) -> bool:
    return rule.available is None or reached(environment.version, rule.available)


@dataclass
class Judgement:
    """What the runs of a rule's examples showed."""

    inputs: int = 0
    """The calls of old that returned."""
    releases: set[str] = field(default_factory=set)
    differences: list[str] = field(default_factory=list)
    """Each refutes the rewrite."""
    faults: list[str] = field(default_factory=list)
    """Of the rule's versions, or of its examples."""


def judge(rule: Rule, runs: Schedule, old: Program, new: Program | None, results: Results) -> Judgement:
    """Judge one example."""
    judgement = Judgement()
    for before, after in runs.pairs:
        outcomes = results[before][old]
        returned = _returned(outcomes)
        if not returned:
            judgement.faults.append(f"on {before.version} old never returns: {_first_error(outcomes)}")
            continue
        judgement.inputs += len(returned)
        judgement.releases.add(before.version)
        warned = [outcome for outcome in returned if outcome.warnings]
        due = rule.since is not None and reached(before.version, rule.since)
        if due and len(warned) < (1 if new else MIN_WARNING_SHARE * len(returned)):
            judgement.faults.append(f"on {before.version} old warns for {len(warned)} of {len(returned)} inputs")
        if new:
            _compare(judgement, before.version, old, outcomes, results[after][new])
    if runs.gone and runs.pairs:
        last, later = results[runs.pairs[-1][0]][old], results[runs.gone][old]
        if _returned(last) and all(not a or not b or a.result == b.result for a, b in zip(last, later, strict=True)):
            judgement.faults.append(f"on {runs.gone.version} old still works, so it was not removed in {rule.removed}")
    if new and judgement.inputs:
        # No project can be on a release in which its old code did not run either.
        needed = [runs.first] if runs.first and _returned(results[runs.first][old]) else []
        needed += [runs.gone] if runs.gone and _offers(runs.gone, rule) else []
        for environment in needed:
            if any(outcomes := results[environment][new]) and not _returned(outcomes):
                judgement.faults.append(f"on {environment.version} new never returns: {_first_error(outcomes)}")
    return judgement


def _compare(judgement: Judgement, version: str, program: Program, olds: Outcomes, news: Outcomes) -> None:
    pairs = [(inputs, a, b) for inputs, a, b in zip(program.inputs, olds, news, strict=True) if a and b]
    differences = [(inputs, text) for inputs, a, b in pairs if (text := difference(a, b))]
    if differences:
        inputs, text = differences[0]
        head = f"on {version}, {len(differences)} of {len(pairs)} inputs differ, such as ({', '.join(inputs)})"
        judgement.differences.append(f"{head}:\n{text}")
    warned = [(a, b) for _, a, b in pairs if a.warnings and not a.error]
    if warned and all(set(a.warnings) <= set(b.warnings) for a, b in warned):
        judgement.differences.append(f"on {version} new still warns: {warned[0][1].warnings[0]}")
    elif warned and all(b.warnings for _, b in warned):
        judgement.faults.append(f"on {version} new has a warning of its own: {warned[0][1].warnings[0]}")


def difference(old: Outcome, new: Outcome) -> str | None:
    """Say how a program could tell two calls apart, if it could."""
    if old.error in _NEVER_WORKED or (old.error and old.error == new.error):
        return None
    if old.error or new.error or old.result != new.result:
        return f"old {old.error or 'gives'} {old.result}\nnew {new.error or 'gives'} {new.result}"
    if old.arguments != new.arguments:
        return f"old leaves its arguments as {old.arguments}\nnew leaves its arguments as {new.arguments}"
    if old.effects != new.effects:
        return f"old prints and draws {old.effects}\nnew prints and draws {new.effects}"
    return None


def judge_lookalike(runs: Schedule, program: Program, results: Results) -> Iterator[str]:
    """Yield a fault if a program that is not to be reported fails or warns after all."""
    for environment, _ in runs.pairs:
        outcomes = results[environment][program]
        returned = _returned(outcomes)
        if not returned:
            yield f"on {environment.version} it never returns: {_first_error(outcomes)}"
        elif all(outcome.warnings for outcome in returned):
            yield f"on {environment.version} it warns: {returned[0].warnings[0]}"


def _returned(outcomes: Outcomes) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome and not outcome.error]


def _first_error(outcomes: Outcomes) -> str:
    return next((f"{outcome.error}: {outcome.result}" for outcome in outcomes if outcome), "no input can be built")
