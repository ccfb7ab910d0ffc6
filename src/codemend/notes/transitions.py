"""The transition system: each move says when it is legal and what it does.

The buffer holds a passage's mentions. From the bottom, the stack holds at most one `root` with every pair
found so far, at most one `depr` and one `repl` of the clause being read, and then the *open* constituents.
Moves marked "ours" extend those of "Neural Transition-based Parsing of Library Deprecations".
"""

import re
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from codemend.notes.grammar import Name, Pair
from codemend.notes.passage import Mention

MAX_PRODUCT = 400
"""The most names that one move may make by combining two lists."""


class Move(StrEnum):
    SHIFT = "shift"
    SKIP = "skip"  # Ours: the next mention is beside the point.
    ARG = "unary_x(arg)"
    ATTR = "unary_x(attr)"
    FUNC = "unary_x(func)"
    NS = "unary_x(ns)"
    CALL = "unary_x(call)"  # Ours: a function and its parameter in one mention, "f(x=1)" or "f.x".
    LEFT_FUNC = "reduce_lx(func)"
    LEFT_FUNC_EACH = "reduce_lx_each(func)"
    RIGHT_FUNC = "reduce_rx(func)"
    RIGHT_FUNC_EACH = "reduce_rx_each(func)"
    LEFT_NS = "reduce_lx(ns)"
    LEFT_NS_EACH = "reduce_lx_each(ns)"
    RIGHT_NS = "reduce_rx(ns)"
    RIGHT_NS_EACH = "reduce_rx_each(ns)"  # Ours.
    SHARE_NS = "share_ns"  # Ours: "A.f and g".
    REUSE_ARGS = "reuse_args_rx"
    REUSE_FUNCS = "reuse_funcs_rx"
    REUSE_NS = "reuse_ns_rx"
    REUSE_OWNER = "reuse_owner_rx"  # Ours: "A and its method f".
    ONE_DEPR = "unary_x(depr)"
    DEPR = "reduce_rx(depr)"
    MORE_DEPR = "reduce_lx(depr)"
    ONE_REPL = "unary_x(repl)"
    REPL = "reduce_rx(repl)"
    MORE_REPL = "reduce_lx(repl)"  # Ours.
    SWAP = "swap"  # Ours: reopen a replacement that came first, so that it can reuse what followed.
    ONE_ROOT = "unary_x(root)"
    ROOT = "reduce_rx(root)"
    LEFT_ROOT = "reduce_lx(root)"
    MATCH_ROOT = "match(root)"  # Ours: only the deprecated names that look like a replacement get one.
    SPREAD_FUNC = "spread(func)"  # Ours: "x is now y in f", where the owner follows both sides.
    SPREAD_NS = "spread(ns)"  # Ours.


LABELLING = (Move.ARG, Move.ATTR, Move.FUNC, Move.NS, Move.CALL)
"""The moves that say what the mention just shifted is."""


ROLES = 1 + 2 * len(LABELLING)
"""A mention has no role, or one of the labels on the deprecated side, or one on the replacing side."""

_SIDES = {
    **dict.fromkeys((Move.ONE_DEPR, Move.DEPR, Move.MORE_DEPR, Move.SPREAD_FUNC, Move.SPREAD_NS), 0),
    **dict.fromkeys((Move.ONE_REPL, Move.REPL, Move.MORE_REPL), len(LABELLING)),
}


def roles_of(moves: Iterable[Move]) -> list[int]:
    """Number the role that a derivation gives each mention."""
    roles: list[int] = []
    settled = 0
    for move in moves:
        if move is Move.SHIFT or move is Move.SKIP:
            roles.append(0 if move is Move.SKIP else 1 + LABELLING.index(Move.FUNC))
        elif move in LABELLING:
            roles[-1] = 1 + LABELLING.index(move)
        elif move in _SIDES:
            roles[settled:] = [role and role + _SIDES[move] for role in roles[settled:]]
            settled = len(roles)
    return roles


