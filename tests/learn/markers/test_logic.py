import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

from codemend.learn.markers.symbolic import logic

ATOMS = [logic.Atom(rank, logic.Test.OPAQUE if rank % 2 else logic.Test.PASSED, str(rank)) for rank in range(4)]
ROWS = list(itertools.product([False, True], repeat=4))

# Each formula is paired with the rows of its truth table.
leaves = st.sampled_from([(a.branch(logic.FALSE, logic.TRUE), {row for row in ROWS if row[a.rank]}) for a in ATOMS])
formulas = st.recursive(
    leaves,
    lambda inner: st.one_of(
        inner.map(lambda a: (~a[0], set(ROWS) - a[1])),
        st.builds(lambda a, b: (a[0] & b[0], a[1] & b[1]), inner, inner),
        st.builds(lambda a, b: (a[0] | b[0], a[1] | b[1]), inner, inner),
    ),
    max_leaves=8,
)


def table(formula):
    return {row for row in ROWS if formula.given(lambda atom, row=row: row[atom.rank]) is logic.TRUE}


@settings(derandomize=True, max_examples=100, deadline=None)
@given(formulas, formulas)
def test_formulas_agree_with_truth_tables_and_equal_ones_are_identical(a, b):
    assert table(a[0]) == a[1]
    assert (a[0] is b[0]) == (a[1] == b[1])
    alike = {row: [other in a[1] for other in ROWS if other[::2] == row[::2]] for row in ROWS}
    assert table(a[0].certainly()) == {row for row in ROWS if all(alike[row])}
    assert table(a[0].possibly()) == {row for row in ROWS if any(alike[row])}
