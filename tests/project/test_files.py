import pytest

from codemend.project.files import ProjectFiles
from codemend.project.mentions import SCANS
from codemend.project.project import Project

LAYOUT = [
    *("pyproject.toml", "flat.py", "src/pkg/__init__.py", "src/pkg/json.py", "src/pkg/sub/__init__.py"),
    *("src/pkg/sub/deep.py", "scripts/run.py", "scripts/near.py", "space/part.py", "tests/kit.py", "tests/u/t.py"),
]


@pytest.mark.parametrize(
    ("module", "importer", "expected"),
    [
        ("pkg.sub.deep", "tests/u/t.py", "src/pkg/sub/deep.py"),
        ("pkg", "src/pkg/sub/deep.py", "src/pkg/__init__.py"),
        ("flat", "scripts/run.py", "flat.py"),
        ("near", "scripts/run.py", "scripts/near.py"),
        ("kit", "tests/u/t.py", "tests/kit.py"),
        ("space.part", "flat.py", "space/part.py"),
        (".", "src/pkg/sub/deep.py", "src/pkg/sub/__init__.py"),
        ("..json", "src/pkg/sub/deep.py", "src/pkg/json.py"),
        ("..", "src/pkg/sub/__init__.py", "src/pkg/__init__.py"),
        ("json", "src/pkg/__init__.py", None),
        ("near", "flat.py", None),
        ("space", "flat.py", None),
        ("Flat", "flat.py", None),
    ],
)
def test_modules_are_found_as_python_would(tree, module, importer, expected):
    folder = tree(dict.fromkeys(LAYOUT, ""))
    assert ProjectFiles(Project.holding(folder)).locate(module, folder / importer) == (expected and folder / expected)


@pytest.mark.parametrize("earlier", [0, SCANS + 1])
def test_mentions_cover_the_whole_project_and_follow_unsaved_text(tree, notebook, earlier):
    others = {
        "sub/b.py": "grow(1)",
        "c.py": "growth, regrow, growé",
        "n.ipynb": notebook("a\ngrow()"),
        "dist/d.py": "grow",
    }
    folder = tree({"pyproject.toml": "", "a.py": "def grow(): ..."} | others)
    files = ProjectFiles(Project.holding(folder))
    files.include([folder / "a.py"])
    assert not any(files.mentioning(f"word{number}") for number in range(earlier))
    assert [path.name for path in files.mentioning("grow")] == ["a.py", "n.ipynb", "b.py"]
    files.hold(folder / "c.py", b"grow")
    files.hold(folder / "sub/b.py", b"")
    assert [path.name for path in files.mentioning("grow")] == ["a.py", "c.py", "n.ipynb"]


def test_without_a_project_only_neighbours_are_searched(tree):
    folder = tree(dict.fromkeys(["a.py", "b.py", "far/c.py"], "grow"))
    files = ProjectFiles(Project.holding(folder))
    files.include([folder / "a.py"])
    assert [path.name for path in files.mentioning("grow")] == ["a.py", "b.py"]
