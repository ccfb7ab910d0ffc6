import json
import subprocess
import sys
from pathlib import Path

GOOD = json.dumps({"library": "acme", "text": "`Box.open()` is deprecated; use `Box.unlock()`."}).encode()


def run(lines, *options):
    command = [Path(sys.executable).with_name("codemend"), "parse", *options]
    done = subprocess.run(command, input=lines, capture_output=True, check=False)
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()], done.stderr.decode()


def test_answers_each_line_however_it_was_saved():
    status, answers, errors = run(b"\xef\xbb\xbf" + GOOD + b'\r\n\r\n{"library": "acme", "text": ""}', "--beam")
    assert (status, errors) == (0, "")
    assert [(answer["deprecated"], answer["replacement"], answer["changes"]) for answer in answers] == [
        (["Box.open()"], ["Box.unlock()"], []),
        ([], [], []),
    ]
    assert answers[0]["tree"] == answers[0]["readings"][0]["tree"]


def test_names_each_bad_line_and_goes_on():
    long = json.dumps({"library": "acme", "text": "x" * 20_000}).encode()
    bad = {b"{": "not JSON", b"[]": '"library"', b'{"library": "a"}': '"text"', b"\xff": "UTF-8", long: "20,000"}
    status, answers, errors = run(b"\n".join([*bad, GOOD]))
    assert status == 2
    for number, (cause, message) in enumerate(zip(bad.values(), errors.splitlines(), strict=True), 1):
        assert f"line {number}: " in message
        assert cause in message
    assert ["error" in answer for answer in answers] == [True] * len(bad) + [False]
