import json

import pytest

from codemend.catalog.api import Api, Case, Entry, Kind
from codemend.catalog.pack import Pack
from codemend.catalog.packfile import SHIPPED, dump_pack, load_pack, read_pack
from codemend.catalog.rule import Proof, Rule, Witness
from codemend.catalog.shelf import Shelf
from codemend.catalog.shipped import Shipped
from codemend.catalog.signature import parse_signature
from codemend.errors import CodemendError

RULE = Rule("acme.old", "acme.old(a=x)", "acme.new(x)", (("x", "str"),), proof=Proof.SHIM, witnesses=(Witness.API,))
ENTRIES = {
    "acme.Table": Entry(Kind.CLASS, bases=("acme.Base",), signatures=(("1.0", "a"), ("2.0", "a, *, b="))),
    "acme.Base.rows": Entry(Kind.METHOD, "list", (Case((("n", "int"),), "Self"),), removed="2.0"),
    "acme.core.Table": Entry(Kind.ALIAS, target="acme.Table"),
}
PACK = Pack("acme", ("acme",), ("1.0", "2.0"), (RULE,), Api(ENTRIES), names=(("tbl", "acme.Table"),))


def load(rule=(), **header):
    document = json.loads(dump_pack(PACK)) | header
    document["rules"][0] |= dict(rule)
    return load_pack(json.dumps(document).encode(), "acme.json")


def test_pack_survives_its_file():
    loaded = load()
    assert (loaded.rules, loaded.api.entries, loaded.names) == (PACK.rules, ENTRIES, PACK.names)
    assert dump_pack(loaded) == dump_pack(PACK)


def test_pack_saved_by_another_editor_loads():
    text = json.dumps(json.loads(dump_pack(PACK)), indent=2).replace("\n", "\r\n")
    assert load_pack(text.encode("utf-8-sig"), "acme.json").rules == PACK.rules


def test_members_are_found_through_aliases_and_bases():
    assert PACK.api.find("acme.core.Table.rows") == ENTRIES["acme.Base.rows"]
    assert PACK.api.find("acme.core.Table.columns") is None


def test_signature_at_and_before_a_version():
    entry = ENTRIES["acme.Table"]
    assert [str(entry.signature(v)) for v in ("0.9", "1.9", "2.0", None)] == ["a", "a", "a, *, b=", "a, *, b="]
    assert str(entry.signature("2.0", before=True)) == "a"
    assert str(parse_signature(text := "a, b=, /, c=, *args, d, **more")) == text


@pytest.mark.parametrize(
    "new",
    [
        "eval(x)",
        "os.system(x)",
        "subprocess.run(x)",
        "acme.os.system(x)",
        "acme.shutil.move(x, x)",
        "acme.read_pickle(x)",
        "acme.new(x, shell=True)",
        "json.codecs.open(x)",
        "[json][0].codecs.open(x)",
        "x.__class__",
        "x.write_text('text')",
        "x.symlink_to(x)",
        "acme.urlopen(x)",
        "acme._private(x)",
        "__import__('os')",
        "stranger.go(x)",
        "lambda: x",
        "[y for y in x]",
    ],
)
def test_third_party_pack_cannot_run_code(new):
    with pytest.raises(CodemendError, match=r'acme\.json: rule 1: "new"'):
        load({"new": new})


def test_third_party_pack_may_compute():
    new = "datetime.datetime.fromtimestamp(int(x) + 1, datetime.timezone.utc).replace(tzinfo=None)"
    assert load({"new": new}).rules[0].new == new


@pytest.mark.parametrize(
    ("rule", "header", "cause"),
    [
        ({}, {"format": 2}, "needs a newer codemend"),
        ({}, {"modules": ["acme", "os"]}, "standard library's"),
        ({}, {"library": "../x"}, "normalised name"),
        ({}, {"api": {"acme.f": {"kind": "function", "signatures": {"1": "a); eval(b"}}}}, "more than names"),
        ({"old": "other.f(a=x)"}, {}, "not in the pack's modules"),
        ({"since": "soon"}, {}, "soon"),
        ({"caveat": "\x1b[2J"}, {}, "printable"),
        ({"matches": {"x": "(a+)+$"}}, {}, "regular expression"),
        ({"colour": "red"}, {}, "colour"),
    ],
)
def test_bad_pack_is_refused_with_its_cause(rule, header, cause):
    with pytest.raises(CodemendError, match=cause):
        load(rule, **header)


def test_truncated_pack_is_refused():
    with pytest.raises(CodemendError, match="not a valid pack"):
        load_pack(dump_pack(PACK)[:-20].encode(), "acme.json")


def test_rule_file_goes_before_the_pack_of_its_module():
    own = Rule("acme.old", "acme.old")
    shelf = Shelf([PACK, Pack("other-name", ("acme",), rules=(own,))], shipped=False)
    assert (shelf.libraries, shelf.pack("acme").rules) == (["acme"], (own, RULE))


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.json")), ids=lambda path: path.stem)
def test_reading_by_lines_gives_the_whole_pack(path):
    pack, shipped = read_pack(path), Shipped(path)
    assert shipped.header.modules == pack.modules
    assert dict(shipped.api.entries) == pack.api.entries
    assert dict(shipped.rules_by_word) == Shelf([pack], shipped=False).rules_by_word(pack.library)
    for _, cls in pack.names:
        assert set(pack.api.leading_to(cls)) <= set(shipped.api.leading_to(cls))
