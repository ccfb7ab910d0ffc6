"""List every place in the pinned releases that warns of a deprecation, and report the share that has a rule."""

import argparse
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from codemend.catalog.packfile import SHIPPED, read_pack
from codemend.learn.fetch.index import default_cache
from codemend.learn.modules import Modules
from codemend.learn.timeline import history_of
from codemend_lab.auditing.coverage import NAMING, Kind, Rules, Verdict, distinct, judge
from codemend_lab.auditing.sites import find_sites
from codemend_lab.packs.pins import Pins, pinned_libraries, pinned_releases, read_pins


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help="by default, all that are pinned")
    parser.add_argument("--packs", type=Path, default=SHIPPED, help="the packs to audit; by default, the shipped ones")
    parser.add_argument("--cache", type=Path, default=default_cache() / "lab", help="as for build-packs")
    parser.add_argument("--downloads", type=Path, default=default_cache() / "archives", help="for the pinned files")
    parser.add_argument("--gaps", action="store_true", help="list the places that should have a rule and have none")
    parser.add_argument("--sample", type=int, default=0, metavar="N", help="list N of those that are counted apart")


def run(args: argparse.Namespace) -> int:
    verdicts = {}
    for pins in list(map(read_pins, args.libraries or pinned_libraries())):
        verdicts[pins.library] = distinct(_audit(pins, args))
    everything = [verdict for found in verdicts.values() for verdict in found]
    apart = [verdict for verdict in everything if verdict.kind not in NAMING]
    gaps = [verdict for verdict in everything if args.gaps and verdict.kind in NAMING and not verdict.covered]
    for verdict in gaps + random.Random(0).sample(apart, min(max(args.sample, 0), len(apart))):
        site = verdict.site
        print(f"{verdict.kind}: {verdict.version} {site.file}:{site.first} {site.owner}: {site.text[:300]}")
    print(table(verdicts | {"**all**": everything}))
    return 0


def _audit(pins: Pins, args: argparse.Namespace) -> Iterator[Verdict]:
    rules = Rules(read_pack(args.packs / f"{pins.library}.json"))
    releases = list(pinned_releases(pins, args.downloads))
    surveys = [release.survey(args.cache / "surveys") for release in releases]
    history = history_of(surveys)
    for release, survey, version in zip(releases, surveys, history.versions, strict=True):
        yield from judge(find_sites(Modules(release.read())), survey.markers, history, version, rules)


def table(verdicts: Mapping[str, Sequence[Verdict]]) -> str:
    """Return, in Markdown, how many places of each kind there are and how many have a rule."""
    rows = [["Library", *(kind.capitalize() for kind in NAMING), "With a rule", "Behaviour", "Private"]]
    rows.append(["---"] + ["--:"] * (len(rows[0]) - 1))
    for library, found in verdicts.items():
        groups = [[verdict.covered for verdict in found if verdict.kind is kind] for kind in Kind]
        naming = [covered for group in groups[: len(NAMING)] for covered in group]
        shares = [f"{sum(group)}/{len(group)}" for group in groups[: len(NAMING)]]
        total = f"{sum(naming) / len(naming):.1%} of {len(naming):,}" if naming else "-"
        rows.append([library, *shares, total, *(str(len(group)) for group in groups[len(NAMING) :])])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
