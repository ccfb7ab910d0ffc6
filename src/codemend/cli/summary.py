"""The lines that end a run."""

import itertools
from collections import Counter
from collections.abc import Iterator

from codemend.catalog.versions import ordinal
from codemend.cli.terminal import counted
from codemend.project.results import Report
from codemend.project.settings import Settings
from codemend.project.versions import Choice

_MOST_NAMES = 12


def summary(report: Report, settings: Settings, fix: bool) -> Iterator[str]:
    yield from report.notes
    if report.versions:
        libraries = itertools.groupby(sorted(report.versions), lambda choice: choice.library)
        yield f"Versions: {', '.join(_versions(list(choices)) for _, choices in libraries)}."
    if report.without_pack:
        yield f"No pack for {_some(sorted(report.without_pack))}; `codemend learn --project` builds them."
    fixes = Counter(finding.fix for file in report.files for finding in file.findings)
    checked = counted(len(report.files), "file") + f", with {counted(len(report.errors), 'error')}" * bool(
        report.errors
    )
    if not report.files and not report.errors:
        yield "No Python files were found."
    elif fix:
        changed = counted(sum(file.change is not None for file in report.files), "file")
        done = f"{'Would make' if settings.diff else 'Made'} {counted(report.fixed, 'fix', 'es')} in {changed}"
        more = f" ({fixes['unsafe']:,} fixable with --unsafe)" * bool(fixes["unsafe"] and not settings.unsafe)
        yield f"Checked {checked}. {done}; {counted(fixes.total(), 'finding')} left{more}."
    else:
        ways = [f"{fixes['safe']:,} fixable with `codemend fix`"] * bool(fixes["safe"])
        ways += [f"{fixes['unsafe']:,} fixable with `codemend fix --unsafe`"] * bool(fixes["unsafe"])
        yield ", ".join([f"Checked {checked}: {counted(fixes.total(), 'finding')}", *ways]) + "."


def _versions(choices: list[Choice]) -> str:
    if len(choices) == 1:
        return str(choices[0])
    targets = sorted({choice.target for choice in choices}, key=ordinal)
    return f"{choices[0].library} {' / '.join(targets)} (by project)"


def _some(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMES]) + f" and {len(names) - _MOST_NAMES} more" * (len(names) > _MOST_NAMES)
