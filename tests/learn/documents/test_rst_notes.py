import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codemend.errors import CodemendError
from codemend.learn.documents import Markup, is_deprecation_note, plain_text, read_document, read_notes

CHANGES = """\
Changes
=======

.. currentmodule:: acme

Version 2.1 (2024-03-01)
------------------------

Deprecations
^^^^^^^^^^^^

- Deprecated :meth:`Table.each` in favor of :meth:`~acme.Table.rows`
  (:issue:`12`, :pr:`14`)
- ``acme.legacy``

Fixes
^^^^^

- Fixed a crash on empty tables.
- Renamed the *fname* argument of :func:`load` to ``path``.
"""


def read(text, origin="CHANGES.rst"):
    return read_document(origin, textwrap.dedent(text))


def dated(notes):
    return [(str(note.version), note.text) for note in notes]


def test_items_read_as_sphinx_displays_them():
    assert dated(read(CHANGES)) == [
        ("2.1", "Deprecated `Table.each()` in favor of `rows()`"),
        ("2.1", "`acme.legacy`"),
        ("2.1", "Renamed the fname argument of `load()` to `path`."),
    ]


def test_roles_give_full_names_and_titles_give_context():
    note = read(CHANGES)[0]
    assert note.targets == (("Table.each()", "acme.Table.each"), ("rows()", "acme.Table.rows"))
    assert note.headings == ("Changes", "Version 2.1 (2024-03-01)", "Deprecations")


def test_a_rename_is_kept_but_is_no_deprecation_note():
    assert [is_deprecation_note(note) for note in read(CHANGES)] == [True, True, False]


@pytest.mark.parametrize("content", [CHANGES.replace("\n", "\r\n").encode(), CHANGES.encode("utf-8-sig")])
def test_line_endings_and_a_bom_change_nothing(content):
    assert read_notes({"CHANGES.rst": content}) == read(CHANGES)


def test_a_sub_section_is_one_note_under_its_title():
    notes = read(
        """
        Deprecations
        ------------

        ``Table.width``
        ~~~~~~~~~~~~~~~
        ... is deprecated. Use `.Table.size` instead::

            table.size[0]
        """,
        "doc/api_changes/api_changes_3.4.0/deprecations.rst",
    )
    assert dated(notes) == [("3.4.0", "`Table.width`\n... is deprecated. Use `Table.size` instead:")]


def test_a_lead_in_is_a_heading_for_its_list_alone():
    notes = read("These are removed:\n\n- ``a``\n\nThese are new:\n\n- ``b``\n")
    assert [(note.headings, note.text) for note in notes[1:]] == [(("These are removed:",), "`a`")]


def test_table_rows_are_notes():
    notes = read(
        """
        Deprecated constants
        --------------------

        =========  ==============
        Old        New
        =========  ==============
        ``RED``    ``Colour.RED``
        =========  ==============
        """
    )
    assert [note.text for note in notes] == ["`RED` | `Colour.RED`"]


def test_changelog_directives_date_their_changes():
    notes = read(
        """
        .. changelog::
            :version: 1.4.0b1
            :released: May 1, 2020

            .. change::
                :tags: orm

                Deprecated :meth:`.Query.get`.  Pull request courtesy Ann Other.

            .. change::
                :tags: bug

                Fixed a crash.
        """
    )
    assert dated(notes) == [("1.4.0b1", "Deprecated `Query.get()`.")]


def test_a_version_directive_dates_an_undated_section():
    notes = read("Table.each\n~~~~~~~~~~\n\n.. deprecated:: 9.1\n\nThis is deprecated.\n", "docs/deprecations.rst")
    assert dated(notes) == [("9.1", "Table.each\nThis is deprecated.")]


def test_a_timeline_of_future_removals_dates_nothing():
    notes = read("Deprecation timeline\n====================\n\n7.0\n---\n\n* ``a`` will be removed.\n")
    assert dated(notes) == [("None", "`a` will be removed.")]


def test_lists_of_pull_requests_are_skipped():
    assert read("Merged PRs\n----------\n\n- Deprecate old (#12)\n") == []


@pytest.mark.parametrize(
    "text",
    [
        "1.2.0 (2020-01-01)\n* Removed a.\n\n1.1.0\n* Removed b.\n",
        "**1.2.0**\n\n- Removed a.\n\n**1.1.0** (May 2019)\n\n- Removed b.\n",
        "* 1.2.0 (Nov 15, 2021)\n    * Removed a.\n* 1.1.0\n    * Removed b.\n",
        "* :release:`1.2.0 <2020-01-01>`\n* Removed a.\n* :release:`1.1.0 <2019-01-01>`\n* Removed b.\n",
        "## 1.2.0\n- Removed a.\n## 1.1.0\n- Removed b.\n",
    ],
)
def test_releases_need_no_underlined_title(text):
    assert dated(read(text, "CHANGES")) == [("1.2.0", "Removed a."), ("1.1.0", "Removed b.")]


def test_no_directive_reads_a_file(tmp_path):
    other = tmp_path / "other.rst"
    other.write_text("- Removed the contents of another file.\n")
    text = f".. include:: {other}\n\n.. csv-table::\n   :file: {other}\n\n.. raw:: html\n\n   Removed x\n\nRemoved a.\n"
    assert [note.text for note in read(text)] == ["Removed a."]


def test_one_huge_line_does_not_lose_its_section():
    assert read(f"- {'word ' * 3000}\n- Removed a.\n")[0].text == "Removed a."


def test_endless_nesting_is_an_error_that_names_the_document():
    with pytest.raises(CodemendError, match=r"CHANGES\.rst: .* nested too deeply"):
        read("- " * 2000 + "Removed a.")


@pytest.mark.parametrize(
    ("fragment", "text"),
    [
        (".. deprecated:: 1.2\n   Use :func:`~acme.load`.", "Deprecated since version 1.2: Use `load()`."),
        (".. deprecated:: 1.2 Use ``a``\n   instead.", "Deprecated since version 1.2: Use `a` instead."),
        ("Use ``a``\n        instead of *b*.", "Use `a` instead of b."),
        ("old() is deprecated; pass **options", "old() is deprecated; pass **options"),
        ("Removed ``a  #1``. (Contributed by Ann Other in :issue:`4`.)", "Removed `a #1`."),
        ("Removed ``a``. :pr:`4` by :user:`Ann <ann>` and :user:`bo`.", "Removed `a`."),
        ("[`#4 <https://example.org/pull/4>`_] Deprecate ``a``.", "Deprecate `a`."),
        ("|API| See :ref:`the guide <guide>`.", "See the guide."),
        ("", ""),
    ],
)
def test_plain_text(fragment, text):
    assert plain_text(fragment) == text


PIECES = ["\n", "\n\n", "   ", "- ", "---\n", "`", "``", ":meth:", ".. deprecated:: ", ".. change::", "1.2", "v1.2rc"]
PIECES += ["Removed ", "# ", "|", "<li>", "<a href='//['>", "<h2>", "*", "é", "\x00", "\t", "{func}", "[", "]", "::"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.sampled_from(Markup))
def test_any_text_gives_trimmed_notes(text, markup):
    for note in read_document("notes", text, markup=markup):
        assert note.text == note.text.strip() != ""
