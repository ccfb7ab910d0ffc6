import pytest

from codemend.learn.documents import Markup, read_document

URL = "https://docs.example/news/2.1.html"

SPHINX = """
<html><head><title>Removed</title></head><body>
<nav><ul><li>Deprecated things</li></ul></nav>
<div role="main"><section id="v2-1"><h1>What’s new in 2.1<a class="headerlink" href="#v2-1">¶</a></h1>
<section id="deprecations"><h2>Deprecations</h2>
<ul><li><p>Deprecated
<a href="../api.html#acme.Table.each" title="acme.Table.each"><code><span>each()</span></code></a>;
use <a href="../rows.html"><code>rows()</code></a>, which is “lazy” (<a href="https://example.org/issues/12">GH12</a>)</p>
<div class="highlight"><pre>table.rows()</pre></div><!-- removed --></li></ul>
</section></section></div></body></html>
"""

MKDOCS = """
<main><nav>Removed</nav><article><h1 id="changelog">Changelog</h1>
<h2 id="120">1.2.0 - 2024-05-01</h2><h3 id="removed">Removed</h3>
<ul><li><a href="../api/#acme.load"><code>load</code></a></li></ul>
<h2 id="110">1.1.0</h2><p>Deprecated <code>load</code>.</p></article></main>
"""


def markdown(text):
    return [(str(note.version), note.text) for note in read_document("CHANGELOG.md", text)]


def test_sphinx_page_gives_text_full_names_and_an_address():
    inventory = {"https://docs.example/rows.html": "acme.Table.rows"}
    (note,) = read_document(URL, SPHINX, url=URL, inventory=inventory)
    assert note.text == 'Deprecated `each()`; use `rows()`, which is "lazy"'
    assert note.targets == (("each()", "acme.Table.each"), ("rows()", "acme.Table.rows"))
    assert (str(note.version), note.url) == ("2.1", f"{URL}#deprecations")


def test_mkdocs_page():
    notes = read_document("changelog/", MKDOCS, markup=Markup.HTML, url="https://docs.example/changelog/")
    assert [(str(note.version), note.text, note.targets, note.url.partition("#")[2]) for note in notes] == [
        ("1.2.0", "`load`", (("load", "acme.load"),), "removed"),
        ("1.1.0", "Deprecated `load`.", (), "110"),
    ]


def test_keep_a_changelog():
    text = """\
# Changelog
## [Unreleased]
### Removed
- `a`
## [1.2.0] - 2024-05-01
### Added
- `b`
### Deprecated
- `c` ([#12](https://example.org/pull/12))

  ```python
  # 0.1 removed
  ```

[1.2.0]: https://example.org/compare/v1.1.0...v1.2.0
"""
    assert markdown(text) == [("None", "`a`"), ("1.2.0", "`c`")]


def test_generated_release_notes_stay_in_their_release():
    text = "### v1.0.1\n## What's Changed\n* Deprecate `a` by @ann in https://example.org/pull/7\n# v1.0.0\n* Drop `b`"
    assert markdown(text) == [("1.0.1", "Deprecate `a`"), ("1.0.0", "Drop `b`")]


def test_myst_roles_and_cross_references():
    text = "(label)=\n## 1.2\n- Removed {meth}`~acme.T.__len__`; use [`size`][acme.T.size]. {pr}`12`"
    (note,) = read_document("CHANGES.md", text, url="https://example.org/CHANGES.md")
    assert note.text == "Removed `__len__()`; use `size`."
    assert note.targets == (("__len__()", "acme.T.__len__"), ("size", "acme.T.size"))
    assert note.url == "https://example.org/CHANGES.md#12"


@pytest.mark.parametrize(
    "admonition",
    [
        '!!! warning "Take care"\n\n    Removed `a`.\n',
        "> [!WARNING]\n> Removed `a`.\n",
        ":::{warning}\nRemoved `a`.\n:::\n",
        "```{warning}\nRemoved `a`.\n```\n",
    ],
)
def test_admonitions_are_prose(admonition):
    assert markdown(f"## 1.2\n\n{admonition}") == [("1.2", "Removed `a`.")]
