"""Table 3: a parser state as features of spaCy's dependency parse and of the constituents built so far."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from codemend.notes.passage import Passage
from codemend.notes.transitions import Node, State
from codemend_lab.study.derivations import Constituent, constituent

MASK = "X"
"""Stands for code, which spaCy would otherwise try to read as English."""

_CHILDREN = 3
"""How many children of a token or a constituent are described."""


class SyntaxFeatures:
    """The features of one passage's states. `document` is spaCy's parse, with a token for each of the passage's."""

    def __init__(self, passage: Passage, document: Any) -> None:
        self.mentions = passage.mentions
        self.tokens = [document[mention.token] for mention in passage.mentions]
        self._entity, self._path, self._item = cache(self._entity_of), cache(self._path_of), cache(self._item_of)

    def of(self, state: State) -> list[str]:
        entities = {"q0": state.position} if state.position < len(self.mentions) else {}
        found = [*self._entity("q0", state.position)] if entities else []
        for slot, node in zip(("s0", "s1"), reversed(state.stack), strict=False):
            entities[slot] = node.mention
            found += self._item(slot, node)
        for one, other in (("q0", "s0"), ("q0", "s1"), ("s0", "s1")):
            if one in entities and other in entities:
                found += self._path(f"{one}-{other}", entities[one], entities[other])
        return found + [f"{slot} empty" for slot in ("q0", "s0", "s1") if slot not in entities]

    def _item_of(self, slot: str, node: Node) -> list[str]:
        tree = constituent(node, self.mentions)
        found = [f"{slot} label={node.label if isinstance(tree, int) else tree.label}"]
        for index, child in enumerate(_subtrees(tree)):
            found.append(f"{slot} child_label{index}={child.label}")
            found += [f"{slot} sub_child_label{at}={each.label}" for at, each in enumerate(_subtrees(child))]
        if node.children:
            found += self._entity(f"{slot} child", node.children[0].mention)
        return [*dict.fromkeys(found), *self._entity(slot, node.mention)]

    def _entity_of(self, prefix: str, mention: int) -> list[str]:
        return [f"{prefix} {feature}" for feature in _token_features(self.tokens[mention])]

    def _path_of(self, prefix: str, one: int, other: int) -> list[str]:
        path = _dependency_path(self.tokens[one], self.tokens[other])
        return [
            f"{prefix} path_lemma={' '.join(map(_lemma, path))}",
            f"{prefix} path_pos={' '.join(token.pos_ for token in path)}",
            f"{prefix} path_dep={' '.join(token.dep_ for token in path)}",
        ]


def _subtrees(tree: Constituent | int) -> list[Constituent]:
    children = () if isinstance(tree, int) else tree.children
    return [child for child in children if not isinstance(child, int)][:_CHILDREN]


def _lemma(token: Any) -> str:
    return "<code>" if token.text == MASK else str(token.lemma_).lower()


def _token_features(token: Any) -> Iterator[str]:
    head, root = token.head, token.sent.root
    yield from (f"lemma={_lemma(token)}", f"dep={token.dep_}")
    yield from (f"head={_lemma(head)}", f"head_dep={head.dep_}", f"head_pos={head.pos_}")
    yield from (f"root={_lemma(root)}", f"root_pos={root.pos_}")
    for name, parent in (("child", token), ("head_child", head), ("root_child", root)):
        for index, child in zip(range(_CHILDREN), parent.children, strict=False):
            yield f"{name}{index}={_lemma(child)}"
            yield f"{name}_pos{index}={child.pos_}"
            yield f"{name}_dep{index}={child.dep_}"


def _dependency_path(one: Any, other: Any) -> list[Any]:
    """List the tokens from one to the other by way of their lowest common head. Two sentences have no path."""
    up, down = ([token, *token.ancestors] for token in (one, other))
    places = {token.i: at for at, token in enumerate(down)}
    for at, token in enumerate(up):
        if token.i in places:
            return up[:at] + down[places[token.i] :: -1]
    return []
