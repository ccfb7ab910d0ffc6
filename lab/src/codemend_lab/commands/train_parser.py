"""Train the parser's scorer on the labelled notes, after measuring it on libraries that it has not seen."""

import argparse
import hashlib
import json
import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

from codemend import weights
from codemend.notes.changes import find_changes
from codemend.notes.confidence import Candidates, ranked
from codemend.notes.features import FEATURE_VERSION
from codemend.notes.passage import read_passage
from codemend.notes.reading import Reading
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
    sample, recipe = dataset.load(), Recipe(seed=args.seed)
    examples = [item.example for item in sample + dataset.load(extra=True)]
    scores: dict[str, Any] = {"notes": len(examples), "python": platform.python_version()}
    in_grammar = [item.example for item in sample if item.deprecated]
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


def _held_out(
    items: Sequence[dataset.Item], examples: Sequence[Example], recipe: Recipe, groups: int
) -> dict[str, Any]:
    """Parse each item with a model trained on none of its library's examples."""
    beams: list[tuple[Example, Candidates]] = []
    for group in library_groups(examples, groups):
        model = train([example for example in examples if example.library not in group], recipe)
        own = [item.example for item in items if item.library in group]
        beams += [(test, model.candidates(read_passage(test.text, test.library))) for test in own]
    best = [(test, ranked(candidates)[0]) for test, candidates in beams]
    return {
        "all": asdict(summarise([(test, reading.pairs) for test, reading in best])),
        "unread": asdict(summarise([(test, reading.pairs) for test, reading in best if is_unread(test)])),
        "reliability": [dict(zip(("n", "confidence", "exact"), band, strict=True)) for band in reliability(best)],
        "changes": _changes(items, dict(best)),
        "fitted_confidence": fit_confidence(beams)._asdict(),
    }


def _changes(items: Sequence[dataset.Item], best: Mapping[Example, Reading]) -> dict[str, dict[str, int]]:
    """Count the notes that have changes, those that are given some, and those given exactly the right ones."""
    counts = {"all": Counter[str](), "unread": Counter[str]()}
    for item in items:
        changes = find_changes(read_passage(item.text, item.library), best[item.example])
        found = {(each.kind.value, each.function, each.parameter, each.old, each.new) for each in changes}
        labelled = {astuple(change) for change in item.changes}
        for part in ("all", "unread")[: 1 + is_unread(item.example)]:
            counts[part].update(labelled=bool(labelled), found=bool(found), exact=bool(found) and found == labelled)
    return {part: {key: int(n) for key, n in count.items()} for part, count in counts.items()}
