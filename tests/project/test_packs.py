import pytest

from codemend.catalog.pack import Pack
from codemend.catalog.packfile import dump_pack
from codemend.catalog.rule import Rule
from codemend.learn.feed import publish
from codemend.project.packs import FEED_FOLDER
from codemend.project.project import Project
from codemend.project.writing import write_file

SITE = ".venv/lib/python3.11/site-packages"


def pack(new, library="acme", old="acme.old"):
    return dump_pack(Pack(library, ("acme",), ("1.0",), (Rule(old, old, replacement=new),)))


def wheel(text):
    return {
        ".venv/pyvenv.cfg": "version = 3.11.0\n",
        f"{SITE}/acme/codemend.json": text,
        f"{SITE}/acme-1.0.dist-info/RECORD": "acme/__init__.py,,\nacme/codemend.json,sha256=a,1\n",
    }


def test_packs_nearer_the_user_go_first(tree):
    rule = '[[rule]]\nold = "acme.old"\nreplacement = "{}"\n'
    files = {".codemend/rules/z.json": pack("learned"), ".codemend/rules/a.toml": rule.format("written")}
    folder = tree(wheel(pack("wheel")) | files | {"more.toml": rule.format("named")})
    publish(folder / FEED_FOLDER, "acme", pack("feed").encode(), write_file)
    rules = Project.holding(folder, {"rules": ["more.toml"]}).shelf.pack("acme").rules
    assert [rule.replacement for rule in rules] == ["named", "written", "learned", "feed", "wheel"]


@pytest.mark.parametrize("text", [pack("x", old="other.old"), pack("x", library="other"), "{"])
def test_a_wheels_pack_is_left_out_if_it_is_bad_or_speaks_of_others(tree, text):
    inventory = Project.holding(tree(wheel(text))).inventory
    assert not inventory.libraries.keys() & {"acme", "other"}
    assert "acme/codemend.json" in inventory.notes[0]
