import ast
import hashlib
import io
import json
import re
import tarfile
from collections import Counter
from dataclasses import replace

import pytest

from codemend.errors import CodemendError
from codemend_lab.dataset.items import DATA, FILES, load, read_records, unlabelled
from codemend_lab.dataset.messages import docstring_notices, warning_messages
from codemend_lab.dataset.sampling import draw, draw_extra, fingerprints
from codemend_lab.dataset.sources import debian_package, whats_new
from codemend_lab.dataset.tables import agreement, kappa
from codemend_lab.dataset.texts import Text

MODULE = '''
class Table:
    def save(self, fname=None):
        """Save it.

        Parameters
        ----------
        fname : str
            .. deprecated:: 1.2
                Use ``path``.
        """
        message = f"{type(self)}.save is going away, " + "use %s" % other
        warnings.warn(message, DeprecationWarning)
        warnings.warn("The disk is nearly full")
'''

IN_GRAMMAR = {"deprecation", "removal", "mention"}
OUT_OF_GRAMMAR = {"value", "type", "default", "positional", "option", "behavior", "unnamed", "none"}


def tar_of(files, mode):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


@pytest.fixture
def folder(tmp_path):
    """A set with one labelled item, beside its release."""
    sdist = tar_of({"acme-1.2/NEWS.md": "# 1.2\n- Deprecated `a`.", "acme-1.2/acme/table.py": MODULE}, "w:gz")
    (tmp_path / "acme-1.2.tar.gz").write_bytes(sdist)
    (tmp_path / "sources.toml").write_text(
        f'[acme]\narchive = "acme-1.2.tar.gz"\nsha256 = "{hashlib.sha256(sdist).hexdigest()}"\n'
        'package = "acme"\nsample = { deprecation = 1, docstring = 1 }\n'
    )
    for name in (*FILES, "excluded.txt"):
        (tmp_path / name).touch()
    drawn = next(unlabelled(tmp_path, tmp_path))
    labels = {"deprecated": ["a"], "replacement": [None], "uncued": ["a"], "unit": "method", "kind": "deprecation"}
    pointer = {key: drawn[key] for key in ("library", "path", "position", "hash")}
    (tmp_path / "sample.jsonl").write_text(json.dumps({"id": "n1", **pointer, **labels, "workaround": "none"}))
    return tmp_path


def restore(folder):
    return load(data=folder, cache=folder, archives=folder)


def edit(folder, **fields):
    path = folder / "sample.jsonl"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def test_texts_are_restored_once(folder):
    (item,) = restore(folder)
    assert (item.text, item.version, item.source) == ("Deprecated `a`.", "1.2", "acme-1.2.tar.gz:NEWS.md")
    (folder / "acme-1.2.tar.gz").unlink()
    assert restore(folder) == [item]


def test_a_text_that_moved_is_found_by_its_hash(folder):
    edit(folder, position=40)
    assert restore(folder)[0].text == "Deprecated `a`."


def test_a_lost_text_is_an_error(folder):
    edit(folder, hash="0" * 16)
    with pytest.raises(CodemendError, match=r"item n1: .* NEWS\.md"):
        restore(folder)


def test_only_texts_without_labels_are_offered(folder):
    assert [record["path"] for record in unlabelled(folder, folder)] == ["acme/table.py"]


def test_debian_package_is_checked_and_read(tmp_path):
    data = tar_of({"./html/_sources/whatsnew/3.9.rst.txt": "Removed", "./html/_sources/os.rst.txt": "os"}, "w:xz")
    package = b"!<arch>\n" + b"data.tar.xz".ljust(60) + data
    (tmp_path / "doc_1_all.deb").write_bytes(package)
    path = debian_package("doc_1_all.deb", hashlib.sha256(package).hexdigest(), tmp_path)
    assert whats_new(path) == {"whatsnew/3.9.rst": b"Removed"}
    with pytest.raises(CodemendError, match="not the pinned one"):
        debian_package("doc_1_all.deb", "0" * 64, tmp_path)


def test_messages_and_notices():
    module = ast.parse(MODULE)
    assert list(warning_messages(module)) == ["{}.save is going away, use {}"]
    assert list(docstring_notices(module)) == ["`Table.save(fname)`\nDeprecated since version 1.2: Use `path`."]


def test_excluding_a_text_leaves_the_rest_of_the_sample():
    texts = [Text(f"Deprecated `f{number}`.", "NEWS", number, "deprecation") for number in range(50)]
    first, *rest = draw(texts, {"deprecation": 10}, set())
    assert draw(reversed(texts), {"deprecation": 9}, fingerprints(first.text)) == rest


def test_extra_notes_repeat_no_wording():
    texts = [Text(text, "NEWS", 0, "other") for text in ("Drop `a`", "Drop `b`", "Move `c`", "move `d`")]
    (extra,) = draw_extra(texts, {"other": 4}, set(), texts[:1])
    assert extra in texts[2:]


def test_kappa_of_a_textbook_table():
    assert kappa([(1, 1)] * 20 + [(1, 0)] * 5 + [(0, 1)] * 10 + [(0, 0)] * 15) == pytest.approx(0.4)


def test_agreement_counts_an_item_that_either_labelling_parses(folder):
    (item,) = restore(folder)
    called = replace(item, deprecated=("a()",), uncued=())
    empty = replace(item, deprecated=(), replacement=(), uncued=(), kind="none", unit="behavior")
    found = agreement([(called, item), (empty, item), (empty, empty)])
    assert (found.items, found.in_grammar, found.exact) == (3, 2, 50.0)


@pytest.mark.parametrize("name", [*FILES, "second.jsonl"])
def test_stored_labels_are_well_formed(name):
    for record in read_records(DATA / name):
        names = [*record["deprecated"], *filter(None, record["replacement"])]
        assert "text" not in record
        assert len(record["deprecated"]) == len(record["replacement"])
        assert record["kind"] in (IN_GRAMMAR if names else OUT_OF_GRAMMAR)
        assert (record["unit"] == "behavior") == (not names)
        assert all(re.fullmatch(r"\w+(\.\w+)*(\(\**\w*\))?", name) for name in names)
        assert set(record["uncued"]) <= set(names)


def test_stored_sample_is_balanced_and_holds_no_excluded_text():
    sample, extra = (read_records(DATA / name) for name in FILES)
    assert max(Counter(record["library"] for record in sample).values()) <= len(sample) / 4
    assert len({record["id"] for record in sample + extra}) == len(sample + extra)
    assert {record["hash"] for record in sample + extra}.isdisjoint((DATA / "excluded.txt").read_text().split())
