import base64
import hashlib
import json
from pathlib import Path

import pytest
from packaging.version import Version

from codemend.errors import CodemendError
from codemend.learn.fetch.index import code_of, sdist_of
from codemend.learn.fetch.pipconfig import read_pip_settings

WHEEL = "acme-1.0-py3-none-any.whl"


def names(archives):
    return [archive.filename for archive in archives]


def test_all_of_pips_locations_are_listed_together(serve, index_at, make, tmp_path):
    remote, empty = serve(), serve()
    remote.offer("acme-2.0.tar.gz", b"2")
    make.folder(tmp_path, {"simple/acme/index.html": f'<a href="../../{WHEEL}">', "my wheels/Acme-1.5.zip": ""})
    make.folder(tmp_path, {"my wheels/acme_extras-9.0.tar.gz": "", "my wheels/notes.txt": ""})
    local = (tmp_path / "simple").as_uri()
    index = index_at(f"{remote.url}/simple", empty.url, local, find_links=((tmp_path / "my wheels").as_uri(),))
    assert names(index.archives("ACME")) == [WHEEL, "Acme-1.5.zip", "acme-2.0.tar.gz"]


def test_a_json_page_gives_hashes_and_yanks(serve, index_at):
    page = json.dumps({"files": [{"url": f"/{WHEEL}", "hashes": {"sha256": "AB"}, "yanked": "broken"}]})
    server = serve({"/acme/": lambda h: h.answer(200, page, Content_Type="application/vnd.pypi.simple.v1+json")})
    (archive,) = index_at(server.url).archives("acme")
    assert (archive.hash, archive.yanked) == (("sha256", "ab"), True)


def test_a_server_cannot_offer_a_local_file_or_a_path(serve, index_at):
    server = serve({"/acme/": '<a href="file:///acme-1.0.tar.gz"><a href="/acme-2.0-py3-none-..%5Cany.whl">'})
    with pytest.raises(CodemendError, match="acme: no such project"):
        index_at(server.url).archives("acme")


def test_a_wheel_gives_the_code_and_an_sdist_the_notes(serve, index_at):
    server = serve()
    for filename in ["acme-1.0.tar.gz", "acme-1.0-cp311-cp311-win_amd64.whl", WHEEL, "acme-2.0.tar.gz"]:
        server.offer(filename, b"")
    archives = index_at(f"{server.url}/simple").archives("acme")
    assert names(code_of(archives, Version(v)) for v in "12") == [WHEEL, "acme-2.0.tar.gz"]
    assert sdist_of(archives, Version("1")).filename == "acme-1.0.tar.gz"


def test_a_file_is_downloaded_once_and_again_if_damaged(serve, index_at):
    server = serve()
    server.offer(WHEEL, b"contents")
    index = index_at(f"{server.url}/simple")
    (archive,) = index.archives("acme")
    path = index.download(archive)
    assert index.pinned("acme", WHEEL, hashlib.sha256(b"contents").hexdigest()) == index.download(archive) == path
    assert len(server.paths) == 2
    path.write_bytes(b"damaged")
    assert index.download(archive).read_bytes() == b"contents"


@pytest.mark.parametrize(
    ("answer", "message"), [(b"other", "hash"), (lambda h: h.answer(200, b"cont", Content_Length=8), "cut off")]
)
def test_a_bad_download_leaves_no_file(serve, index_at, tmp_path, answer, message):
    server = serve()
    server.offer(WHEEL, b"contents")
    server.pages[f"/files/{WHEEL}"] = answer
    index = index_at(f"{server.url}/simple")
    with pytest.raises(CodemendError, match=message):
        index.download(index.archives("acme")[0], tmp_path / "files")
    assert list((tmp_path / "files").iterdir()) == []


@pytest.mark.parametrize("in_netrc", [False, True])
def test_the_login_goes_to_the_index_alone(serve, index_at, in_netrc):
    files = serve({f"/{WHEEL}": b"1", "/moved": b"2"})
    server = serve({"/acme/": f'<a href="{files.url}/{WHEEL}"><a href="/acme-2.0.zip">'})
    server.redirect("/acme-2.0.zip", f"{files.url}/moved")
    if in_netrc:
        (Path.home() / ".netrc").write_text("default login me password p@ss\n")
        (Path.home() / ".netrc").chmod(0o600)
    index = index_at(server.url if in_netrc else server.url.replace("//", "//me:p%40ss@"))
    assert [index.download(archive).read_bytes() for archive in index.archives("acme")] == [b"1", b"2"]
    assert server.logins == {"Basic " + base64.b64encode(b"me:p@ss").decode()}
    assert files.logins == {None}


@pytest.mark.parametrize(
    ("status", "message"), [(404, "no such project"), (401, "denied"), (None, "cannot be reached")]
)
def test_errors_are_clear_and_hold_no_password(serve, index_at, status, message):
    server = serve({"/acme/": lambda handler: handler.answer(status)})
    if status is None:
        server.stop()
    with pytest.raises(CodemendError, match=message) as raised:
        index_at(server.url.replace("//", "//me:secret@")).archives("acme")
    assert "secret" not in str(raised.value)


def test_a_plain_http_index_needs_trusting(index_at):
    with pytest.raises(CodemendError, match="trusted-host"):
        index_at("http://index.invalid/simple").archives("acme")


def test_settings_are_layered_as_in_pip(monkeypatch, make, tmp_path):
    user = "\ufeff[global]\r\nindex-url = https://user.invalid\r\ntimeout = 3\r\n[install]\r\ncert = ca.pem\r\n"
    site = (
        "[global]\nindex_url = https://me:a%25@site.invalid\ncert = weaker.pem\nextra-index-url =\n  a://1\n  a://2\n"
    )
    make.folder(Path.home(), {".config/pip/pip.conf": user})
    make.folder(tmp_path, {"pip.conf": site})
    monkeypatch.delenv("PIP_CONFIG_FILE")
    monkeypatch.setenv("PIP_NO_INDEX", "false")
    monkeypatch.setenv("PIP_DEFAULT_TIMEOUT", "7")
    settings = read_pip_settings(tmp_path)
    assert settings.indexes == ("https://me:a%25@site.invalid", "a://1", "a://2")
    assert (settings.cert, settings.timeout) == ("ca.pem", 7)


def test_there_is_a_default_index_unless_it_is_switched_off(monkeypatch):
    assert read_pip_settings().indexes == ()
    monkeypatch.delenv("PIP_NO_INDEX")
    (index,) = read_pip_settings().indexes
    assert index.startswith("https://")
