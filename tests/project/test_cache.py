import os
from pathlib import Path

import pytest

import codemend
from codemend.catalog.api import Api, Entry, Kind
from codemend.catalog.pack import Pack
from codemend.catalog.packfile import dump_pack
from codemend.catalog.rule import Proof, Rule

API = {
    "acme.Table": Entry(Kind.CLASS),
    "acme.Table.append": Entry(Kind.METHOD),
    "acme.Table.rows": Entry(Kind.METHOD),
    "acme.read": Entry(Kind.FUNCTION, "acme.Table"),
}
RULES = (
    Rule("acme.Table.append", "acme.Table.append"),
    Rule("acme.Table.rows", "acme.Table.rows", "self.records", proof=Proof.RUN),
    Rule("acme.scan", "acme.scan", "acme.read", proof=Proof.RUN),
)
NAMES = (("table", "acme.Table"),)
USER = "from maker import make\nx = make().append(1)\n"
MAKER = "import acme\ndef make():\n    return acme.Table()\n"


@pytest.fixture
def project(tree):
    tree({".codemend/rules/acme.json": dump_pack(Pack("acme", ("acme",), ("1.0",), RULES, Api(API), names=NAMES))})
    return tree


def found(*paths, **options):
    """Return where the findings are, having made sure that the cache changes nothing."""
    report = codemend.check_paths(*paths, **options)
    assert not report.errors
    assert report.findings == codemend.check_paths(*paths, **options).findings
    assert report.findings == codemend.check_paths(*paths, **options, no_cache=True).findings
    return [finding["path"] for finding in report.findings]


def test_an_imported_file_is_followed_as_it_appears_changes_and_goes(project):
    project({"user.py": USER, "other.py": "import acme\n"})
    assert found() == []
    project({"maker.py": MAKER})
    assert found() == ["user.py"]
    project({"maker.py": MAKER.replace("acme.Table()", "[          ]")})
    assert found() == []
    project({"maker.py": MAKER})
    assert found() == ["user.py"]
    os.remove("maker.py")
    assert found() == []


@pytest.mark.parametrize("paths", [(), ("grow.py",)])
def test_a_caller_is_followed_as_it_appears_and_goes(project, paths):
    project({"grow.py": "import acme\ndef grow(thing):\n    return thing.append(1)\n", "main.py": "import acme\n"})
    assert found(*paths) == []
    project({"main.py": "import acme\nfrom grow import grow\ngrow(acme.Table())\n"})
    assert found(*paths) == ["grow.py"]
    os.remove("main.py")
    assert found(*paths) == []


def test_packs_settings_and_versions_are_followed(project):
    project({"a.py": "import acme\nacme.old()\n"})
    assert found() == []
    project({".codemend/rules/more.toml": '[[rule]]\nold = "acme.old"\nsince = "2.0"\n'})
    assert found() == ["a.py"]
    assert found(ignore=["acme.old"]) == []
    project({"requirements.txt": "acme==1.9\n"})
    assert found() == []


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data.replace(b"scan", b"scam"), lambda _: b""])
def test_a_damaged_cache_is_ignored(project, damage):
    project({"a.py": "import acme\nacme.scan()\n"})
    assert found() == ["a.py"]
    (path,) = Path(os.environ["CODEMEND_CACHE_DIR"]).iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert found() == ["a.py"]


def test_a_cache_that_cannot_be_written_is_done_without(project, monkeypatch):
    monkeypatch.setenv("CODEMEND_CACHE_DIR", str(project({"a.py": "import acme\nacme.scan()\n"}) / "a.py"))
    assert found() == ["a.py"]


def test_a_diff_leaves_the_cache_true(project):
    project({"maker.py": MAKER.replace("Table", "scan"), "user.py": USER})
    before = found()
    assert codemend.fix_paths(diff=True).fixed == 1
    assert found() == before


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_fix_that_reveals_another_in_a_second_file_is_made_in_the_same_run(project, jobs):
    folder = project({"z.py": MAKER.replace("Table", "scan"), "a.py": "from z import make\nmake().rows()\n"})
    assert codemend.fix_paths(jobs=jobs).findings == []
    assert (folder / "a.py").read_text() == "from z import make\nmake().records()\n"
    assert codemend.fix_paths(jobs=jobs).fixed == 0


def test_a_session_sees_unsaved_text_in_place_of_files(project):
    folder = project({"maker.py": "import acme\n", "requirements.txt": "acme\n"})
    session = codemend.open_session()
    assert not session.check_text(folder / "user.py", USER).findings
    session.check_text(folder / "maker.py", MAKER)
    assert session.check_text(folder / "user.py", USER).findings
    session.forget(folder / "maker.py")
    assert not session.check_text(folder / "user.py", USER).findings
