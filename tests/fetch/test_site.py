import pytest

from codemend.learn.fetch.addresses import Unreachable
from codemend.learn.fetch.inventory import read_inventory, stubs
from codemend.learn.fetch.links import Kind, Link, leads
from codemend.learn.fetch.site import MAX_PAGES, crawl
from codemend.learn.fetch.web import Trust


def notes_page(version, name="old", extra=""):
    item = f'<li>Deprecated <a href="../api.html#id1"><code>{name}()</code></a>.</li>'
    return f"<main><h1>Version {version}</h1><h2>Deprecations</h2><ul>{item}</ul></main>{extra}"


def link(url, text="next"):
    return f'<a href="{url}">{text}</a>'


@pytest.fixture
def visit(web):
    return lambda url: crawl(web, web.allow(url), Trust.USER)


def versions(site):
    return [str(note.version) for note in site.notes]


def test_sphinx_notes_are_found_and_named_by_the_inventory(serve, visit, make):
    inventory = make.inventory(
        "acme.Table.old py:method 1 api.html#id1 -",
        "whatsnew/v2.0 std:doc -1 whatsnew/v2.0.html Two",
        "generated/acme.deprecate std:doc -1 generated/acme.deprecate.html acme.deprecate",
    )
    pages = {"guide/start.html": "", "objects.inv": inventory, "whatsnew/v2.0.html": notes_page("2.0")}
    server = serve({f"/en/stable/{path}": page for path, page in pages.items()})
    site = visit(f"{server.url}/en/stable/guide/start.html")
    (note,) = site.notes
    assert (note.text, str(note.version)) == ("Deprecated `old()`.", "2.0")
    assert note.targets == (("old()", "acme.Table.old"),)
    assert note.url.startswith(f"{server.url}/en/stable/whatsnew/v2.0.html")
    assert site.problems == ()


def test_mkdocs_notes_are_found_through_a_forwarding_page_and_the_menu(serve, visit):
    pages = {
        "/": '<meta http-equiv="refresh" content="1; url=latest/">',
        "/latest/": link("usage/") + link("about/release-notes/") + link("about/log/", "Changelog"),
        "/latest/about/release-notes/": notes_page("2.0", extra=link("1.0/")),
        "/latest/about/release-notes/1.0/": notes_page("1.0"),
        "/latest/about/log/": notes_page("3.0"),
    }
    server = serve(pages)
    assert sorted(versions(visit(server.url))) == ["1.0", "2.0", "3.0"]
    assert "/latest/usage/" not in server.paths


def test_a_home_page_leads_to_its_documentation(serve, visit):
    pages = {"/": link("/docs/", "Documentation"), "/docs/": link("news.html"), "/docs/news.html": notes_page("2.0")}
    assert versions(visit(serve(pages).url)) == ["2.0"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("/CHANGES.md", "\ufeff## 2.0\r\n\r\n- Deprecated `café()`.\r\n"),
        ("/CHANGES.rst", "2.0\n===\n\n- Deprecated ``café()``.\n"),
        ("/NEWS.md", "## 2.0\n\n- Deprecated `café()`.\n".encode("utf-16")),
        ("/wiki/page.html", notes_page("2.0", "café")),
        ("/wiki/latin.html", notes_page("2.0", "café", '<meta charset="latin-1">').encode("latin-1")),
    ],
)
def test_the_named_page_is_read_whatever_its_markup(serve, visit, path, text):
    (note,) = visit(serve({path: text}).url + path).notes
    assert (note.text, str(note.version)) == ("Deprecated `café()`.", "2.0")


def test_robots_txt_is_obeyed_also_after_a_redirect(serve, visit):
    pages = {
        "/robots.txt": "User-agent: *\nDisallow: /*/1.*\n",
        "/": link("changes/1.0.html") + link("changes/2.0.html") + link("changes/3.0.html"),
        "/changes/1.0.html": notes_page("1.0"),
        "/changes/2.0.html": notes_page("2.0"),
    }
    server = serve(pages)
    server.redirect("/changes/3.0.html", "/changes/1.0.html")
    site = visit(server.url)
    assert versions(site) == ["2.0"]
    assert "/changes/1.0.html" not in server.paths
    assert "robots.txt" in site.problems[0]


