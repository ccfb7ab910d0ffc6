import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are found through /proc")

COMMAND = [sys.executable, "-m", "codemend"]
CODE = "import acme\n" + "acme.fetch()\n" * 100


def start(*arguments, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, *arguments], text=True, **streams | options)


def parent_of(status):
    try:
        state, parent = status.read_text().rpartition(")")[2].split()[:2]
    except OSError:
        return None
    return None if state == "Z" else int(parent)


def workers_of(process):
    while process.poll() is None:
        found = [status for status in Path("/proc").glob("[0-9]*/stat") if parent_of(status) == process.pid]
        if len(found) == 2:
            return found
    pytest.fail("the run ended before its workers were seen")


@pytest.fixture
def paths(acme_tree):
    return sorted(acme_tree({f"m{number}.py": CODE for number in range(30)}).glob("*.py"))


def test_a_dead_workers_files_are_still_fixed(paths):
    process = start("fix", "--jobs", "2")
    os.kill(int(workers_of(process)[0].parent.name), signal.SIGKILL)
    assert "A worker died" in process.communicate()[1]
    assert process.returncode == 0
    assert {path.read_text() for path in paths} == {CODE.replace("fetch", "get")}


def test_an_interrupt_gets_one_line(paths):
    process = start(
        "fix", "--jobs", "2", start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    workers_of(process)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate() == ("", "error: interrupted; no file is left half written\n")
    assert process.returncode == 130
    assert {path.read_text() for path in paths} == {CODE}


def test_workers_end_with_a_killed_run(paths):
    process = start("fix", "--jobs", "2")
    workers = workers_of(process)
    process.kill()
    process.communicate(timeout=20)
    deadline = time.monotonic() + 20
    while any(map(parent_of, workers)):
        assert time.monotonic() < deadline


def test_a_closed_pipe_ends_the_run_quietly(acme_tree):
    acme_tree({"a.py": CODE})
    process = start("check")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 141)


@pytest.mark.parametrize("linked", [False, True])
def test_a_full_disk_leaves_the_file_as_it_was(acme_tree, linked):
    code = "import acme\nacme.tau\n"
    path = acme_tree({"a.py": code}) / "a.py"
    if linked:
        os.link(path, "../twin.py")
    limit = (len(code) + 3,) * 2
    process = start("fix", "--unsafe", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert "a.py: cannot be written, and is unchanged" in process.communicate()[1]
    assert (process.returncode, path.read_text(), sorted(os.listdir())) == (2, code, [".codemend", "a.py"])
