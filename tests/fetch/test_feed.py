import json

import pytest

from codemend.catalog.pack import Pack
from codemend.catalog.packfile import dump_pack
from codemend.catalog.rule import Rule
from codemend.errors import CodemendError
from codemend.learn.feed import Changes, mirror, pack_paths, publish


def pack(library, new="new"):
    rule = Rule(f"{library}.old", f"{library}.old(x)", f"{library}.{new}(x)")
    return dump_pack(Pack(library, (library,), ("1.0",), (rule,))).encode()


def write(path, data):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


class Team:
    def __init__(self, root):
        self.feed, self.copy, self.fetched = root / "feed", root / "copy", []

    def publish(self, library, data):
        return publish(self.feed, library, data, write)

    def sync(self):
        self.fetched = []
        return mirror(self.copy, "feed", lambda n: self.fetched.append(n) or (self.feed / n).read_bytes(), write)


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path)
    team.publish("acme", pack("acme"))
    team.publish("zed", pack("zed"))
    assert team.sync() == Changes(("acme", "zed"), (), (), ())
    return team


def test_only_what_changed_is_fetched(team):
    changed = team.publish("acme", pack("acme", "newer"))
    assert team.sync() == Changes((), ("acme",), (), ("zed",))
    assert team.fetched == ["index.json", changed.name]
    assert [path.read_bytes() for path in pack_paths(team.copy)] == [pack("acme", "newer"), pack("zed")]
    assert len(contents(team.copy)) == 3


def test_a_feed_keeps_one_earlier_pack_for_clients_in_mid_sync(team):
    paths = [team.publish("acme", pack("acme", name)) for name in ("a", "b", "c", "c")]
    assert set(team.feed.glob("acme.*")) == set(paths[1:])


def test_a_pack_that_left_the_feed_is_removed_and_other_files_stay(team):
    (team.feed / "index.json").unlink()
    kept = team.publish("zed", pack("zed"))
    (team.copy / "mine.json").write_text("{}")
    assert team.sync() == Changes((), (), ("acme",), ("zed",))
    assert set(contents(team.copy)) == {"index.json", kept.name, "mine.json"}


@pytest.mark.parametrize("damaged", ["index.json", "acme.*"])
def test_a_damaged_copy_is_repaired(team, damaged):
    next(team.copy.glob(damaged)).write_text("{")
    team.sync()
    assert contents(team.copy) == contents(team.feed)


@pytest.mark.parametrize(
    ("listed", "served", "message"),
    [
        (pack("zed", "newer"), pack("zed", "other"), "hash"),
        (pack("zed", "os.system"), None, "may not"),
        (pack("acme"), None, "a pack for 'acme'"),
        (b"{", None, "not a valid pack"),
    ],
)
def test_one_bad_pack_changes_nothing(team, listed, served, message):
    before = contents(team.copy)
    team.publish("acme", pack("acme", "newer"))
    team.publish("zed", listed).write_bytes(served or listed)
    with pytest.raises(CodemendError, match=message):
        team.sync()
    assert contents(team.copy) == before


@pytest.mark.parametrize(
    "packs", [{"../../evil": {"sha256": "0" * 64}}, {"acme": {"sha256": "../" * 20}}, {"acme": 1}, [], None]
)
def test_a_bad_index_is_refused(team, packs):
    (team.feed / "index.json").write_text(json.dumps({"format": 1, "packs": packs}))
    with pytest.raises(CodemendError, match="not a feed's index"):
        team.sync()
