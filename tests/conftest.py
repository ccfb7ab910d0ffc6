import json
import textwrap

import pytest

ACME_RULES = """
[[rule]]
old = "acme.load(fname=x, **rest)"
new = "acme.load(path=x, **rest)"
since = "2.0"
removed = "3.0"
proof = "run"
url = "https://acme.example/notes#load"

[[rule]]
old = "acme.fetch"
new = "acme.get"
since = "1.5"
available = "1.5"
proof = "shim"

[[rule]]
old = "acme.tau"
new = "math.tau"
since = "2.0"

[[rule]]
old = "acme.legacy"
since = "3.0"
"""


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Write files into an empty working folder, away from the user's cache and environment."""
    folder = tmp_path.resolve() / "my project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("CODEMEND_CACHE_DIR", str(tmp_path / "cache"))
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "FORCE_COLOR", "NO_COLOR", "CODEMEND_DEBUG"):
        monkeypatch.delenv(name, raising=False)

    def write(files):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return folder

    return write


@pytest.fixture
def acme_tree(tree):
    """The same, in a project with a few rules for `acme`."""
    tree({".codemend/rules/acme.toml": ACME_RULES})
    return tree


@pytest.fixture
def notebook():
    """Build a notebook's bytes as Jupyter saves them. A cell is its code, or its whole table."""

    def build(*cells, language="python"):
        tables = [
            {"cell_type": "code", "metadata": {}, "outputs": [], "source": cell.splitlines(keepends=True)}
            if isinstance(cell, str)
            else cell
            for cell in cells
        ]
        document = {"cells": tables, "metadata": {"kernelspec": {"language": language}}, "nbformat": 4}
        return json.dumps(document, indent=1, ensure_ascii=False).encode() + b"\n"

    return build