def test_a_site_that_forbids_crawling_is_not_read(serve, visit):
    server = serve({"/robots.txt": "User-agent: codemend\nDisallow: /\n", "/changes.html": notes_page("2.0")})
    with pytest.raises(Unreachable, match=r"robots\.txt"):
        visit(f"{server.url}/changes.html")
    assert server.paths == ["/robots.txt"]


def test_the_crawl_stays_on_the_documentations_site(serve, visit):
    other, server = serve({"/changes.html": notes_page("9.0")}), serve()
    away = [f"{other.url}/changes.html", "/other/changes.html", f"{server.url}/acme/%2e%2e/changes.html", "http://["]
    server.pages["/acme/changes.html"] = notes_page("2.0", extra="".join(map(link, [*away, "news.html"])))
    server.redirect("/acme/news.html", "/other/changes.html")
    assert versions(visit(f"{server.url}/acme/changes.html")) == ["2.0"]
    assert other.paths == []
    assert [path for path in server.paths if "changes" in path] == ["/acme/changes.html"]


@pytest.mark.parametrize(
    "broken", ["<div>" * 2000 + "deprecated", '<?xml version="1.0"?><a>deprecated <![x[ '], ids=["deep", "rejected"]
)
def test_a_broken_page_does_not_end_the_crawl(serve, visit, broken):
    pages = {"/": link("news.html") + link("changes.html"), "/news.html": broken, "/changes.html": notes_page("2.0")}
    assert "2.0" in versions(visit(serve(pages).url))


def test_the_page_limit_keeps_the_newest_notes(serve, visit):
    pages = {f"/changes/1.{n}.html": notes_page(f"1.{n}") for n in range(MAX_PAGES + 5)}
    site = visit(serve(pages | {"/": "".join(map(link, pages))}).url)
    assert sorted(note.version.minor for note in site.notes) == list(range(5, MAX_PAGES + 5))
    assert "5 pages left unread" in site.problems[0]


def test_an_inventory_declares_the_documented_names(make):
    lines = ["acme py:module 0 a.html#module-$ -", "acme.io.load py:function 1 a.html#$ -", "acme.if py:data 1 a -"]
    lines += ["acme.Table.rows py:method 1 a.html#$ -", "acme.Table.name py:property 1 a.html#$ -"]
    inventory = read_inventory(make.inventory(*lines), "https://example.org/")
    assert inventory.objects[1].url == "https://example.org/a.html#acme.io.load"
    assert stubs(inventory) == {
        "acme/__init__.pyi": b"class Table:\n name = ...\n def rows(*args, **kwargs): ...",
        "acme/io/__init__.pyi": b"def load(*args, **kwargs): ...",
    }


def test_what_is_not_an_inventory_is_ignored(make):
    assert read_inventory(b"<html>Not found</html>", "/") is None
    assert read_inventory(make.inventory("x").replace(b"zlib.\n", b"zlib.\njunk"), "/") is None


def test_a_projects_links_are_tried_likeliest_first():
    links = [
        ("Homepage", "https://example.org"),
        ("Funding", "https://example.org/donate"),
        ("Source Code", "https://github.com/acme/acme"),
        ("Changes", "https://github.com/acme/acme/blob/main/CHANGES.rst"),
        ("Docs", "file:///etc"),
        ("Release notes", "https://example.org/news"),
    ]
    assert leads(links) == [
        Link(Kind.CHANGELOG, "https://example.org/news"),
        Link(Kind.REPOSITORY, "https://github.com/acme/acme.git"),
        Link(Kind.HOMEPAGE, "https://example.org"),
    ]