class Node(NamedTuple):
    """A constituent.

    Open ones are labelled `code` (just shifted), `arg`, `attr`, `func` or `ns` (waiting for members) and have
    a name. `depr` and `repl` have those as children; `root` has `pair`s of one or two of them.
    `mention` is the index of the innermost mention, or for a group that of its last child.
    """

    label: str
    mention: int
    name: Name = Name("")
    children: tuple["Node", ...] = ()
    owned: bool = False
    """Whether a move gave it a namespace."""


Nodes = tuple[Node, ...]


class State(NamedTuple):
    """A configuration. The buffer is `mentions[position:]`, and `moves` led here."""

    position: int = 0
    closed: Nodes = ()
    open: Nodes = ()
    moves: tuple[Move, ...] = ()

    @property
    def stack(self) -> Nodes:
        return self.closed + self.open

    @property
    def found(self) -> Nodes:
        """The `pair` nodes of the finished clauses."""
        return self.closed[0].children if self.closed and self.closed[0].label == "root" else ()

    @property
    def pairs(self) -> tuple[Pair, ...]:
        """The pairs found so far, less any parameter whose function was never named."""
        names = ([child.name for child in pair.children] for pair in self.found)
        return tuple((old.expr, new[0].expr if new and new[0].path else None) for old, *new in names if old.path)


def legal_moves(state: State, mentions: Sequence[Mention]) -> list[Move]:
    """List the moves allowed in a state. A derivation ends when there is none."""
    moves = []
    if state.open and state.open[-1].label == "code":
        mention = mentions[state.open[-1].mention]
        moves += [Move.ATTR, Move.FUNC, Move.NS]
        dotted = "." in mention.path
        moves += [Move.ARG] * (not dotted) + [Move.CALL] * bool(mention.args if mention.called else dotted)
        if not mention.called:
            return moves
        state = _label(state, mention, Move.FUNC)
    elif state.position < len(mentions) and (not state.moves or state.moves[-1] in (Move.SKIP, *LABELLING)):
        # Reducing before or after a skip comes to the same, so only the second order is allowed.
        moves.append(Move.SKIP)
    if state.position < len(mentions):
        moves.append(Move.SHIFT)
    if state.open:
        moves += _attachments(state.open) + _borrowings(state)
    return moves + _closings(state)


def apply_move(state: State, move: Move, mentions: Sequence[Mention]) -> State:
    """Return the state after a legal move."""
    if state.open and state.open[-1].label == "code":
        # As in the paper's Table 2, a mention with brackets is a function unless a move says otherwise.
        state = _label(state, mentions[state.open[-1].mention], move)
    position, closed, open_, moves = state
    if move is Move.SHIFT:
        open_ += (Node("code", position, Name(mentions[position].path)),)
    elif move in _EFFECTS:
        closed, open_ = _EFFECTS[move](closed, open_)
    return State(position + (move is Move.SHIFT or move is Move.SKIP), closed, open_, (*moves, move))


def _label(state: State, mention: Mention, move: Move) -> State:
    index, path = state.open[-1].mention, mention.path
    if move is Move.CALL and mention.called:
        nodes = [Node("func", index, Name(path, True, arg)) for arg in mention.args]
    elif move is Move.CALL:
        nodes = [Node("func", index, Name(Name(path).namespace, True, Name(path).leaf))]
    elif move is Move.ARG:
        nodes = [Node("arg", index, Name("", True, path))]
    elif move is Move.ATTR or move is Move.NS:
        nodes = [Node("attr" if move is Move.ATTR else "ns", index, Name(path))]
    else:
        nodes = [Node("func", index, Name(path, True))]
    return State(state.position, state.closed, (*state.open[:-1], *nodes), state.moves)


def _is_arg(node: Node) -> bool:
    return node.label == "arg"


def _is_ns(node: Node) -> bool:
    return node.label == "ns"


def _takes_arg(node: Node) -> bool:
    return node.label == "func" and not node.name.arg


def _is_member(node: Node) -> bool:
    return node.label == "func" or node.label == "attr"


