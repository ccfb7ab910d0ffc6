import json
import os
import subprocess
import sys

import pytest

CODE = 'import acme\n\nx = acme.load(fname="a")\nprint(acme.tau, acme.legacy)\n'


def symbols(done):
    return [finding["symbol"] for finding in json.loads(done.out)]


def test_the_default_output_shows_the_code_and_the_change(acme_tree, cli):
    acme_tree(
        {"a.py": 'import acme\nif 1:\n\tx = "表", acme.load(fname="a")\n', "requirements.txt": "acme==2.1\nsix\n"}
    )
    done = cli("check")
    assert done.status == 1
    assert done.out.startswith("a.py:3:21: ")
    assert done.out.splitlines()[1:] == [
        '  3 |     x = "表", acme.load(fname="a")',
        "    |                         ^^^^^",
        "    = safe fix",
        '    -     x = "表", acme.load(fname="a")',
        '    +     x = "表", acme.load(path="a")',
        "",
    ]
    assert "acme 2.1 (requirements.txt)" in done.err
    assert "No pack for six" in done.err
    assert done.err.endswith("Checked 1 file: 1 finding, 1 fixable with `codemend fix`.\n")


def test_json_holds_the_contracts_fields(acme_tree, cli):
    acme_tree({"a.py": CODE})
    first, second, third = json.loads(cli("check", "--output-format", "json").out)
    place = {"cell": None, "line": 3, "column": 15, "end_line": 3, "end_column": 20}
    assert "acme.load(fname)" in first.pop("message")
    assert "path" in first.pop("replacement")
    assert first == place | {
        "path": "a.py",
        "library": "acme",
        "symbol": "acme.load(fname)",
        "since": "2.0",
        "removed": "3.0",
        "fix": "safe",
        "evidence": "code",
        "url": "https://acme.example/notes#load",
        "doubts": [],
        "edits": [place | {"text": "path"}],
    }
    assert (second["fix"], third["fix"]) == ("unsafe", None)


def test_a_clean_project_gives_an_empty_array_and_writes_nothing(acme_tree, cli):
    acme_tree({"a.py": "import acme\n"})
    done = cli("check", "--output-format=json", "--quiet")
    assert (done.status, done.out, done.err) == (0, "[]\n", "")
    assert sorted(os.listdir()) == [".codemend", "a.py"]


def test_concise_and_statistics(acme_tree, cli):
    acme_tree({"a.py": CODE, "b.py": "import acme\nacme.tau\n"})
    lines = cli("check", "--output-format", "concise").out.splitlines()
    assert [line.split()[0] for line in lines] == ["a.py:3:15:", "a.py:4:12:", "a.py:4:22:", "b.py:2:6:"]
    assert lines[0].endswith("[safe fix]")
    assert cli("check", "--statistics").out.splitlines()[1].split() == ["2", "0", "2", "acme.tau"]


def test_options_have_twins_which_they_overrule(acme_tree, cli):
    config = '[tool.codemend]\noutput-format = "json"\nignore = ["acme.tau"]\ntarget = ["acme==2.0"]\n'
    acme_tree({"a.py": CODE, "pyproject.toml": config})
    assert symbols(cli("check")) == ["acme.load(fname)"]
    assert symbols(cli("check", "--target", "acme==latest")) == ["acme.load(fname)", "acme.legacy"]
    assert symbols(cli("check", "a.py", "--target=acme==3", ".", "--select", "acme.legacy,acme.tau")) == ["acme.legacy"]
    assert symbols(cli("check", "--ignore", "Acme")) == []


def test_a_notebook_gives_cells_and_a_broken_cell_hides_no_other(acme_tree, cli, notebook):
    acme_tree({"n.ipynb": notebook("import acme", "print 1", "%%time\n!ls\nacme.fetch()")})
    done = cli("check", "--output-format", "json")
    (finding,) = json.loads(done.out)
    assert [finding[key] for key in ("cell", "line", "column", "fix")] == [3, 3, 6, "unsafe"]
    assert done.status == 2
    assert "n.ipynb:cell 2:1: syntax error" in done.err


