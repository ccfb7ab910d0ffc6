import os
import sys

import pytest

from codemend.errors import CodemendError
from codemend.project.project import Project

INSTALLED = {
    ".venv/pyvenv.cfg": "version_info = 3.9.18.final.0\n",
    ".venv/lib/python3.9/site-packages/Acme-2.5.1.dist-info/METADATA": "",
}
BOUNDED = {"pyproject.toml": '[project]\nrequires-python = ">=3.8"\ndependencies = ["acme[all] >=1.2, <4, !=1.1"]\n'}


def span(folder, library="acme", **options):
    choice = Project.holding(folder, options).versions[library]
    return choice.target, choice.floor


@pytest.mark.parametrize(
    ("files", "target", "floor"),
    [
        ({}, "3.0", "3.0"),
        (INSTALLED, "2.5.1", "2.5.1"),
        (BOUNDED, "3.0", "1.2"),
        (INSTALLED | BOUNDED, "2.5.1", "1.2"),
        (INSTALLED | {"requirements.txt": "acme==1.4\n"}, "2.5.1", "1.4"),
        (INSTALLED | {"requirements.txt": "acme>=2.9\n"}, "2.5.1", "2.5.1"),
        (BOUNDED | {"requirements-dev.txt": "acme==2.1\n"}, "2.1", "1.2"),
        (BOUNDED | {"uv.lock": 'version = 1\n[[package]]\nname = "acme"\nversion = "2.2"\n'}, "2.2", "1.2"),
        ({"poetry.lock": "[[package]]\r\nversion = '2.3'\r\nname = 'ACME'\r\n"}, "2.3", "2.3"),
        ({"pylock.dev.toml": "".join(f'[[packages]]\nname = "acme"\nversion = "{v}"\n' for v in "21")}, "2", "1"),
        ({"Pipfile.lock": '{"default": {"acme": {"version": "==1.7"}}}'}, "1.7", "1.7"),
        ({"requirements.txt": "acme<2\n"}, "3.0", "1.5"),
        ({"requirements.txt": "acme==1.6.*  # not 2.0\n"}, "1.6", "1.6"),
        ({"requirements.txt": "acme==1.6 \\\r\n  --hash=sha256:12ab\r\n"}, "1.6", "1.6"),
        ({"requirements.txt": "acme==1.6; python_version<'3.9'\nacme==2.1; python_version>='3.9'\n"}, "2.1", "1.6"),
        ({"requirements.txt": "acme==1.6\r\n".encode("utf-16")}, "1.6", "1.6"),
        ({"requirements.txt": b"\xef\xbb\xbfacme == 1.6 # Zo\xeb\n"}, "1.6", "1.6"),
        ({"requirements.txt": "-r a/b.txt\n", "a/b.txt": "-r ../requirements.txt\nacme~=1.6\n"}, "3.0", "1.6"),
        ({"requirements.txt": "acme @ https://example.org/acme-1.0.zip\n-e .\n"}, "3.0", "3.0"),
        ({"pyproject.toml": '[tool.poetry.dependencies]\nacme = { version = "^1.3 || ^2" }\n'}, "3.0", "1.3"),
        ({"pyproject.toml": '[tool.poetry.group.dev.dependencies]\nacme = "1.3.2"\n'}, "1.3.2", "1.3.2"),
        ({"pyproject.toml": '[dependency-groups]\na = [{include-group = "b"}, "acme (>1.1)"]\n'}, "3.0", "1.1"),
        ({"setup.cfg": "[options]\ninstall_requires =\n  six\n  acme>=1.1  # why\n"}, "3.0", "1.1"),
        ({"setup.py": "NEEDS = ['acme>=1.1']\nsetup(install_requires=NEEDS)\n"}, "3.0", "1.1"),
        ({"environment.yml": "name: a\ndependencies:\n  - conda-forge::acme=1.8.2=py39_0\n"}, "1.8.2", "1.8.2"),
    ],
)
def test_target_and_floor(acme_tree, files, target, floor):
    assert span(acme_tree(files)) == (target, floor)


def test_a_target_sets_both_and_the_command_line_goes_first(acme_tree):
    folder = acme_tree(INSTALLED | {"pyproject.toml": '[tool.codemend]\ntarget = ["acme==1.0", "python==3.12"]\n'})
    assert span(folder) == ("1.0", "1.0")
    assert span(folder, target=["Acme==latest"]) == ("3.0", "3.0")


def test_python_has_the_environments_version_and_the_declared_floor(acme_tree):
    rules = {".codemend/rules/python.toml": '[[rule]]\nold = "os.old"\n'}
    assert span(acme_tree(INSTALLED | BOUNDED | rules), "python") == ("3.9.18", "3.8")


def test_spellings_of_a_name_agree(tree):
    rules = 'library = "acme-tools"\n[[rule]]\nold = "acmet.old"\n'
    folder = tree({".codemend/rules/a.toml": rules, "requirements.txt": "Acme_Tools==1.2\nOther.Lib==3\nsix\n"})
    assert span(folder, "acme-tools") == ("1.2", "1.2")
    assert span(folder, "acme-tools", target=["acmet==2"]) == ("2", "2")
    assert Project.holding(folder).without_pack == ["other-lib", "six"]
    assert Project.holding(folder).dependencies()["other-lib"] == "3"


def test_an_inner_project_has_its_own_versions_and_the_outer_ones_rules(acme_tree):
    folder = acme_tree(BOUNDED | {"old/requirements.txt": "acme==1.0\n", "docs/requirements.txt": "sphinx\n"})
    assert span(folder / "old") == ("1.0", "1.0")
    assert span(folder / "docs") == ("3.0", "1.2")


def test_the_active_environment_goes_before_the_projects(acme_tree, monkeypatch):
    conda = {"c/conda-meta/python-3.10.4-h1.json": "", "c/lib/python3.10/site-packages/acme-1.9-py3.10.egg-info": ""}
    folder = acme_tree(INSTALLED | conda)
    monkeypatch.setenv("CONDA_PREFIX", str(folder / "c"))
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "work")
    assert span(folder) == ("1.9", "1.9")
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    assert span(folder) == ("2.5.1", "2.5.1")


def test_an_interpreter_runs_only_if_the_user_named_it(acme_tree):
    script = f'#!/bin/sh\ntouch ran\nexec "{sys.executable}" "$@"\n'
    folder = acme_tree(INSTALLED | {".venv/bin/python": script, "tools/python": script})
    for name in (".venv/bin/python", "tools/python"):
        os.chmod(name, 0o755)
    assert span(folder) == span(folder, python=".venv/bin/python") == ("2.5.1", "2.5.1")
    acme_tree({"pyproject.toml": '[tool.codemend]\npython = "tools/python"\n'})
    with pytest.raises(CodemendError, match="no installed packages"):
        span(folder)
    assert not (folder / "ran").exists()
    assert Project.holding(folder, {"python": "tools/python"}).environment.version("pytest") == pytest.__version__