def _lacks_ns(node: Node) -> bool:
    return _is_member(node) and "." not in node.name.path


def _as_arg(node: Node, function: Node) -> Node:
    return Node("func", node.mention, Name(function.name.path, True, node.name.arg), (), function.owned)


def _as_member(node: Node, namespace: Node) -> Node:
    return Node(node.label, node.mention, node.name.within(namespace.name.path), (), True)


class _Attachment(NamedTuple):
    """A production that joins the two runs of constituents on top of the stack."""

    one: Move
    each: Move
    lower: Callable[[Node], bool]
    upper: Callable[[Node], bool]
    join: Callable[[Node, Node], Node]


_ATTACHMENTS = (
    _Attachment(Move.LEFT_FUNC, Move.LEFT_FUNC_EACH, _is_arg, _takes_arg, _as_arg),
    _Attachment(Move.RIGHT_FUNC, Move.RIGHT_FUNC_EACH, _takes_arg, _is_arg, lambda f, x: _as_arg(x, f)),
    _Attachment(Move.LEFT_NS, Move.LEFT_NS_EACH, _is_member, _is_ns, _as_member),
    _Attachment(Move.RIGHT_NS, Move.RIGHT_NS_EACH, _is_ns, _is_member, lambda ns, x: _as_member(x, ns)),
)


def _run(nodes: Nodes, end: int, fits: Callable[[Node], bool]) -> int:
    """Find the start of the run of like constituents that stops before `end`."""
    start = end
    while start and fits(nodes[start - 1]) and nodes[start - 1].owned == nodes[end - 1].owned:
        start -= 1
    return start


def _attachments(nodes: Nodes) -> list[Move]:
    moves = []
    for rule in _ATTACHMENTS if len(nodes) > 1 else ():
        middle = _run(nodes, len(nodes), rule.upper)
        if middle < len(nodes):
            lower, upper = middle - _run(nodes, middle, rule.lower), len(nodes) - middle
            moves += [rule.one] * (lower > 0) + [rule.each] * (lower > 1 and lower * upper <= MAX_PRODUCT)
    return moves


def _attach(rule: _Attachment, each: bool, closed: Nodes, nodes: Nodes) -> tuple[Nodes, Nodes]:
    """Join the top run to the constituent below it, or to each of the run below it."""
    middle = _run(nodes, len(nodes), rule.upper)
    start = _run(nodes, middle, rule.lower) if each else middle - 1
    joined = (rule.join(lower, upper) for lower in nodes[start:middle] for upper in nodes[middle:])
    return closed, (*nodes[:start], *joined)


def _borrowings(state: State) -> list[Move]:
    """List the moves that complete open constituents from their neighbours."""
    nodes, moves = state.open, []
    if _lacks_ns(nodes[-1]) and any(_is_member(node) and not _lacks_ns(node) for node in nodes):
        moves.append(Move.SHARE_NS)
    if state.closed:
        sources = _sources(state.closed[-1])
        if len(sources) * len(nodes) > MAX_PRODUCT and state.closed[-1].label == "root":
            return moves
        if any(map(_takes_arg, nodes)) and any(source.name.arg for source in sources):
            moves.append(Move.REUSE_ARGS)
        if any(_is_arg(node) or _is_ns(node) for node in nodes) and all(s.name.path for s in sources):
            moves.append(Move.REUSE_FUNCS)
        if any(_is_member(n) and not n.owned for n in nodes) and any("." in s.name.path for s in sources):
            moves.append(Move.REUSE_NS)
        if any(map(_lacks_ns, nodes)) and sources[-1].name.path:
            moves.append(Move.REUSE_OWNER)
    return moves


def _share_ns(closed: Nodes, nodes: Nodes) -> tuple[Nodes, Nodes]:
    shared, namespace = [], ""
    for node in nodes:
        namespace = (_is_member(node) and node.name.namespace) or namespace
        lacking = namespace and _lacks_ns(node)
        shared.append(node._replace(name=node.name.within(namespace), owned=True) if lacking else node)
    return closed, tuple(shared)


