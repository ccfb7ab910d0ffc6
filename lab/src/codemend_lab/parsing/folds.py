"""Split examples so that whole libraries are held out."""

import zlib
from collections import Counter
from collections.abc import Iterable

from codemend_lab.parsing.examples import Example


def library_groups(examples: Iterable[Example], count: int) -> list[set[str]]:
    """Deal the libraries into at most `count` groups with about equally many examples."""
    sizes = Counter(example.library for example in examples)
    groups: list[set[str]] = [set() for _ in range(min(count, len(sizes)))]
    for library in sorted(sizes, key=lambda library: (-sizes[library], library)):
        min(groups, key=lambda group: sum(sizes[name] for name in group)).add(library)
    return groups


def is_unread(example: Example) -> bool:
    """Tell whether an example is in the quarter that is kept out of error analysis.

    Features and sentence patterns were written after reading mistakes on the rest, which flatters scores there.
    """
    return zlib.crc32(example.text.encode()) % 4 == 0
