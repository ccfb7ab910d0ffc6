"""Draw the stratified random sample, and the further notes that are only for training."""

import random
import re
from collections.abc import Iterable, Mapping, Set

from codemend_lab.dataset.texts import Text, digest

SEED = 0
LONGEST = 1500
LONGEST_EXTRA = 400

_FILLING = re.compile(r"`[^`]*`|\d+")


def fingerprints(text: str) -> set[str]:
    """The hashes by which a text is excluded: its own, and those of its longer lines."""
    return {digest(text), *(digest(line) for line in text.splitlines() if len(line) > 40)}


def draw(texts: Iterable[Text], quotas: Mapping[str, int], excluded: Set[str]) -> list[Text]:
    """Take up to the quota of each stratum, at random. A text that is repeated counts once."""
    return _fill(quotas, _shuffled(texts, LONGEST, excluded))


def draw_extra(
    texts: Iterable[Text], quotas: Mapping[str, int], excluded: Set[str], sample: Iterable[Text]
) -> list[Text]:
    """Take short texts whose wording, code and numbers aside, is unlike the sample's and each other's."""
    worded: dict[str, Text | None] = {_wording(text): None for text in sample}
    for text in _shuffled(texts, LONGEST_EXTRA, excluded):
        worded.setdefault(_wording(text), text)
    return _fill(quotas, [text for text in worded.values() if text])


def _wording(text: Text) -> str:
    return digest(_FILLING.sub("", text.text).lower())


def _shuffled(texts: Iterable[Text], longest: int, excluded: Set[str]) -> list[Text]:
    distinct = {digest(text.text): text for text in texts if 0 < len(text.text) <= longest}
    # A seed for each text keeps the rest of the sample in place when one text comes or goes.
    keys = sorted(distinct, key=lambda key: random.Random(f"{SEED} {key}").random())
    return [distinct[key] for key in keys if excluded.isdisjoint(fingerprints(distinct[key].text))]


def _fill(quotas: Mapping[str, int], texts: list[Text]) -> list[Text]:
    strata = ([text for text in texts if text.stratum == stratum][:quota] for stratum, quota in quotas.items())
    return [text for stratum in strata for text in stratum]
