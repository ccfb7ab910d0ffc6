import os
import subprocess
from pathlib import Path

import pytest

from codemend.catalog.packfile import read_pack
from codemend.cli import main

PACK = Path(".codemend/rules/acme.json")
# `fetch` is not in the source, as if it were compiled, so only notes can tell of it.
KEPT = "def get(path): ...\ndef load(path):\n    return path\n"
SHIM = """
import warnings

def read(path):
    warnings.warn("read is deprecated, use load", DeprecationWarning)
    return load(path)
"""
CODE = {"1.0": KEPT + "def read(path): ...\n", "2.0": KEPT + SHIM, "3.0": KEPT}
CHANGES = "## 2.0\n\n### Deprecations\n\n- Deprecated `acme.fetch()`. Use `acme.get()` instead.\n"
PAGE = "<h1>2.0</h1><h2>Deprecations</h2><ul><li>Deprecated <code>acme.fetch()</code>.</li></ul>"


def files(version, link=None):
    metadata = f"Name: acme\nVersion: {version}\n" + (f"Project-URL: Changelog, {link}\n" if link else "")
    return {"acme/__init__.py": CODE[version], f"acme-{version}.dist-info/METADATA": metadata}


def symbols(path=PACK):
    return {rule.symbol for rule in read_pack(path).rules}


@pytest.fixture
def codemend(monkeypatch, tmp_path, capsys, make):
    """Run a command in a project that uses acme, and return its status and all that it printed."""
    code = "import acme\nacme.read('a')\n"
    monkeypatch.chdir(make.folder(tmp_path / "my project", {"requirements.txt": "acme==2.0\n", "app.py": code}))

    def run(*words):
        status = main(list(map(str, words)))
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def index(serve, make, monkeypatch):
    server = serve()
    for version in ("1.0", "2.0"):
        server.offer(f"acme-{version}-py3-none-any.whl", make.wheel(files(version)))
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.setenv("PIP_INDEX_URL", server.url.replace("//", "//me:secret@") + "/simple")
    return server


@pytest.fixture
def library(make, tmp_path):
    return make.folder(tmp_path / "acme code", files("2.0"))


def test_a_name_is_enough(codemend, index, make):
    index.offer("acme-2.0.tar.gz", make.sdist({"CHANGES.md": CHANGES}))
    status, output = codemend("learn", "Acme")
    assert (status, symbols()) == (0, {"acme.read", "acme.fetch"})
    assert "2 releases (1.0 to 2.0)\n  Release notes: acme-2.0.tar.gz\n" in output
    assert "secret" not in output + PACK.read_text()
    assert "`acme.read` is deprecated" in codemend("check")[1]


def test_notes_come_from_the_last_sdist_that_has_them(codemend, index, make):
    index.offer("acme-2.0.tar.gz", make.sdist({"CHANGES.md": CHANGES}))
    index.offer("acme-3.0.tar.gz", make.sdist(files("3.0")))
    assert "Release notes: acme-2.0.tar.gz" in codemend("learn", "acme")[1]


@pytest.mark.parametrize(("options", "tried"), [([], True), (["--no-follow-links"], False)])
def test_a_link_to_this_machine_is_not_followed(codemend, index, serve, make, options, tried):
    site = serve({"/changes.html": PAGE})
    index.offer("acme-3.0-py3-none-any.whl", make.wheel(files("3.0", f"{site.url}/changes.html")))
    status, output = codemend("learn", "acme", *options)
    assert (status, symbols(), site.paths) == (0, {"acme.read"}, [])
    assert "Found no release notes" in output
    assert ("private or local" in output) == tried


def test_a_private_library_is_learned_without_the_index(codemend, index, serve, library):
    site = serve({"/changes.html": PAGE})
    address = site.url.replace("//", "//me:secret@") + "/changes.html"
    status, output = codemend("learn", "acme", "--from", library, "--from", address)
    assert (status, symbols()) == (0, {"acme.read", "acme.fetch"})
    assert "secret" not in output + PACK.read_text()
    assert codemend("learn", "--project") == (0, "Every dependency has a pack.\n")
    assert index.paths == []


