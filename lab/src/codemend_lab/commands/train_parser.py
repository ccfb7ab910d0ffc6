"""Train the parser's scorer on the labelled notes, after measuring it on libraries that it has not seen."""

import argparse
import hashlib
import json
import platform
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from codemend import weights
from codemend.notes.confidence import Candidates, ranked
from codemend.notes.features import FEATURE_VERSION
from codemend.notes.passage import read_passage
from codemend_lab import dataset
from codemend_lab.parsing.calibration import fit_confidence, reliability
from codemend_lab.parsing.examples import Example
from codemend_lab.parsing.folds import is_unread, library_groups
from codemend_lab.parsing.metrics import summarise
from codemend_lab.parsing.oracle import derive
from codemend_lab.parsing.training import Recipe, train


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=weights.SHIPPED, help="a folder; the default is the product's")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--groups", type=int, default=3, help="groups of libraries to hold out in turn (3), or 0")


def run(args: argparse.Namespace) -> int:
    sample, extra = ([item.example for item in dataset.load(extra=extra)] for extra in (False, True))
    examples, recipe = sample + extra, Recipe(seed=args.seed)
    scores: dict[str, Any] = {"notes": len(examples), "python": platform.python_version()}
    in_grammar = [example for example in sample if example.pairs]
    derived = sum(derive(each, read_passage(each.text, each.library)) is not None for each in in_grammar)
    scores["oracle"] = {"derived": derived, "in_grammar": len(in_grammar)}
    if args.groups > 0:
        scores["held_out_libraries"] = _held_out(sample, examples, recipe, args.groups)
    digest = hashlib.sha256(json.dumps([asdict(example) for example in examples]).encode()).hexdigest()
    command = f"codemend-lab train-parser --seed {args.seed} --groups {args.groups}"
    manifest = weights.Manifest(FEATURE_VERSION, digest, args.seed, command, scores)
    weights.save("parser", train(examples, recipe).to_arrays(), manifest, args.out)
    print(json.dumps(scores, indent=2))
    return 0


def _held_out(tests: Sequence[Example], examples: Sequence[Example], recipe: Recipe, groups: int) -> dict[str, Any]:
    """Parse each test with a model trained on none of its library's examples."""
    beams: list[tuple[Example, Candidates]] = []
    for group in library_groups(examples, groups):
        model = train([example for example in examples if example.library not in group], recipe)
        own = [test for test in tests if test.library in group]
        beams += [(test, model.candidates(read_passage(test.text, test.library))) for test in own]
    best = [(test, ranked(candidates)[0]) for test, candidates in beams]
    return {
        "all": asdict(summarise([(test, reading.pairs) for test, reading in best])),
        "unread": asdict(summarise([(test, reading.pairs) for test, reading in best if is_unread(test)])),
        "reliability": [dict(zip(("n", "confidence", "exact"), band, strict=True)) for band in reliability(best)],
        "fitted_confidence": fit_confidence(beams)._asdict(),
    }
