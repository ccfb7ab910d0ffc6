import json
import textwrap

import pytest
from packaging.version import Version

from codemend.learn.api import History, Snapshot, build_api, read_snapshot
from codemend.learn.modules import Modules
from codemend.learn.release import Release


def _modules(files, version="1.0", library="acme"):
    files = {"acme/__init__.py": files} if isinstance(files, str) else files
    contents = {
        path: text if isinstance(text, bytes) else textwrap.dedent(text).encode() for path, text in files.items()
    }
    return Modules(Release(library, Version(version), contents))


def _history(*releases):
    """The releases are 1.0, 2.0 and so on. Each snapshot goes through JSON, as in the cache."""
    snapshots = [read_snapshot(_modules(files, f"{number}.0")) for number, files in enumerate(releases, 1)]
    return History(Snapshot.from_json(json.loads(json.dumps(snapshot.to_json()))) for snapshot in snapshots)


@pytest.fixture
def modules():
    return _modules


@pytest.fixture
def history():
    return _history


@pytest.fixture
def api():
    return lambda *releases: build_api(_history(*releases))
