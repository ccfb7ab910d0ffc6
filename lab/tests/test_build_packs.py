import argparse
import hashlib
import re
import zipfile

import pytest

from codemend.catalog.packfile import SHIPPED, read_pack
from codemend.catalog.pattern import validate
from codemend.catalog.vetting import objection
from codemend.errors import CodemendError
from codemend_lab.commands import build_packs
from codemend_lab.packs.building import finished_pack, learned_pack
from codemend_lab.packs.census import contents_table, witness_table
from codemend_lab.packs.pins import Pins, pinned_libraries, read_pins

SOURCES = {"1.0": "def fetch(): ...\nget = fetch\n", "2.1": "def fetch(): ...\n"}


@pytest.fixture
def pins(tmp_path):
    releases = {}
    for version, source in SOURCES.items():
        path = tmp_path / f"acme-{version}-py3-none-any.whl"
        with zipfile.ZipFile(path, "w") as wheel:
            wheel.writestr("acme/__init__.py", source)
            wheel.writestr(f"acme-{version}.dist-info/METADATA", f"Name: acme\nVersion: {version}\n")
        releases[path.name] = hashlib.sha256(path.read_bytes()).hexdigest()
    return Pins("acme", "https://acme.test/{major}/{minor}", {}, releases)


def test_a_pack_is_built_from_its_pins_and_linked_to_its_notes(pins, tmp_path):
    pack = finished_pack(learned_pack(pins, tmp_path, tmp_path / "cache", reuse=False), pins)
    assert [(rule.old, rule.new, rule.url) for rule in pack.rules] == [
        ("acme.get", "acme.fetch", "https://acme.test/2/1")
    ]
    assert "| acme | 1.0 to 2.1 | 1 | 1 | 0 | 1 | 0 | 0 |" in contents_table([pack])
    assert "| all |  | 1 | 0 | 0 | 1 | 0 | 0 | 1 | 1 | 0 |" in witness_table([pack])


def test_a_second_build_needs_no_archive(pins, tmp_path):
    first = learned_pack(pins, tmp_path, tmp_path / "cache", reuse=False)
    for name in pins.releases:
        (tmp_path / name).unlink()
    assert learned_pack(pins, tmp_path, tmp_path / "cache", reuse=False).rules == first.rules


def test_an_unknown_library_is_refused_before_any_work():
    with pytest.raises(CodemendError, match="acme has no pinned releases"):
        build_packs.run(argparse.Namespace(libraries=["pandas", "acme"]))


@pytest.mark.parametrize("library", pinned_libraries())
def test_a_shipped_pack_is_of_its_pinned_releases(library):
    pinned = [re.search(r"-(\d[^-]*)-", name)[1] for name in read_pins(library).releases]
    assert list(read_pack(SHIPPED / f"{library}.json").versions) == pinned


@pytest.mark.parametrize("library", pinned_libraries())
def test_every_shipped_rule_is_valid(library):
    pack = read_pack(SHIPPED / f"{library}.json")
    # An override may use NumPy or SciPy as an optional dependency that the old call needed too.
    modules = {*pack.modules, *pack.requires, "numpy", "scipy"}
    for rule in pack.rules:
        validate(rule)
        assert objection(rule, modules, trusted=True) is None, rule.symbol
