import gzip
import tarfile

import pytest
from packaging.version import Version

from codemend.errors import CodemendError
from codemend.learn.fetch.archives import MAX_FILE, MAX_UNPACKED, read_files, read_release


@pytest.fixture
def saved(tmp_path):
    def save(name, data):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


def test_an_sdist_gives_code_and_notes_below_its_top_folder(make, saved):
    files = {"acme/a.py": "x = 1", "CHANGES.rst": "notes", "logo.png": "", "docs/changes.rst": "-> ../CHANGES.rst"}
    release = read_release(saved("acme-1.0.tar.gz", make.sdist(files)), "Acme")
    assert (release.library, release.version) == ("acme", Version("1.0"))
    assert release.files == {"acme/a.py": b"x = 1", "CHANGES.rst": b"notes"}


def test_a_wheel_keeps_its_layout_and_only_the_names_of_compiled_modules(make, saved):
    wheel = saved("acme-1.0-py3-none-any.whl", make.wheel({"acme/a.py": "x", "acme/fast.abi3.so": "binary"}))
    assert read_files(wheel) == {"acme/a.py": b"x", "acme/fast.abi3.so": b""}


@pytest.mark.parametrize("name", ["../evil.py", "/etc/evil.py", "a/../../evil.py", "..\\evil.py", "C:/evil.py"])
def test_an_escaping_path_is_refused(make, saved, name):
    for path in (saved("a.whl", make.wheel({name: "x"})), saved("a.tar.gz", make.sdist({name: "x"}, top=""))):
        with pytest.raises(CodemendError, match="outside"):
            read_files(path)


@pytest.mark.parametrize("target", ["/etc/passwd", "../../secret"])
def test_an_escaping_link_is_refused(make, saved, target):
    with pytest.raises(CodemendError, match="outside"):
        read_files(saved("a.tar.gz", make.sdist({"CHANGES": f"-> {target}"})))


def test_an_oversized_member_is_refused(make, saved):
    with pytest.raises(CodemendError, match="more than 32 MiB"):
        read_files(saved("a.whl", make.wheel({"acme.py": " " * (MAX_FILE + 1)})))


@pytest.mark.parametrize(("kind", "message"), [(tarfile.REGTYPE, "more than 1024 MiB"), (tarfile.XHDTYPE, "damaged")])
def test_a_bomb_is_refused_by_its_header(saved, kind, message):
    info = tarfile.TarInfo("acme-1.0/zeros.bin")
    info.size, info.type = MAX_UNPACKED, kind
    with pytest.raises(CodemendError, match=message):
        read_files(saved("a.tar.gz", gzip.compress(info.tobuf() + bytes(10_000))))


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.9, 0.999])
def test_a_cut_off_archive_is_refused(make, saved, share):
    files = {f"acme/m{n}.py": f"x = {n**50}" for n in range(200)}
    for name, data in [("a.tar.gz", make.sdist(files)), ("a.whl", make.wheel(files))]:
        with pytest.raises(CodemendError, match="cut-off"):
            read_files(saved(name, data[: int(len(data) * share)]))


@pytest.mark.parametrize(
    "files",
    [
        {"PKG-INFO": "\ufeffName: acme\r\nVersion: 2.1\r\n", "pyproject.toml": "[project]\nversion = '9'"},
        {"pyproject.toml": "\ufeff[project]\r\nversion = '2.1'\r\n"},
        {"pyproject.toml": "[tool.poetry]\nversion = '2.1'"},
        {"setup.cfg": "[metadata]\nversion = 2.1"},
        {"setup.py": "raise SystemExit\nsetup(name='acme', version='2.1')"},
        {"pyproject.toml": "not toml", "src/acme/_version.py": "__version__: str = '2.1'"},
    ],
)
def test_a_folders_version_is_read_and_nothing_is_run(make, tmp_path, files):
    assert read_release(make.folder(tmp_path / "my library", files), "acme").version == Version("2.1")


def test_a_folder_without_a_version_asks_for_one(make, tmp_path):
    with pytest.raises(CodemendError, match=r"acme==1\.0"):
        read_release(make.folder(tmp_path / "lib", {"acme.py": ""}), "acme")


def test_a_folders_environments_builds_and_links_are_left_out(make, tmp_path):
    files = ["acme/a.py", "env/pyvenv.cfg", "env/b.py", ".tox/c.py", "build/lib/acme/a.py"]
    root = make.folder(tmp_path / "lib", dict.fromkeys(files, ""))
    (root / "linked.py").symlink_to(__file__)
    (root / "loop").symlink_to(root)
    assert list(read_files(root)) == ["acme/a.py"]


def test_a_packages_own_folder_keeps_its_name(make, tmp_path):
    assert list(read_files(make.folder(tmp_path / "acme", {"__init__.py": ""}))) == ["acme/__init__.py"]
