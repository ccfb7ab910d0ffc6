"""Train and score the paper's parsers and ours. Finished folds are kept, so a run can be stopped and resumed."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from codemend.learn.fetch.index import default_cache
from codemend.project.writing import write_file
from codemend_lab import dataset
from codemend_lab.study.profiles import PROFILES
from codemend_lab.study.scores import oracle_coverage, results_of, system_scores
from codemend_lab.study.systems import CROSS_VALIDATION, SYSTEMS, Outcome, Study, research_module
from codemend_lab.study.tables import tables

_LAB = Path(__file__).parents[3]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--profile", choices=PROFILES, default="cpu", help="the scale of training (cpu)")
    parser.add_argument("--only", choices=SYSTEMS, action="append", help="print this system's scores; write no results")
    parser.add_argument("--cache", type=Path, default=default_cache() / "study", help="where finished folds are kept")
    parser.add_argument("--out", type=Path, default=_LAB / "results" / "parser.json", help="the results file")
    parser.add_argument("--images", type=Path, default=_LAB.parent / "docs" / "images", help="the folder for the plots")


def run(args: argparse.Namespace) -> int:
    figures = None if args.only else research_module("figures")
    sample, extra = ([item.example for item in dataset.load(extra=extra)] for extra in (False, True))
    study = Study(sample, extra, PROFILES[args.profile], args.cache)
    outcomes = {name: _outcomes(study, name) for name in SYSTEMS if name in (args.only or SYSTEMS)}
    systems = {name: system_scores(found) for name, found in outcomes.items()}
    oracle = oracle_coverage(sample)
    results = {
        "command": f"codemend-lab evaluate-parsers --profile {args.profile}",
        "settings": asdict(study.profile),
        "notes": {"sampled": len(sample), "training_only": len(extra)},
        "oracle": oracle,
        "systems": systems,
    }
    if figures:
        write_file(args.out, (json.dumps(results, indent=1) + "\n").encode())
        crossed = {name: results_of(found, CROSS_VALIDATION) for name, found in outcomes.items()}
        figures.draw(crossed, systems, args.images)
    print(f"The oracle derives {oracle['derived']} of {oracle['in_grammar']} trees ({oracle['coverage']}%).")
    for title, table in tables(results).items():
        print(f"\n{title}\n\n{table}")
    return 0


def _outcomes(study: Study, name: str) -> list[Outcome]:
    outcomes = []
    for outcome in study.outcomes(name):
        print(f"{name}, {outcome.fold.name}: {outcome.run.seconds:.0f} CPU seconds", file=sys.stderr)
        outcomes.append(outcome)
    return outcomes
