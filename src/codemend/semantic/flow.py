"""Which bindings of a name can reach a place."""

import ast
import bisect
import sys

from codemend.semantic.scopes import LOOPS, TRIES, Binding, Block, How, Index, Place

MOST_BINDINGS = 40
"""Past this many, the answer is cut short and says that others may reach too."""
_END = sys.maxsize

Reaching = list[Binding | None]
"""None stands for a path on which the scope has not bound the name."""


def leaves(body: list[ast.stmt]) -> bool:
    """Whether control never runs off the end of these statements."""
    return bool(body) and isinstance(body[-1], ast.Return | ast.Raise | ast.Continue | ast.Break)


def assignments(index: Index, name: str) -> list[Binding]:
    """Return every binding that really assigns the name in a scope."""
    return [binding for binding in index.bindings.get(name, ()) if binding.how is not How.NARROWED]


def lookup(name: str, place: Place) -> Reaching:
    """Return the bindings that a name may have at a place, looking through the enclosing scopes."""
    found: Reaching = []
    current: Place | None = place
    deferred = False
    while current:
        scope = current.scope
        # Code nested in a class body does not see the class's names.
        if (scope is place.scope or not scope.is_class) and name in scope.index.bindings:
            reach = _anywhere(scope.index, name) if deferred else reaching(name, current)
            found += filter(None, reach)
            is_local = scope.is_deferred and name not in scope.index.shared and assignments(scope.index, name)
            if (reach and None not in reach) or is_local or (not scope.outer and found):
                return [*found, None] if len(found) >= MOST_BINDINGS else found
        deferred = deferred or scope.is_deferred
        current = scope.outer
    return [*found, None]


def _anywhere(index: Index, name: str) -> Reaching:
    nearest = index.bindings[name][-2 * MOST_BINDINGS :]
    return [b for b in nearest if b.how is not How.NARROWED and not isinstance(b.node, ast.Delete)]


def reaching(name: str, place: Place, *, after: bool = False) -> Reaching:
    """Return the bindings in the place's own scope that can be the latest before its statement, or after it."""
    index = place.scope.index
    bindings = index.bindings.get(name)
    if not bindings:
        return [None]
    if len(bindings) == 1 and bindings[0].how is How.PARAMETER:
        return [bindings[0]]
    if place.statement is None or name in index.unordered:
        return _anywhere(index, name)
    found: dict[Binding | None, None] = {}
    block, position = index.positions[place.statement]
    pending = [(block, position + after)]
    if isinstance(place.statement, ast.While):
        found |= _inside(index, name, block.children[position])
    seen: set[tuple[Block, int]] = set()
    marks = _marks(index, name)
    while pending and len(found) < MOST_BINDINGS and len(seen) < 50 * MOST_BINDINGS:
        if (point := pending.pop()) in seen:
            continue
        seen.add(point)
        block, position = point
        indexes = marks.get(block, ())
        if not (earlier := bisect.bisect_left(indexes, position)):
            _enter(index, name, block, found, pending)
        elif binding := index.direct[name].get((block, indexes[earlier - 1])):
            found[binding] = None
        else:
            _leave(index, name, block, indexes[earlier - 1], found, pending)
    return [*found, None] if pending else list(found)


def _enter(
    index: Index, name: str, block: Block, found: dict[Binding | None, None], pending: list[tuple[Block, int]]
) -> None:
    """Follow control backwards from the start of a block."""
    if block.parent is None:
        found[None] = None
        return
    siblings = block.parent.children[block.index]
    if isinstance(block.owner, TRIES) and block.role == "else":
        pending.append((siblings[0], _END))
        return
    if isinstance(block.owner, LOOPS) or block.role == "except":
        found |= _inside(index, name, siblings[:1])
    elif block.role == "finally":
        found |= _inside(index, name, siblings[:-1])
    pending.append((block.parent, block.index))


def _leave(
    index: Index,
    name: str,
    block: Block,
    position: int,
    found: dict[Binding | None, None],
    pending: list[tuple[Block, int]],
) -> None:
    """Follow control backwards from the end of a compound statement."""
    statement, branches = block.body[position], block.children[position]
    if isinstance(statement, LOOPS):
        found |= _inside(index, name, branches)
        branches = []
    elif isinstance(statement, TRIES):
        branches = branches[-1:] if statement.finalbody else branches[1 + leaves(statement.body) :]
    if isinstance(statement, (*LOOPS, ast.Match)):
        pending.append((block, position))
    pending += [(branch, _END) for branch in branches if not leaves(branch.body)]


def _inside(index: Index, name: str, blocks: list[Block]) -> dict[Binding | None, None]:
    found: dict[Binding | None, None] = {}
    marks, pending = _marks(index, name), list(blocks)
    while pending and len(found) < MOST_BINDINGS:
        block = pending.pop()
        for position in marks.get(block, ())[:MOST_BINDINGS]:
            binding = index.direct[name].get((block, position))
            if binding and binding.how is not How.NARROWED:
                found[binding] = None
            pending += block.children.get(position, ())
    return found


def _marks(index: Index, name: str) -> dict[Block, list[int]]:
    """For each block, the sorted indexes of the statements that bind the name or hold one that does."""
    if name not in index.marks:
        marks: dict[Block, set[int]] = {}
        for binding in index.bindings[name]:
            block: Block | None = binding.block
            position = binding.index
            while block and position not in marks.setdefault(block, set()):
                marks[block].add(position)
                position, block = block.index, block.parent
        index.marks[name] = {block: sorted(positions) for block, positions in marks.items()}
        index.direct[name] = {(binding.block, binding.index): binding for binding in index.bindings[name]}
    return index.marks[name]
