"""The properties of a note against which the paper's Figure 2 plots its score."""

from collections.abc import Iterator

from codemend.notes.grammar import Name, bracketed, tree_of
from codemend.notes.passage import Form
from codemend_lab.parsing.examples import Example
from codemend_lab.study.derivations import derivation


def complexity(example: Example) -> int:
    """Count the brackets, opening and closing, of the labelled tree."""
    return 2 * bracketed(tree_of(example.pairs)).count("(")


def markup_coverage(example: Example) -> float:
    """Return the share of the labelled tree's identifiers that stand in code spans, the paper's only entities."""
    passage = derivation(example).passage
    spans = (mention for mention in passage.mentions if passage.tokens[mention.token].form is Form.SPAN)
    marked = {word for mention in spans for word in (*mention.path.split("."), *mention.args)}
    needed = set(_identifiers(example))
    return len(needed & marked) / len(needed)


def _identifiers(example: Example) -> Iterator[str]:
    for pair in example.normalised(example.pairs):
        for name in map(Name.from_expr, pair):
            yield from filter(None, (*name.path.split("."), name.arg))
