import os
import random
import shutil
import subprocess

import pytest

CODE = "import acme\nacme.load(fname=acme.fetch())\nprint(acme.tau)\n"
SAFE = "import acme\nacme.load(path=acme.get())\nprint(acme.tau)\n"


def test_safe_fixes_are_made_and_the_rest_is_listed(acme_tree, cli):
    path = acme_tree({"a.py": CODE}) / "a.py"
    done = cli("fix")
    assert (done.status, path.read_text()) == (1, SAFE)
    assert done.out.startswith("a.py:3:12: ")
    assert "Made 2 fixes in 1 file; 1 finding left (1 fixable with --unsafe)." in done.err
    assert "Made 0 fixes" in cli("fix").err
    assert cli("fix", "--unsafe").status == 0
    assert "import math\n" in path.read_text()


def test_each_project_is_fixed_for_its_own_floor(acme_tree, cli):
    code = "import acme\nacme.fetch()\n"
    folder = acme_tree({"a.py": code, "old/a.py": code, "old/requirements.txt": "acme>=1.0\n"})
    cli("fix")
    assert [(folder / name).read_text() for name in ("a.py", "old/a.py")] == [code.replace("fetch", "get"), code]


def test_a_diff_holds_exact_bytes_and_writes_nothing(acme_tree, cli):
    data = b"# coding: latin-1\r\nimport acme\r\nacme.fetch('\xe9')"
    path = acme_tree({"a.py": data}) / "a.py"
    done = cli("fix", "--diff")
    assert (done.status, path.read_bytes()) == (1, data)
    assert done.data == (
        b"--- a.py\n+++ a.py\n@@ -1,3 +1,3 @@\n # coding: latin-1\r\n import acme\r\n"
        b"-acme.fetch('\xe9')\n\\ No newline at end of file\n+acme.get('\xe9')\n\\ No newline at end of file\n"
    )


@pytest.mark.skipif(not shutil.which("patch"), reason="needs the patch program")
def test_the_diff_of_a_long_file_gives_what_fixing_does(acme_tree, cli):
    lines = random.Random(0).choices(["acme.fetch()", "acme.tau", "", "x = 1", "y = 2"], [1, 1, 9, 9, 9], k=900)
    code = "\n".join(["import acme", *lines, *["acme.fetch()"] * 130, *["pass"] * 300])
    folder = acme_tree({"my file.py": code, "twin.py": code})
    subprocess.run(["patch", "-sp0"], input=cli("fix", "--unsafe", "--diff", "my file.py").data, check=True)
    cli("fix", "--unsafe", "twin.py")
    assert (folder / "my file.py").read_text() == (folder / "twin.py").read_text() != code


@pytest.mark.parametrize(
    ("given", "returned", "status"), [(CODE, SAFE, 1), ("x\n", "x\n", 0), (CODE + "(", CODE + "(", 2)]
)
def test_standard_input_always_comes_back(acme_tree, cli, given, returned, status):
    done = cli("fix", "-", stdin=given.encode())
    assert (done.out, done.status) == (returned, status)


def test_a_notebook_gets_its_import_and_keeps_its_magics(acme_tree, cli, notebook):
    path = acme_tree({"n.ipynb": notebook("%pip install acme\nimport acme", "%time x = acme.tau")}) / "n.ipynb"
    assert "+++ n.ipynb:cell 2" in cli("fix", "--unsafe", "--diff").out
    assert cli("fix", "--unsafe").status == 0
    assert "%time x = math.tau" in path.read_text() and "import math" in path.read_text()


@pytest.mark.parametrize("magic", ["!echo {fetch()}", "%time for _ in 'ab': fetch()"])
def test_an_import_that_a_magic_needs_is_kept(acme_tree, cli, notebook, magic):
    data = notebook("from acme import fetch\nfetch()", magic)
    path = acme_tree({"n.ipynb": data}) / "n.ipynb"
    assert "a magic uses `fetch`" in cli("fix", "--unsafe").out
    assert path.read_bytes() == data


def test_a_fix_that_cannot_be_written_does_not_hold_up_the_others(acme_tree, cli):
    rule = '[[rule]]\nold = "acme.euro"\nnew = "acme.pièce"\nproof = "run"\n'
    code = "# coding: ascii\nimport acme\nacme.fetch(), acme.euro, acme.fetch()\n"
    path = acme_tree({".codemend/rules/b.toml": rule, "a.py": code}) / "a.py"
    done = cli("fix")
    assert (done.status, path.read_text()) == (1, code.replace("fetch", "get"))
    assert "the fix for acme.euro was not made: the new text cannot be written in ascii" in done.err


def test_rules_that_undo_each_other_change_nothing(acme_tree, cli):
    rule = '[[rule]]\nold = "acme.get"\nnew = "acme.fetch"\nproof = "run"\n'
    path = acme_tree({".codemend/rules/b.toml": rule, "a.py": CODE}) / "a.py"
    assert "left as it was" in cli("fix").err
    assert path.read_text() == CODE


def test_a_read_only_file_is_named_and_reported_as_it_stands(acme_tree, cli):
    folder = acme_tree({"a.py": CODE, "b.py": CODE})
    os.chmod("a.py", 0o444)
    done = cli("fix", "--output-format", "concise")
    assert (done.status, (folder / "a.py").read_text(), (folder / "b.py").read_text()) == (2, CODE, SAFE)
    assert "a.py: is read-only" in done.err and "in 1 file" in done.err
    assert done.out.count("a.py:") == 3
