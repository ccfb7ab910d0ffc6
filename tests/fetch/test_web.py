import time
from pathlib import Path

import pytest

from codemend.learn.fetch.addresses import Unreachable, is_public, shown
from codemend.learn.fetch.pipconfig import PipSettings
from codemend.learn.fetch.web import Trust, Web


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 224.0.0.1 255.255.255.255
    168.63.129.16 :: ::1 fe80::1 fd00:ec2::254 fec0::1 ff02::1 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1
    2002:7f00:1::""".split(),  # noqa: SIM905
)
def test_private_and_local_addresses_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"])
def test_ordinary_addresses_are_public(address):
    assert is_public(address)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "x@127.0.0.1"])
def test_a_package_cannot_link_to_this_machine(serve, web, host):
    server = serve({"/": "secret"})
    web.allow(server.url)
    with pytest.raises(Unreachable, match="private or local"):
        web.get(f"http://{host}:{server.server_port}/", Trust.PACKAGE)
    assert server.paths == []


def test_a_proxy_is_not_asked_for_a_local_address(serve, tmp_path):
    proxy, server = serve(), serve({"/": "secret"})
    with pytest.raises(Unreachable, match="private or local"):
        Web(tmp_path, PipSettings(proxy=proxy.url)).get(server.url, Trust.PACKAGE)
    assert proxy.paths == server.paths == []


def test_the_users_own_address_is_read_but_leads_to_no_other_local_one(serve, web):
    named, other = serve({"/page": "hello"}), serve({"/": "secret"})
    named.redirect("/moved", "/page")
    named.redirect("/away", other.url)
    web.allow(named.url)
    assert web.get(f"{named.url}/moved", Trust.USER).body == b"hello"
    with pytest.raises(Unreachable, match="private or local"):
        web.get(f"{named.url}/away", Trust.USER)
    assert other.paths == []


@pytest.mark.parametrize("trust", Trust)
def test_no_redirect_leads_to_a_file(serve, web, trust):
    server = serve()
    server.redirect("/", Path(__file__).as_uri())
    with pytest.raises(Unreachable, match=r"only http|private"):
        web.get(web.allow(server.url), trust)


def test_a_redirect_loop_ends(serve, web):
    server = serve()
    server.redirect("/", "/")
    with pytest.raises(Unreachable, match="redirects"):
        web.get(server.url, Trust.INDEX)


def test_a_429_is_retried(serve, web):
    answers = iter([(429, ""), (200, "at last")])
    server = serve({"/": lambda handler: handler.answer(*next(answers), Retry_After=1)})
    start = time.monotonic()
    assert web.get(server.url, Trust.INDEX).body == b"at last"
    assert time.monotonic() - start >= 1


@pytest.mark.parametrize(("wait", "requests"), [(0, 4), (3600, 1)])
def test_retries_and_waits_are_bounded(serve, web, wait, requests):
    server = serve({"/": lambda handler: handler.answer(429, Retry_After=wait)})
    with pytest.raises(Unreachable, match=r"127\.0\.0\.1.*429"):
        web.get(server.url, Trust.INDEX)
    assert len(server.paths) == requests


def trickle(handler):
    handler.answer(200, Content_Length=1000)
    for _ in range(100):
        handler.wfile.write(b"x")
        time.sleep(0.03)


@pytest.mark.parametrize("answer", [lambda handler: time.sleep(3), trickle])
def test_a_slow_server_is_given_up(serve, tmp_path, answer):
    server = serve({"/": answer})
    start = time.monotonic()
    with pytest.raises(Unreachable):
        Web(tmp_path, PipSettings(timeout=0.2)).get(server.url, Trust.INDEX)
    assert time.monotonic() - start < 2.5


def test_an_oversized_page_is_refused(serve, web):
    with pytest.raises(Unreachable, match="larger than the limit"):
        web.get(serve({"/": "x" * 5000}).url, Trust.INDEX, limit=1000)


def test_an_unchanged_page_comes_from_the_cache(serve, web):
    def answer(handler):
        handler.answer(*((304,) if handler.headers["If-None-Match"] == '"1"' else (200, "hello")), ETag='"1"')

    server = serve({"/": answer})
    assert [web.get(server.url, Trust.INDEX).body for _ in range(2)] == [b"hello", b"hello"]
    assert server.requests[1][1]["If-None-Match"] == '"1"'


@pytest.mark.parametrize("login", ["me:secret@", "secret@", "me:sec/ret@", "me:se@cret@"])
def test_logins_and_queries_are_never_shown(login):
    assert shown(f"https://{login}example.org/simple/?token=secret") == "https://example.org/simple/"
