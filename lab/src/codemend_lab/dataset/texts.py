"""Every text that a pinned release offers, from which the sample is drawn and restored."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from codemend.learn.documents import is_deprecation_note, is_release_notes, read_notes
from codemend_lab.dataset.messages import docstring_notices, parse_module, warning_messages


@dataclass(frozen=True)
class Text:
    text: str
    path: str
    position: int
    """How many notes, warnings or notices come before it in its file."""
    stratum: str
    """`warning`, `docstring`, or for a note `deprecation` if it speaks of one and `other` if not."""
    version: str | None = None

    @property
    def source_kind(self) -> str:
        return "note" if self.stratum in ("deprecation", "other") else self.stratum


def digest(text: str) -> str:
    """Identify a text by its words, so that a change in spacing or punctuation does not lose it."""
    words = "".join(character for character in text if character.isalnum() or character in "_`")
    return hashlib.sha256(words.encode()).hexdigest()[:16]


def is_wanted(path: str) -> bool:
    """Whether `texts_of` reads this file."""
    return is_release_notes(path) or path.endswith(".py")


def texts_of(files: Mapping[str, bytes], package: str | None) -> Iterator[Text]:
    """Yield a release's notes, then the messages and notices of the modules in the folder `package`."""
    position, previous = 0, None
    for note in read_notes(files):
        position = position + 1 if note.origin == previous else 0
        previous = note.origin
        version = str(note.version) if note.version else None
        yield Text(note.text, note.origin, position, "deprecation" if is_deprecation_note(note) else "other", version)
    for path, source in sorted(files.items()):
        is_module = path.startswith(f"{package}/") and path.endswith(".py")
        if not is_module or {"tests", "testing", "conftest.py"} & set(PurePosixPath(path).parts):
            continue
        if any(word in source for word in (b"eprecat", b"FutureWarning", b"RemovedIn")) and (
            module := parse_module(source)
        ):
            for kind, texts in (("warning", warning_messages(module)), ("docstring", docstring_notices(module))):
                yield from (Text(text, path, position, kind) for position, text in enumerate(texts))
