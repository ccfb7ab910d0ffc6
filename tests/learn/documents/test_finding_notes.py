import pytest

from codemend.errors import CodemendError
from codemend.learn.documents import is_release_notes, read_document, read_notes


@pytest.mark.parametrize(
    "path",
    [
        "CHANGELOG.md",
        "NEWS",
        "HISTORY.rst",
        "RELEASE_NOTES.txt",
        "doc/whats-new.rst",
        "doc/source/whatsnew/v1.5.0.rst",
        "docs/releases/4.2.txt",
        "docs/deprecations.rst",
        "docs/upgrading.md",
    ],
)
def test_release_notes_are_found(path):
    assert is_release_notes(path)


@pytest.mark.parametrize(
    "path",
    [
        "README.md",
        "acme/deprecation.py",
        "doc/HOWTO_RELEASE.rst",
        "docs/releases/template.rst",
        "docs/ref/migration-operations.txt",
        "docs/io/formats/history.rst",
        "acme/_vendor/six/CHANGES",
        "tests/data/CHANGELOG.md",
        "changelog/.gitignore",
    ],
)
def test_other_files_are_not(path):
    assert not is_release_notes(path)


def test_a_built_page_is_read_only_without_its_source():
    page = {"doc/changelog.html": b"<p>Removed a.</p>"}
    assert [note.origin for note in read_notes(page)] == ["doc/changelog.html"]
    assert [note.origin for note in read_notes(page | {"src/changelog.rst": b"Removed a."})] == ["src/changelog.rst"]


@pytest.mark.parametrize(
    ("origin", "title", "version"),
    [
        ("CHANGES.md", "acme 1.2.0 (2020-01-01)", "1.2.0"),
        ("CHANGES.md", "v.2025.01.0 (Jan 3, 2025)", "2025.1.0"),
        ("CHANGES.md", "01.02.2020: Release 1.2rc1", "1.2rc1"),
        ("CHANGES.md", "Version 1.2: the long awaited one", "1.2"),
        ("CHANGES.md", "Dropped support for Python 3.5", "None"),
        ("releases/4.2.md", "Python 3.5", "4.2"),
        ("releases/4.2.md", "Features removed in 5.0", "4.2"),
        ("releases/4.2.md", "Changes in 4.2.1", "4.2.1"),
        ("acme-4.2/CHANGES.md", "Other", "None"),
        ("doc/acme_2_0_migration_guide.md", "Other", "2.0"),
        ("doc/changelog_14.md", "Other", "1.4"),
    ],
)
def test_version_comes_from_the_heading_or_else_the_path(origin, title, version):
    (note,) = read_document(origin, f"# {title}\n- Removed `a`.")
    assert str(note.version) == version


def test_markup_that_cannot_be_parsed_is_a_clear_error():
    with pytest.raises(CodemendError, match="too broken"):
        read_document("changes.html", "<p>deprecated <![x[ </p>")