def _sources(group: Node) -> Nodes:
    """Return what open constituents may borrow from: a group's names, or the last ones deprecated."""
    if group.label != "root":
        return group.children
    return tuple(pair.children[0] for pair in group.children if pair.mention == group.mention)


def _reuse(borrow: Callable[[Node, Node], Node], closed: Nodes, nodes: Nodes) -> tuple[Nodes, Nodes]:
    """Complete open constituents from the group below: one to one in a clause, else from each source."""
    sources = _sources(closed[-1])
    if closed[-1].label == "root" or len(nodes) > len(sources):
        if len(sources) * len(nodes) > MAX_PRODUCT:
            sources = sources[-1:]
        return closed, tuple(dict.fromkeys(borrow(node, source) for node in nodes for source in sources))
    return closed, tuple(map(borrow, _counterparts(sources, nodes), sources))


def _borrow_arg(node: Node, source: Node) -> Node:
    return node._replace(name=node.name._replace(arg=source.name.arg)) if _takes_arg(node) else node


def _borrow_func(node: Node, source: Node) -> Node:
    """Give a parameter the source's function, or a namespace the source's member, which moved there."""
    if _is_ns(node):
        member = source._replace(mention=node.mention, name=source.name._replace(path=source.name.leaf))
        return _as_member(member, node)
    return _as_arg(node, source) if _is_arg(node) else node


def _borrow_ns(node: Node, source: Node) -> Node:
    if not _is_member(node) or node.owned:
        return node
    return node._replace(name=node.name.within(source.name.namespace), owned=True)


def _reuse_owner(closed: Nodes, nodes: Nodes) -> tuple[Nodes, Nodes]:
    owner = _sources(closed[-1])[-1]
    return closed, tuple(_as_member(node, owner) if _lacks_ns(node) else node for node in nodes)


