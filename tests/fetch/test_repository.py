import subprocess

import pytest
from packaging.version import Version

from codemend.learn.fetch.addresses import Unreachable
from codemend.learn.fetch.repository import is_repository, open_repository, release_tags


@pytest.mark.parametrize("source", ["git+https://host/a", "https://host/a.git", "git@host:a/b.git", "ssh://git@host/a"])
def test_git_addresses_are_recognised(source):
    assert is_repository(source)


@pytest.mark.parametrize("source", ["https://host/docs/", "acme.git", "dist/acme-1.0.tar.gz", "C:\\acme"])
def test_other_sources_are_not_repositories(source):
    assert not is_repository(source)


def test_tags_name_the_librarys_own_versions():
    names = ["v1.0", "v1.0^{}", "1.1", "acme-1.2", "rel_1_3", "other-2.0", "nightly"]
    tags = release_tags({f"refs/tags/{name}": "id" for name in names}, "acme")
    assert sorted(tags) == [Version(f"1.{minor}") for minor in range(4)]


def test_files_are_read_without_running_a_filter(make, tmp_path, monkeypatch):
    files = {"acme.py": "x = 1", "CHANGES.md": "notes", ".gitattributes": "* filter=evil\n*.md export-ignore\n"}
    root = make.commit(tmp_path / "my repo", files, tag="v1.0")
    subprocess.run(["git", "config", "--global", "filter.evil.smudge", f"touch '{tmp_path}/ran'"], check=True)
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    with open_repository(f"git+{root.as_uri()}@v1.0", from_package=False) as repository:
        assert repository.files(repository.ref) == {"acme.py": b"x = 1", "CHANGES.md": b"notes"}
    assert [path.name for path in tmp_path.iterdir()] == ["my repo"]


@pytest.mark.parametrize("source", ["git+ext::touch {}", "git+--upload-pack=touch {}", "git+file:///@--output={}"])
def test_an_address_cannot_be_a_command(tmp_path, source):
    with pytest.raises(Unreachable), open_repository(source.format(tmp_path / "ran"), from_package=False) as found:
        found.files(found.ref or "HEAD")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("scheme", ["https", "http", "git", "ssh"])
def test_a_packages_repository_cannot_be_on_this_machine(serve, scheme):
    source = f"{scheme}://localhost:{serve().server_port}/acme.git"
    with pytest.raises(Unreachable, match=r"private or local|HTTPS only"), open_repository(source, from_package=True):
        pass


def test_a_failure_does_not_show_the_password(serve):
    source = serve().url.replace("//", "//me:secret@") + "/acme.git"
    with pytest.raises(Unreachable) as raised, open_repository(source, from_package=False) as repository:
        repository.refs()
    assert "secret" not in str(raised.value)
