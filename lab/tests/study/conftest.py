import pytest

from codemend_lab.parsing.examples import Example

WORDS = ("load", "save", "draw", "scan", "sort", "join", "trim", "pack", "send", "wait")


def _notes(library, word):
    old, new = f"{word}_{library}()", f"{word}_all()"
    yield Example(f"`{old}` is deprecated. Use `{new}` instead.", library, ((old, new),), unit="method")
    yield Example(
        f"Deprecated the `{library}_mode` parameter of `Box.{word}()`.",
        library,
        ((f"Box.{word}({library}_mode)", None),),
        unit="parameter",
    )
    yield Example(f"Calling `{old}` on an empty box is deprecated.", library, (), unit="behavior")


@pytest.fixture(scope="session")
def sample():
    """Sixty notes of two libraries. The split baseline reads a third rightly, and errs in two ways on the rest."""
    return [note for library in ("acme", "bolt") for word in WORDS for note in _notes(library, word)]


@pytest.fixture(scope="session")
def paper_example():
    """The example of the paper's section 3.4."""
    text = (
        "Deprecated parameters `levels` and `codes` in `MultiIndex.copy()`. "
        "Use the `set_levels()` and `set_codes()` methods instead."
    )
    pairs = tuple((f"MultiIndex.copy({name})", f"MultiIndex.set_{name}({name})") for name in ("levels", "codes"))
    return Example(text, "pandas", pairs)
