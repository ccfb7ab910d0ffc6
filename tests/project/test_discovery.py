import os

import codemend
from codemend.project.results import short_name


def checked(*paths, **options):
    return [short_name(file.path) for file in codemend.check_paths(*paths, **options).files]


def test_environments_and_copies_are_skipped(tree):
    kept = ["a.py", "build/make.py", "pkg/dist/__init__.py", "pkg/n.ipynb", "pkg/s.pyi", "task/handler.py"]
    skipped = ["e/pyvenv.cfg", "e/a.py", "c/conda-meta/x", "c/a.py", "x/site-packages/a.py", "dist/a.py", "a.txt"]
    skipped += ["pkg/.ipynb_checkpoints/n.ipynb", "pkg/build/lib/a.py", "task/six.py", "task/acme/a.py", "._a.py"]
    tree(dict.fromkeys(kept + skipped, "") | {"task/acme-1.dist-info/RECORD": "acme/a.py,,\nsix.py,,\n"})
    assert checked() == kept


def test_gitignore_holds_unless_the_path_is_named(tree):
    files = ["a.py", "gen/a.py", "src/a_pb2.py", "src/keep_pb2.py", "src/own.py", "src/top.py", "top.py", "secret.py"]
    ignores = {
        ".gitignore": "\ufeffgen/\r\n*_pb2.py\r\n/top.py\r\n!\r\n[\r\n",
        "src/.gitignore": "!keep_pb2.py\nown.py\n",
    }
    tree(dict.fromkeys(files, "") | ignores | {".git/info/exclude": "secret.py\n"})
    assert checked() == ["a.py", "src/keep_pb2.py", "src/top.py"]
    assert checked("src") == ["src/keep_pb2.py", "src/top.py"]
    assert checked("gen", "top.py") == ["gen/a.py", "top.py"]


def test_exclude_holds_even_for_named_files_and_in_inner_projects(tree):
    config = '[tool.codemend]\nexclude = ["./old", "*_gen.py"]\n'
    inner = {"in/pyproject.toml": '[tool.codemend]\nexclude = ["b.py"]\n', "in/b.py": "", "in/c.py": ""}
    tree({"pyproject.toml": config, "old/a.py": "", "a_gen.py": "", "b.py": ""} | inner)
    assert checked() == ["b.py", "in/c.py"]
    assert checked("old/a.py", "b.py") == ["b.py"]
    for spelling in ["in", "in/", "/in", "./in/*.py", "../my project/in", os.path.abspath("in")]:
        assert checked(exclude=[spelling]) == ["b.py"]


def test_each_real_file_is_checked_once_and_loops_end(tree):
    tree({"src/real.py": "", "../elsewhere.py": ""})
    os.symlink("src/real.py", "link.py")
    os.link("src/real.py", "src/twin.py")
    os.symlink("..", "src/up")
    os.symlink("loop.py", "loop.py")
    os.symlink("../elsewhere.py", "out.py")
    os.mkfifo("pipe.py")
    report = codemend.check_paths(".", "src", "link.py")
    assert [short_name(file.path) for file in report.files] == ["src/real.py"]
    assert sorted(error.partition(":")[0] for error in report.errors) == ["loop.py", "pipe.py"]
    assert "out.py" in report.notes[0]
