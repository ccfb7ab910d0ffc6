"""Writing files so that each is wholly old or wholly new."""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from codemend.errors import CodemendError
from codemend.project.signals import uninterrupted
from codemend.source.syntax import SourceError


def write_file(path: Path, data: bytes) -> None:
    """Make or replace a file of codemend's own, and the folders above it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _draft(path, data, 0o666) as draft:
            os.replace(draft, path)
    except OSError as error:
        raise CodemendError(f"{path}: cannot be written: {error.strerror}") from None


def replace_source(path: Path, before: bytes, after: bytes) -> None:
    """Give a user's file new bytes if it still holds `before`, keeping its mode, owner and links.

    Raise SourceError, with the file as it was, if that cannot be done.
    """
    real = Path(os.path.realpath(path))
    try:
        status = real.stat()
        # The superuser may write any file, but the mode still says what its owner wants.
        if not status.st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) or not os.access(real, os.W_OK):
            raise SourceError(path, "is read-only, so it was not fixed; make it writable")
        if status.st_nlink > 1 or not _swap(real, status, before, after):
            _overwrite(real, before, after)
    except OSError as error:
        raise SourceError(path, f"cannot be written, and is unchanged: {error.strerror}") from None


def _swap(path: Path, status: os.stat_result, before: bytes, after: bytes) -> bool:
    """Put a new file in the old one's place. False if its folder or its owner does not allow that."""
    try:
        with _draft(path, after, 0o600) as draft:
            made = draft.stat()
            if (made.st_uid, made.st_gid) != (status.st_uid, status.st_gid):
                os.chown(draft, status.st_uid, status.st_gid)
            shutil.copystat(path, draft)
            os.utime(draft)
            _expect(path, before)
            os.replace(draft, path)
    except PermissionError:
        return False
    return True


def _overwrite(path: Path, before: bytes, after: bytes) -> None:
    """Write in place, which is the only way to keep hard links."""
    with uninterrupted(), open(path, "r+b", buffering=0) as file:

        def put(data: bytes, offset: int) -> None:
            file.seek(offset)
            while data:
                data = data[file.write(data) :]

        _expect(path, before)
        try:
            # The file grows first, so that a full disk shows before any old byte is touched.
            put(b"\n" * (len(after) - len(before)), len(before))
            put(after, 0)
            file.truncate(len(after))
        except OSError:
            file.truncate(len(before))
            put(before, 0)
            raise


def _expect(path: Path, data: bytes) -> None:
    if path.read_bytes() != data:
        raise SourceError(path, "changed while codemend was running, so it was not fixed; run again")


@contextlib.contextmanager
def _draft(path: Path, data: bytes, mode: int) -> Iterator[Path]:
    draft = path.with_name(f".codemend-{os.urandom(6).hex()}.tmp")
    with uninterrupted():
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(data)
            yield draft
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()
