"""Which files hold a word."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

SCANS = 12
"""Building an index costs about as much as this many searches, so a run that asks for fewer words goes without."""

_WORDS_ONLY = bytes(byte if byte > 127 or re.match(rb"\w", bytes([byte])) else 32 for byte in range(256))


def words_of(code: bytes) -> set[bytes]:
    return set(code.translate(_WORDS_ONLY).split())


class Mentions:
    def __init__(self, paths: Iterable[Path], code: Callable[[Path], bytes]) -> None:
        self.paths = sorted(paths, key=str)
        self._numbers = {path: number for number, path in enumerate(self.paths)}
        self._code = code
        self._index: dict[bytes, list[int]] = {}
        self._complete = False
        self._answers: dict[bytes, list[Path]] = {}

    def __contains__(self, path: Path) -> bool:
        return path in self._numbers

    def of(self, word: str) -> list[Path]:
        """Return the same list for as long as the answer stays the same."""
        key = word.encode(errors="replace")
        if key not in self._index and not self._complete:
            if len(self._index) < SCANS:
                escaped = re.escape(key)
                whole = re.compile(escaped + rb"(?![\w\x80-\xff])(?<![\w\x80-\xff]" + escaped + rb")")
                codes = enumerate(map(self._code, self.paths))
                self._index[key] = [number for number, code in codes if key in code and whole.search(code)]
            else:
                self._build()
        if key not in self._answers:
            self._answers[key] = [self.paths[number] for number in sorted(self._index.get(key, ()))]
        return self._answers[key]

    def update(self, path: Path, before: bytes, after: bytes) -> None:
        """Follow a change to one of the files."""
        if not self._index and not self._complete:
            return
        number, old, new = self._numbers[path], words_of(before), words_of(after)
        for word in old ^ new:
            self._answers.pop(word, None)
            if self._complete or word in self._index:
                others = [other for other in self._index.get(word, ()) if other != number]
                self._index[word] = others + [number] * (word in new)

    def _build(self) -> None:
        index: dict[bytes, list[int]] = {}
        for number, path in enumerate(self.paths):
            for word in words_of(self._code(path)):
                if word in index:
                    index[word].append(number)
                else:
                    index[word] = [number]
        self._index, self._complete = index, True