def test_standard_input_is_checked_under_its_name(acme_tree, cli):
    acme_tree({"old/requirements.txt": "acme==1.0\n", "a.py": "on disk"})
    assert cli("check", "--stdin-filename", "a.py", stdin=CODE.encode()).out.startswith("a.py:3:15:")
    assert cli("check", "-", "--stdin-filename", "old/a.py", stdin=CODE.encode()).status == 0


def test_bad_files_are_named_and_the_others_are_checked(acme_tree, cli):
    acme_tree(
        {"a.py": CODE, "b.py": "import acme\nacme.fetch(\n", "c.py": b"'\xff'", "in/pyproject.toml": "[", "in/d.py": ""}
    )
    for _ in range(2):
        done = cli("check", ".", "gone.py", "--output-format", "json")
        assert (done.status, len(symbols(done))) == (2, 3)
        assert all(name in done.err for name in ("b.py:2: ", "c.py:1: ", "gone.py: ", "pyproject.toml: not valid TOML"))


@pytest.mark.parametrize(
    ("arguments", "files", "cause"),
    [
        (["--fast"], {}, "--fast"),
        (["--target", "acme>=2"], {}, "NAME==VERSION"),
        (["--target", "acme==two"], {}, "NAME==VERSION"),
        (["--select", "amce"], {}, '"amce"'),
        (["--rules", "gone.toml"], {}, "gone.toml"),
        (["--python", "gone"], {}, "gone does not exist"),
        (["--python", "a.py"], {}, "not a working Python"),
        (["--jobs", "0"], {}, "jobs"),
        (["-", "a.py"], {}, "standard input"),
        ([], {"pyproject.toml": "[tool.codemend]\ntargets = []\n"}, 'unknown key "targets"'),
        ([], {"pyproject.toml": "[tool.codemend]\nunsafe = 'yes'\n"}, "true or false"),
        ([], {"pyproject.toml": "[tool.codemend]\nselect = [1]\n"}, "list of strings"),
        ([], {"pyproject.toml": "[tool.codemend]\noutput-format = 'xml'\n"}, "xml"),
        ([], {"uv.lock": "[[package]\n"}, "uv.lock: not valid TOML"),
        ([], {".codemend/rules/b.json": "{"}, "b.json: not a valid pack"),
    ],
)
def test_bad_input_gets_one_line(acme_tree, cli, arguments, files, cause):
    acme_tree({"a.py": CODE} | files)
    done = cli("check", *arguments)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err


def test_control_characters_do_not_reach_the_terminal(acme_tree, cli):
    acme_tree({"a\x1b[2J.py": "import acme\nacme.fetch('\x1b[31m\x9b\u202e')\n", "b\x07.py": b"\xff"})
    done = cli("check")
    assert not set("\x1b\x9b\u202e\x07") & set(done.out + done.err)
    assert r"acme.fetch('\x1b[31m\x9b\u202e')" in done.out


def test_a_very_long_line_is_cut(acme_tree, cli):
    acme_tree({"a.py": f"import acme\nx = ['{'a' * 5000}', acme.fetch, '{'b' * 5000}']\n"})
    assert max(map(len, cli("check").out.splitlines())) < 250


def test_workers_find_the_same(acme_tree, cli):
    acme_tree({f"m{number}.py": CODE * number for number in range(8)} | {"bad.py": "import acme\nacme.tau("})
    alone, together = (cli("check", "--no-cache", "--jobs", jobs) for jobs in "12")
    assert alone.out and (alone.out, alone.err) == (together.out, together.err)


def test_a_cached_run_loads_neither_the_engine_nor_the_packs(acme_tree, cli):
    acme_tree({"a.py": CODE})
    first = cli("check")
    command = [sys.executable, "-X", "importtime", "-m", "codemend", "check"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout == first.out
    assert "codemend.check.checker" not in done.stderr and "codemend.catalog.shelf" not in done.stderr
