"""Proving a pack's rules: the engine rewrites each example, and real releases run both versions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from codemend.catalog.rule import Proof, Rule, Witness
from codemend.catalog.versions import ordinal
from codemend_lab.packs.rule_overrides import Examples
from codemend_lab.proving import renames
from codemend_lab.proving.execution import Executor
from codemend_lab.proving.judging import Judgement, Results, Schedule, judge, judge_lookalike, schedule
from codemend_lab.proving.plan import Environment, Plan, Program
from codemend_lab.proving.records import Record, Verdict
from codemend_lab.proving.rewriting import Rewriter


@dataclass(frozen=True)
class Report:
    """The result for one rule."""

    rule: Rule
    record: Record | None
    """None if the runs settle nothing."""
    problems: tuple[str, ...]


@dataclass(frozen=True)
class _Case:
    example: str
    old: Program
    new: Program | None


@dataclass(frozen=True)
class _Trial:
    rule: Rule
    runs: Schedule
    cases: tuple[_Case, ...]
    lookalikes: tuple[_Case, ...]
    problems: tuple[str, ...]
    reads: tuple[_Case, ...] | None = None
    """For a learned rename, the examples that only read the name; `cases` call it."""


def prove(rules: Iterable[tuple[Rule, Examples]], rewriter: Rewriter, plan: Plan, executor: Executor) -> list[Report]:
    """Judge each override, each learned rule that has examples, and each learned rename that has no proof."""
    trials = [trial for rule, examples in rules if (trial := _prepare(rule, examples, rewriter, plan))]
    wanted: dict[Environment, list[Program]] = defaultdict(list)
    for trial in trials:
        for case in [*trial.cases, *trial.lookalikes, *(trial.reads or ())]:
            for environment, program in trial.runs.runs(case.old, case.new):
                wanted[environment].append(program)
    results = {environment: executor.run(environment, plan.setup, programs) for environment, programs in wanted.items()}
    return [_report(t, results) if t.reads is None else _report_rename(t, rewriter, results) for t in trials]


def _prepare(rule: Rule, examples: Examples, rewriter: Rewriter, plan: Plan) -> _Trial | None:
    runs = schedule(rule, plan.environments)
    problems: list[str] = []

    def cases(texts: Iterable[str]) -> Iterator[_Case]:
        for text in texts:
            old = plan.program(text)
            code = rewriter.rewrite(rule, old.code)
            if code is None or (rule.new and code == old.code):
                problems.append(f"`{text}`: the engine does not {'find' if code is None else 'fix'} it")
            else:
                yield _Case(text, old, Program(code, old.inputs) if rule.new else None)

    if Witness.OVERRIDE not in rule.witnesses and examples == Examples():
        reads, calls = renames.rename_examples(rule, rewriter.pack.api, plan)
        if rule.proof is Proof.SHIM or not reads:
            return None
        return _Trial(rule, runs, tuple(cases(calls)), (), (), tuple(cases(reads)))
    uses = tuple(cases(examples.uses))
    if Witness.OVERRIDE not in rule.witnesses and not uses:
        return None  # The examples of a symbol need not meet each of its variants.
    lookalikes = tuple(_Case(text, plan.program(text), None) for text in examples.lookalikes)
    problems += [f"`{c.example}`: a look-alike is reported" for c in lookalikes if rewriter.reports(rule, c.old.code)]
    problems += [
        f"`{c.example}`: another rule hides its fix" for c in uses if c.new and rewriter.is_shadowed(rule, c.old.code)
    ]
    if not examples.uses and Witness.OVERRIDE in rule.witnesses:
        problems.append("it has no examples")
    elif not runs.pairs:
        problems.append("no environment has the old form")
    return _Trial(rule, runs, uses, lookalikes, tuple(problems))


def _judgements(trial: _Trial, cases: Sequence[_Case], results: Results) -> dict[str, Judgement]:
    return {case.example: judge(trial.rule, trial.runs, case.old, case.new, results) for case in cases}


def _report(trial: _Trial, results: Results) -> Report:
    judgements = _judgements(trial, trial.cases, results)
    problems = [*trial.problems]
    problems += [f"`{text}`: {line}" for text, j in judgements.items() for line in j.differences[:1] + j.faults[:2]]
    for case in trial.lookalikes:
        problems += [f"`{case.example}`: {line}" for line in judge_lookalike(trial.runs, case.old, results)]
    if any(judgement.differences for judgement in judgements.values()):
        verdict = Verdict.REFUTED
    elif problems or not judgements:
        verdict = None
    else:
        verdict = Verdict.AGREED if trial.rule.new else Verdict.CONFIRMED
    return Report(trial.rule, _record(trial.rule, verdict, judgements.values()), tuple(problems))


def _report_rename(trial: _Trial, rewriter: Rewriter, results: Results) -> Report:
    rule, api = trial.rule, rewriter.pack.api
    reads = {text: j for text, j in _judgements(trial, trial.reads or (), results).items() if j.inputs}
    calls = {text: j for text, j in _judgements(trial, trial.cases, results).items() if j.inputs}
    if reads and not any(judgement.differences for judgement in reads.values()):
        return Report(rule, _record(rule, Verdict.AGREED, reads.values()), ())
    # Two functions that are not the same object may still do the same; two values that differ do not.
    telling = reads if renames.is_value(rule, api) else calls
    differences = [f"`{text}`: {line}" for text, judgement in telling.items() for line in judgement.differences]
    enough = sum(judgement.inputs for judgement in telling.values()) >= renames.MIN_INPUTS
    agreed = Verdict.AGREED if enough and renames.takes_the_same_arguments(rule, api) else None
    return Report(
        rule, _record(rule, Verdict.REFUTED if differences else agreed, telling.values()), (*differences[:1],)
    )


def _record(rule: Rule, verdict: Verdict | None, judgements: Iterable[Judgement]) -> Record | None:
    judged = list(judgements)
    releases = sorted({release for judgement in judged for release in judgement.releases}, key=ordinal)
    return Record(rule.symbol, verdict, tuple(releases), sum(j.inputs for j in judged)) if verdict else None
