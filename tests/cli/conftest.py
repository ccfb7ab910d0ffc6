import gc
import io
import sys
from types import SimpleNamespace

import pytest

from codemend.cli import main


@pytest.fixture
def cli(capsysbinary, monkeypatch):
    """Run a command in this process, which is quicker than starting one."""
    thresholds = gc.get_threshold()

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = main(arguments)
        out, err = capsysbinary.readouterr()
        return SimpleNamespace(status=status, data=out, out=out.decode(errors="replace"), err=err.decode())

    yield run
    gc.set_threshold(*thresholds)