def test_a_dead_site_loses_no_rule(codemend, serve, library):
    site = serve({"/changes.html": PAGE})
    command = ("learn", "acme", "--from", library, "--from", f"{site.url}/changes.html")
    codemend(*command)
    site.stop()
    status, output = codemend(*command)
    assert (status, symbols()) == (0, {"acme.read", "acme.fetch"})
    assert "cannot be reached" in output


def test_documents_alone_need_code_from_somewhere(codemend, index, make, tmp_path):
    changes = make.folder(tmp_path, {"log.md": CHANGES}) / "log.md"
    status, output = codemend("learn", "acme", "--from", changes)
    assert (status, index.paths) == (2, [])
    assert "--index" in output
    assert codemend("learn", "acme", "--from", changes, "--index")[0] == 0
    assert symbols() == {"acme.read", "acme.fetch"}


def test_a_sphinx_site_is_enough_by_itself(codemend, serve, make):
    inventory = make.inventory("acme.fetch py:function 1 api.html#$ -", "changes std:doc -1 changes.html Changes")
    site = serve({"/": "", "/objects.inv": inventory, "/changes.html": PAGE})
    assert codemend("learn", "acme", "--from", site.url)[0] == 0
    assert symbols() == {"acme.fetch"}


@pytest.mark.parametrize(
    ("folder", "documents"),
    [
        ("docs", {"conf.py": "", "tools/build.py": "", "changes.md": CHANGES}),
        ("whatsnew", {"2.0.md": CHANGES}),
        ("html", {"objects.inv": "", "_downloads/example.py": "", "changes.html": PAGE}),
    ],
)
def test_a_folder_of_documents_gives_notes(codemend, library, make, tmp_path, folder, documents):
    assert codemend("learn", "acme", "--from", library, "--from", make.folder(tmp_path / folder, documents))[0] == 0
    assert symbols() == {"acme.read", "acme.fetch"}
    assert "file:" not in PACK.read_text()


@pytest.mark.parametrize("form", ["git+{uri}", "{path}/.git", "{server}/.git"])
def test_each_tag_of_a_repository_is_a_release(codemend, make, serve, tmp_path, form):
    root = tmp_path / "repo"
    for version, code in CODE.items():
        make.commit(root, {"acme/__init__.py": code, "CHANGES.md": CHANGES}, tag=f"v{version}")
    subprocess.run(["git", "-C", root, "update-server-info"], check=True)
    source = form.format(uri=root.as_uri(), path=root, server=serve(folder=root).url)
    assert codemend("learn", "acme", "--from", source, "--out", "a.json")[0] == 0
    pack = read_pack(Path("a.json"))
    assert pack.versions == ("1.0", "2.0", "3.0")
    assert {(r.since, r.removed) for r in pack.rules if r.symbol == "acme.read"} == {("2.0", "3.0")}


def test_archives_are_read_from_a_folder_and_an_address(codemend, serve, make, tmp_path):
    dist = make.folder(tmp_path / "dist", {"other-1.0.zip": ""})
    (dist / "acme-1.0-py3-none-any.whl").write_bytes(make.wheel(files("1.0")))
    server = serve({"/acme-2.0.tar.gz": make.sdist(files("2.0"))})
    assert codemend("learn", "acme", "--from", dist, "--from", f"{server.url}/acme-2.0.tar.gz")[0] == 0
    assert read_pack(PACK).versions == ("1.0", "2.0")


def test_a_later_run_on_the_project_fetches_only_the_new_release(codemend, index, make):
    Path("requirements.txt").write_text("acme==2.0\npandas\nsecret-lib @ git+https://example.invalid/lib\n")
    codemend("learn", "--project")
    assert not any("secret" in path for path in index.paths)
    index.requests.clear()
    index.offer("acme-3.0-py3-none-any.whl", make.wheel(files("3.0")))
    assert codemend("learn", "--project")[0] == 0
    assert [path for path in index.paths if "files" in path] == ["/files/acme-3.0-py3-none-any.whl"]
    assert read_pack(PACK).versions == ("1.0", "2.0", "3.0")


