import os

import pytest

from codemend.project.writing import replace_source
from codemend.source.syntax import SourceError


@pytest.fixture
def path(tree):
    return tree({"a.py": "old text"}) / "a.py"


def test_mode_and_symbolic_links_are_kept(path):
    path.chmod(0o751)
    os.symlink("a.py", "link.py")
    replace_source(path.with_name("link.py"), b"old text", b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777, os.readlink("link.py")) == (b"new", 0o751, "a.py")
    assert sorted(os.listdir()) == ["a.py", "link.py"]


@pytest.mark.parametrize("new", [b"new", b"a much longer text"])
def test_hard_links_are_kept(path, new):
    os.link(path, "twin.py")
    replace_source(path, b"old text", new)
    assert path.with_name("twin.py").read_bytes() == new


@pytest.mark.skipif(os.geteuid() != 0, reason="only the superuser can give a file away")
def test_the_owner_is_kept(path):
    os.chown(path, 1234, 5678)
    replace_source(path, b"old text", b"new")
    assert (path.stat().st_uid, path.stat().st_gid, path.read_bytes()) == (1234, 5678, b"new")


@pytest.mark.parametrize(
    ("mode", "before", "message"), [(0o444, b"old text", "read-only"), (0o644, b"older", "changed")]
)
def test_a_read_only_or_changed_file_is_refused(path, mode, before, message):
    path.chmod(mode)
    with pytest.raises(SourceError, match=message):
        replace_source(path, before, b"new")
    assert (path.read_bytes(), os.listdir()) == (b"old text", ["a.py"])
