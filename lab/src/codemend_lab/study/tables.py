"""The results file as the Markdown tables of docs/parser-study.md."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from codemend_lab.study.systems import BY_LIBRARY, CROSS_VALIDATION

_Scores = Mapping[str, Any]


def tables(results: _Scores) -> dict[str, str]:
    """Return each table under its title."""
    systems = results["systems"]
    crossed, held_out = (
        {name: scores[protocol] for name, scores in systems.items() if scores[protocol]}
        for protocol in (CROSS_VALIDATION, BY_LIBRARY)
    )
    found = {
        "Cross-validation": _overall(crossed),
        "Cross-validation, F1 by unit": _breakdown(crossed, "by_unit"),
        "Cross-validation, F1 by library": _breakdown(crossed, "by_library"),
    }
    if held_out:
        found["Leave one library out"] = _overall(held_out)
        found["Leave one library out, F1 by library"] = _breakdown(held_out, "by_library")
    return found


def _overall(systems: Mapping[str, _Scores]) -> str:
    header = ["System", "Exact", "IOU", "F1", "F1, unread quarter", "False claims", "CPU seconds"]
    rows = (
        [
            f"`{name}`",
            f"{scores['exact']}% ({scores['exact_matches']})",
            scores["iou"],
            f"{scores['f1']} ± {scores['f1_standard_error']}",
            scores["unread"]["f1"],
            f"{scores['false_claims']}%" if "false_claims" in scores else "",
            scores["cpu_seconds"],
        ]
        for name, scores in systems.items()
    )
    return _table(header, rows)


def _breakdown(systems: Mapping[str, _Scores], key: str) -> str:
    counts = {group: scores["count"] for system in systems.values() for group, scores in system[key].items()}
    groups = sorted(filter(counts.get, counts), key=lambda group: -counts[group])
    rows = ([group, counts[group], *(system[key][group]["f1"] for system in systems.values())] for group in groups)
    return _table([key.removeprefix("by_").capitalize(), "Notes", *(f"`{name}`" for name in systems)], rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    first, *rest = (f"| {' | '.join(map(str, row))} |" for row in (header, *rows))
    return "\n".join([first, "|---|" + "--:|" * (len(header) - 1), *rest])
