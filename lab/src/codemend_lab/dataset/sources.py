"""The pinned releases that the texts come from."""

import io
import subprocess
import tarfile
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from codemend.errors import CodemendError
from codemend.learn.fetch.archives import digest_of, read_files
from codemend.learn.fetch.index import Index
from codemend_lab.dataset.texts import Text, is_wanted, texts_of


@dataclass(frozen=True)
class Source:
    library: str
    archive: str
    """The file name of an sdist, or of a Debian package with a Sphinx manual."""
    sha256: str
    sample: Mapping[str, int]
    """How many texts to draw from each stratum."""
    extra: Mapping[str, int] = field(default_factory=dict)
    package: str | None = None
    """The folder of the library's modules."""

    def texts(self, folder: Path) -> list[Text]:
        """Read the archive in `folder`, downloading it first if it is not there."""
        if self.archive.endswith(".deb"):
            return list(texts_of(whats_new(debian_package(self.archive, self.sha256, folder)), None))
        path = Index().pinned(self.library, self.archive, self.sha256, folder)
        return list(texts_of(read_files(path, keep=is_wanted), self.package))


def debian_package(archive: str, sha256: str, folder: Path) -> Path:
    """Return the path of one exact Debian package. apt is asked only if `folder` does not hold it."""
    path = folder / archive
    if not path.exists():
        name, version, _ = archive.split("_")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            subprocess.run(["apt-get", "download", f"{name}={version}"], cwd=folder, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            raise CodemendError(f"apt-get cannot download {archive}; get it from Debian, into {folder}") from None
    if digest_of(path) != sha256:
        raise CodemendError(f"{path}: its SHA-256 is not the pinned one; delete it and try again")
    return path


def read_sources(path: Path) -> list[Source]:
    return [Source(library, **fields) for library, fields in tomllib.loads(path.read_text("utf-8")).items()]


def whats_new(package: Path) -> dict[str, bytes]:
    """The reST of the "What's new" pages. The package's last member is a tar file, after a 60-byte header."""
    content = package.read_bytes()
    files = {}
    with tarfile.open(fileobj=io.BytesIO(content[content.index(b"data.tar") + 60 :]), mode="r|*") as tar:
        for member in tar:
            name = PurePosixPath(member.name)
            if name.match("_sources/whatsnew/[0-9]*") and (file := tar.extractfile(member)):
                files[f"whatsnew/{name.stem}"] = file.read()
    return files
