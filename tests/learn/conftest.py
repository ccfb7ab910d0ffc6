import textwrap

import pytest
from packaging.version import Version

from codemend.catalog.packfile import dump_pack, load_pack
from codemend.learn.build import build_pack
from codemend.learn.release import Note, Release
from codemend.learn.survey import survey_release


def make_release(version, files, digest=None):
    files = {"acme/__init__.py": files} if isinstance(files, str) else files
    contents = {
        path: ("import warnings\n" * path.endswith(".py") + textwrap.dedent(text)).encode()
        for path, text in files.items()
    }
    return Release("acme", Version(version), contents, digest)


@pytest.fixture
def release():
    return make_release


@pytest.fixture
def learn():
    """Learn from {version: source or files} and (version, text) notes. The pack must load as a third party's."""

    def learn(releases, *notes):
        surveys = [survey_release(make_release(version, files)) for version, files in releases.items()]
        pack = build_pack(
            "acme", surveys, [Note(text, Version(version), url="https://acme.test/notes") for version, text in notes]
        )
        return load_pack(dump_pack(pack).encode(), "acme.json")

    return learn
