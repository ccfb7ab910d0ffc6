"""Pairs as the text that a translation model writes: the two lists, with the start token between them."""

import re
from collections.abc import Sequence
from itertools import chain, repeat

from codemend.notes.grammar import Pair

_BETWEEN = "<s>"
_NO_REPLACEMENT = "None"


def write_target(pairs: Sequence[Pair]) -> str:
    news = [new or _NO_REPLACEMENT for _, new in pairs] if any(new for _, new in pairs) else []
    return ",".join(old for old, _ in pairs) + _BETWEEN + ",".join(news)


def read_target(text: str) -> tuple[Pair, ...]:
    """Pair up the two lists as they are. As in the paper, nothing is checked against the note or repaired."""
    olds, news = ([part.strip() for part in re.split(r",(?![^(]*\))", side)] for side in text.partition(_BETWEEN)[::2])
    pairs = zip(olds, chain(news, repeat("")), strict=False)
    return tuple((old, None if new in ("", _NO_REPLACEMENT) else new) for old, new in pairs if old)
