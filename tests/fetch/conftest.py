import hashlib
import io
import os
import subprocess
import tarfile
import threading
import zipfile
import zlib
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from codemend.learn.fetch.index import Index
from codemend.learn.fetch.pipconfig import PipSettings
from codemend.learn.fetch.web import Web


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        answer = self.server.pages.get(self.path)
        if callable(answer):
            answer(self)
        elif answer is None:
            self.answer(404)
        else:
            self.answer(200, answer)

    def answer(self, status, body=b"", **headers):
        body = body.encode() if isinstance(body, str) else body
        kind = "text/html" if self.path.endswith(("/", ".html")) else "text/plain"
        self.send_response(status)
        for name, value in ({"Content_Type": kind, "Content_Length": len(body)} | headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class FolderHandler(SimpleHTTPRequestHandler):
    log_message = Handler.log_message


class Server(ThreadingHTTPServer):
    """Serves `pages`, which maps a path to its contents or to a function of the handler."""

    def __init__(self, pages):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages = dict(pages)
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    @property
    def paths(self):
        return [path for path, _ in self.requests]

    @property
    def logins(self):
        return {headers["Authorization"] for _, headers in self.requests}

    def redirect(self, path, to):
        self.pages[path] = lambda handler: handler.answer(302, Location=to)

    def offer(self, filename, data, sha256=None):
        """List a file on the package index at /simple/."""
        page = f"/simple/{filename.partition('-')[0]}/"
        link = f'<a href="/files/{filename}#sha256={sha256 or hashlib.sha256(data).hexdigest()}">{filename}</a>'
        self.pages[page] = self.pages.get(page, "") + link
        self.pages[f"/files/{filename}"] = data

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass


class Make:
    """Builds the files that libraries publish."""

    @staticmethod
    def wheel(files):
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as bundle:
            for name, text in files.items():
                bundle.writestr(name, text)
        return data.getvalue()

    @staticmethod
    def sdist(files, top="acme-1.0/"):
        data = io.BytesIO()
        with tarfile.open(fileobj=data, mode="w:gz") as tar:
            for name, text in files.items():
                info = tarfile.TarInfo(top + name)
                if text.startswith("-> "):
                    info.type, info.linkname = tarfile.SYMTYPE, text[3:]
                else:
                    info.size = len(text.encode())
                tar.addfile(info, io.BytesIO(text.encode()))
        return data.getvalue()

    @staticmethod
    def inventory(*lines):
        head = "# Sphinx inventory version 2\n# Project: acme\n# Version: 2.0\n# The rest is compressed using zlib.\n"
        return head.encode() + zlib.compress("".join(f"{line}\n" for line in lines).encode())

    @staticmethod
    def folder(root, files):
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, "utf-8")
        return root

    @classmethod
    def commit(cls, root, files, tag):
        cls.folder(root, files)
        git = ["git", "-C", str(root), "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in (["init"], ["add", "."], ["commit", "-m", tag], ["tag", tag]):
            subprocess.run([*git, *step], check=True, capture_output=True)
        return root


@pytest.fixture
def make():
    return Make


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path_factory):
    """Keep this machine's indexes, proxies, logins and caches out of every test."""
    for name in list(os.environ):
        if name.startswith(("PIP_", "XDG_", "GIT_")) or name.lower().endswith("_proxy") or name == "VIRTUAL_ENV":
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")


@pytest.fixture
def serve():
    servers = []

    def start(pages=(), folder=None):
        servers.append(Server(pages))
        if folder:
            servers[-1].RequestHandlerClass = partial(FolderHandler, directory=folder)
        threading.Thread(target=servers[-1].serve_forever, args=(0.005,), daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def web(tmp_path):
    client = Web(tmp_path / "cache", PipSettings())
    yield client
    client.close()


@pytest.fixture
def index_at(tmp_path):
    return lambda *urls, **settings: Index(PipSettings(indexes=urls, **settings), tmp_path / "cache")
