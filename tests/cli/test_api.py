import doctest
import re
import threading
from pathlib import Path

import pytest

import codemend
from codemend.project.settings import KEYS

DOCS = Path(__file__).parents[2] / "docs"


def test_a_text_is_checked_and_fixed_without_touching_the_disk(acme_tree):
    text = "\ufeffimport acme\r\nacme.fetch('é')\r\n"
    assert [(f["path"], f["line"]) for f in codemend.check_text(text, "a.py").findings] == [("a.py", 2)]
    assert codemend.fix_text(text, "a.py") == text.replace("fetch", "get")
    assert codemend.fix_text(text, target="acme==1.0") == text
    assert not (acme_tree({}) / "a.py").exists()


def test_bad_text_and_bad_options_raise(acme_tree):
    with pytest.raises(codemend.CodemendError, match=r"text\.py:2: syntax error"):
        codemend.fix_text("import acme\nacme.fetch(\n")
    with pytest.raises(codemend.CodemendError, match='unknown key "targets"'):
        codemend.check_paths(targets=["acme==1"])


def test_workers_that_cannot_be_forked_find_the_same(acme_tree):
    acme_tree(dict.fromkeys(["a.py", "b.py"], "import acme\nacme.fetch()\n"))
    reports = []
    thread = threading.Thread(target=lambda: reports.append(codemend.check_paths(jobs=2, no_cache=True)))
    thread.start()
    thread.join()
    assert len(reports[0].findings) == 2 and not reports[0].notes
    assert reports[0].findings == codemend.check_paths(jobs=1).findings


def test_the_manuals_example_is_true(tree):
    failed, attempted = doctest.testfile(str(DOCS / "python-api.md"), module_relative=False)
    assert attempted and not failed


def test_the_manual_lists_every_key():
    listed = re.findall(r"(?m)^\| `([\w-]+)` \| \w+ \|", (DOCS / "configuration.md").read_text())
    assert sorted(listed) == sorted(key.replace("_", "-") for key in KEYS)