def name_pieces(text: str) -> frozenset[str]:
    """Split an identifier or expression into its lower-case words."""
    return frozenset(piece.lower() for piece in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", text))


def _closest(nodes: Nodes, candidates: Nodes) -> list[int]:
    """For each node, find the candidate that shares most words with it, or else stands in the same place."""
    places = [index * len(candidates) // len(nodes) for index in range(len(nodes))]
    if len(candidates) == 1 or len(nodes) * len(candidates) > MAX_PRODUCT:
        return places
    theirs = [name_pieces(candidate.name.expr) for candidate in candidates]
    return [
        max((len(own & other) / (len(own | other) or 1), -abs(at - place), at) for at, other in enumerate(theirs))[2]
        for own, place in zip((name_pieces(node.name.expr) for node in nodes), places, strict=True)
    ]


def _counterparts(olds: Nodes, news: Nodes) -> Nodes:
    """Pick one of `news` for each of `olds`: in order if the text lists equally many, else by likeness."""
    if len(olds) == len(news):
        return news
    listed = list(dict.fromkeys(old.mention for old in olds))
    if len(listed) == len(news):
        return tuple(news[listed.index(old.mention)] for old in olds)
    return tuple(news[at] for at in _closest(olds, news))


def _closings(state: State) -> list[Move]:
    """List the moves that end a side of a clause, or the clause."""
    nodes = state.open
    groups = [node.label for node in state.closed if node.label != "root"]
    if not nodes:
        if groups == ["depr", "repl"]:
            olds, news = (len(group.children) for group in state.closed[-2:])
            return [Move.ROOT] + [Move.MATCH_ROOT] * (olds >= news and olds > 1)
        if groups == ["repl", "depr"]:
            return [Move.LEFT_ROOT] + [Move.SWAP] * (Move.SWAP not in state.moves[-4:])
        return [Move.ONE_ROOT] * (groups == ["depr"])
    moves = []
    if not groups and state.found and len(state.found) * len(nodes) <= MAX_PRODUCT:
        olds_found = [pair.children[0] for pair in state.found]
        if all(map(_takes_arg, nodes)) and any(map(_is_arg, olds_found)):
            moves.append(Move.SPREAD_FUNC)
        if all(map(_is_ns, nodes)) and any(map(_lacks_ns, olds_found)):
            moves.append(Move.SPREAD_NS)
    if not any(map(_is_ns, nodes)):
        for side, one, many, more in (
            ("depr", Move.ONE_DEPR, Move.DEPR, Move.MORE_DEPR),
            ("repl", Move.ONE_REPL, Move.REPL, Move.MORE_REPL),
        ):
            if side not in groups:
                moves.append(many if len(nodes) > 1 else one)
            elif side == groups[-1]:
                moves.append(more)
    return moves


def _close(side: str, closed: Nodes, nodes: Nodes) -> tuple[Nodes, Nodes]:
    if closed and closed[-1].label == side:
        closed, nodes = closed[:-1], closed[-1].children + nodes
    return (*closed, Node(side, nodes[-1].mention, children=nodes)), ()


def _swap(closed: Nodes, nodes: Nodes) -> tuple[Nodes, Nodes]:
    return (*closed[:-2], closed[-1]), closed[-2].children


def _root(pairs: Iterable[Nodes]) -> Node:
    """Gather pairs. A name counts once, with the first replacement that it is given."""
    kept: dict[Name, Node] = {}
    for old, *new in pairs:
        if old.name not in kept or len(kept[old.name].children) == 1:
            sides = (old, *new) if new and new[0].name != old.name else (old,)
            kept[old.name] = Node("pair", old.mention, children=sides)
    return Node("root", max(pair.mention for pair in kept.values()), children=tuple(kept.values()))


def _finish(match: bool, closed: Nodes, nodes: Nodes) -> tuple[Nodes, Nodes]:
    groups = {group.label: group.children for group in closed}
    olds, news = groups["depr"], groups.get("repl", ())
    pairs: list[Nodes] = [pair.children for pair in groups.get("root", ())]
    if news and not match:
        pairs += zip(olds, _counterparts(olds, news), strict=True)
    else:
        pairs += [(old,) for old in olds]
        pairs += [(olds[at], new) for at, new in zip(_closest(news, olds), news, strict=True)]
    return (_root(pairs),), ()


def _spread(
    lacks: Callable[[Node], bool], join: Callable[[Node, Node], Node], closed: Nodes, owners: Nodes
) -> tuple[Nodes, Nodes]:
    pairs = (
        tuple(join(side, owner) if lacks(side) and lacks(pair.children[0]) else side for side in pair.children)
        for pair in closed[0].children
        for owner in owners
    )
    return (_root(pairs),), ()


_EFFECTS: dict[Move, Callable[[Nodes, Nodes], tuple[Nodes, Nodes]]] = {
    **{rule.one: partial(_attach, rule, False) for rule in _ATTACHMENTS},
    **{rule.each: partial(_attach, rule, True) for rule in _ATTACHMENTS},
    Move.SHARE_NS: _share_ns,
    Move.REUSE_ARGS: partial(_reuse, _borrow_arg),
    Move.REUSE_FUNCS: partial(_reuse, _borrow_func),
    Move.REUSE_NS: partial(_reuse, _borrow_ns),
    **dict.fromkeys((Move.ONE_DEPR, Move.DEPR, Move.MORE_DEPR), partial(_close, "depr")),
    **dict.fromkeys((Move.ONE_REPL, Move.REPL, Move.MORE_REPL), partial(_close, "repl")),
    Move.REUSE_OWNER: _reuse_owner,
    Move.SWAP: _swap,
    **dict.fromkeys((Move.ONE_ROOT, Move.ROOT, Move.LEFT_ROOT), partial(_finish, False)),
    Move.MATCH_ROOT: partial(_finish, True),
    Move.SPREAD_FUNC: partial(_spread, _is_arg, _as_arg),
    Move.SPREAD_NS: partial(_spread, _lacks_ns, _as_member),
}