def test_a_library_installed_from_a_path_is_read_where_it_is(codemend, index, make):
    extra = {"acme-2.0.dist-info/RECORD": "acme/__init__.py,,\n", "acme-2.0.dist-info/direct_url.json": "{}"}
    make.folder(Path(".venv/lib/python3.11/site-packages"), files("2.0") | extra)
    Path(".venv/pyvenv.cfg").write_text("version = 3.11.7\n")
    assert codemend("learn", "--project")[0] == 0
    assert (symbols(), index.paths) == ({"acme.read"}, [])


def test_a_damaged_pack_is_replaced(codemend, index, make):
    make.folder(Path(), {PACK: "{"})
    assert (codemend("learn", "acme")[0], symbols()) == (0, {"acme.read"})


NEW = "acme-3.0-py3-none-any.whl"


def cut_off(index, make):
    index.offer(NEW, b"whole")
    index.pages[f"/files/{NEW}"] = lambda handler: handler.answer(200, b"wh", Content_Length=5)


def busy(index, make):
    index.pages["/simple/acme/"] = lambda handler: handler.answer(429, Retry_After=600)


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("acme", lambda index, make: index.pages.clear(), "no such project"),
        ("acme==9", lambda index, make: None, "no such release; the newest is 2.0"),
        ("acme>=2", lambda index, make: None, "is not NAME or NAME==VERSION"),
        ("acme", lambda index, make: index.stop(), "cannot be reached"),
        ("acme", busy, "429"),
        ("acme", cut_off, "cut off"),
        ("acme", lambda index, make: index.offer(NEW, make.wheel(files("3.0")), "0" * 64), "hash"),
        ("acme", lambda index, make: index.offer(NEW, make.wheel({"../evil.py": ""})), "outside"),
    ],
)
def test_bad_input_is_named_and_the_previous_pack_stays(codemend, index, make, name, spoil, message):
    codemend("learn", "acme")
    before = PACK.read_bytes()
    spoil(index, make)
    status, output = codemend("learn", name)
    assert (status, PACK.read_bytes(), output.count("\n")) == (2, before, 1)
    assert message in output
    assert "secret" not in output


def test_a_feed_carries_packs_to_a_project(codemend, serve, library, tmp_path):
    wanted = tmp_path / "libraries.txt"
    wanted.write_bytes(f"\ufeff# ours\r\nacme '{library.name}'  # private\r\n\r\nmissing\r\n".encode())
    status, output = codemend("learn", "--list", wanted, "--feed", tmp_path / "feed")
    assert status == 2
    assert "missing: no such project" in output
    assert codemend("check")[0] == 0
    server = serve({f"/feed/{path.name}": path.read_bytes() for path in (tmp_path / "feed").iterdir()})
    assert codemend("sync", f"{server.url}/feed/") == (0, "Added acme\n1 pack in .codemend/feed, up to date\n")
    assert codemend("check")[0] == 1
    server.stop()
    status, output = codemend("sync", f"{server.url}/feed/index.json")
    assert status == 2
    assert "cannot be reached; the packs are as they were" in output
    assert codemend("check")[0] == 1


DEBIAN = Path(os.environ.get("CODEMEND_DEBIAN_DOCS", "/usr/share/doc"))


@pytest.mark.parametrize(
    ("name", "package", "symbol"),
    [("pandas", "python-pandas-doc", "pandas.DataFrame.iteritems"), ("python", "python3.11-doc", "locale.resetlocale")],
)
def test_debians_manuals(codemend, serve, name, package, symbol):
    if not (DEBIAN / package / "html").is_dir():
        pytest.skip(f"{package} is not installed")
    server = serve(folder=DEBIAN / package / "html")
    assert codemend("learn", name, "--from", server.url, "--out", "pack.json")[0] == 0
    assert symbol in symbols(Path("pack.json"))
