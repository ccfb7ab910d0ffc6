import sys
from pathlib import Path

import pytest

from codemend.catalog.api import Api, Case, Entry, Kind
from codemend.catalog.pack import Pack
from codemend.catalog.rule import Rule
from codemend.catalog.shelf import Shelf
from codemend.errors import CodemendError
from codemend_lab.packs.type_check import Verdict, compare, observe
from codemend_lab.packs.type_overrides import apply_types

ENTRIES = {
    "acme": Entry(Kind.MODULE),
    "acme.Table": Entry(Kind.CLASS),
    "acme.Table.drop": Entry(Kind.METHOD, "int", signatures=(("1.0", "inplace="),)),
    "acme.Wide": Entry(Kind.CLASS, bases=("acme.Table",)),
    "acme.inner": Entry(Kind.MODULE),
    "acme.inner.Table": Entry(Kind.ALIAS, target="acme.Table"),
    "acme.inner.old": Entry(Kind.FUNCTION),
    "acme.inner.other": Entry(Kind.FUNCTION),
}
PACK = Pack("acme", ("acme",), ("1.0",), (Rule(symbol="acme.inner.old", old="acme.inner.old"),), Api(ENTRIES))


@pytest.fixture
def overridden(tmp_path):
    def run(text):
        (tmp_path / "acme").mkdir()
        (tmp_path / "acme" / "types.toml").write_text(text)
        return apply_types(PACK, tmp_path)

    return run


def test_types_cases_and_names_are_written_as_the_pack_lists_them(overridden):
    pack = overridden("""
        short = { Table = "acme.inner.Table" }
        names = { Table = "tbl table" }
        [[type]]
        on = "Table acme.Wide"
        members = "drop"
        type = "Table | Any"
        cases = [[{ inplace = "Literal['Table']" }, "None"]]
        reason = "A test."
    """)
    drop = pack.api.entries["acme.Table.drop"]
    assert (drop.type, drop.cases) == ("acme.Table | Any", (Case((("inplace", "Literal['Table']"),), "None"),))
    assert drop.signatures == (("1.0", "inplace="),)
    assert "acme.Wide.drop" not in pack.api.entries
    assert pack.names == (("table", "acme.Table"), ("tbl", "acme.Table"))


def test_a_class_can_be_added(overridden):
    pack = overridden(
        '[[type]]\non = "acme"\nmembers = "_Flat"\nkind = "class"\nbases = "acme.Wide"\nreason = "A test."'
    )
    assert pack.api.lineage("acme._Flat") == ("acme._Flat", "acme.Wide", "acme.Table")


def test_omitting_keeps_what_rules_name(overridden):
    kept = overridden('omit = ["acme.inner"]').api.entries
    assert ENTRIES.keys() - kept.keys() == {"acme.inner.other"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('members = "gone"\nreason = "."', 'none of acme.Table lists "gone"'),
        ('matching = "g.*"\nreason = "."', 'no member matches "g.*"'),
        ('matching = "("\nreason = "."', "missing \\)"),
        ('members = "drop"', 'it needs "on" and "reason"'),
        ('members = "drop"\ntype = "acme.Gone"\nreason = "."', "the pack has no acme.Gone"),
        ('members = "drop"\ntype = "list["\nreason = "."', "'list\\[' is not a type"),
        ('member = "drop"\nreason = "."', 'unknown key "member"'),
    ],
)
def test_a_stale_or_bad_override_is_named(overridden, keys, message):
    with pytest.raises(CodemendError, match=f"types.toml: type 1: {message}"):
        overridden(f'[[type]]\non = "acme.Table"\n{keys}')


def test_real_values_are_compared_with_the_tables(tmp_path):
    script = tmp_path / "example.py"
    script.write_text("import fractions\nhalf = fractions.Fraction(1, 2)\nhalf.numerator\nhalf + 1\nhalf * 2\n")
    entries = {
        "fractions.Fraction": Entry(Kind.CLASS),
        "fractions.Fraction.numerator": Entry(Kind.VALUE, "Self"),
        "fractions.Fraction.__add__": Entry(Kind.METHOD, "Self | Any"),
    }
    shelf = Shelf([Pack("fractions", ("fractions",), ("1.0",), api=Api(entries))], shipped=False)
    found = compare(shelf, "fractions", observe(Path(sys.executable), "fractions", [script]))
    assert {comparison.code: comparison.verdict for comparison in found} == {
        "fractions.Fraction(1, 2)": Verdict.CERTAIN,
        "half.numerator": Verdict.WRONG,
        "half + 1": Verdict.PROBABLE,
        "half * 2": Verdict.MISSING,
    }
