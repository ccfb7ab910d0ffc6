from pathlib import Path

import pytest

from codemend.source.document import MAX_CODE_BYTES, Position, decode, encode, rewrite, spell
from codemend.source.edits import Edit
from codemend.source.syntax import MAX_MARKS, SourceError, parse

PATH = Path("a.py")


def replaced(data, old, new):
    document = decode(PATH, data)
    start = document.source.text.index(old)
    return rewrite(document, data, [Edit(start, start + len(old), new)])[1]


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbfx = old\r\ny = 1\r\n",
        b"a = 1\rb = 2\r\n\x0c\nx = old",
        "# -*- coding: latin-1 -*-\nx = 'crème', old\n".encode("latin-1"),
        "# Zoë\r# coding=cp1252\rx = '€', old\r".encode("cp1252"),
        "# coding: shift_jis\nx = '表', old\n".encode("shift_jis"),
        "x = '🌧\u2028', old\n".encode(),
    ],
)
def test_every_other_byte_is_kept(data):
    assert replaced(data, "old", "newer") == data.replace(b"old", b"newer")
    assert encode(PATH, spell(PATH, data)) == data


def test_columns_count_characters():
    document = decode(PATH, "\ufeffa = 1\r\nb = '🌧', c".encode())
    assert document.position(document.source.text.index("c")) == Position(2, 10)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a = 1\nb = '\xe9'\n", r"a.py:2: is not valid utf-8; save it as UTF-8 or declare"),
        (b"# coding: klingon\n", "a.py:1: unknown encoding: klingon"),
        (b"# coding: hex\n", "a.py:1: hex is not a text encoding"),
        ("a = 1\n".encode("utf-16"), "is UTF-16"),
        (b"a = 1\nb\0\n", "a.py:2: holds a null byte"),
        (b"a = 1\nprint 'hi'\n", "a.py:2: .* convert it to Python 3"),
        (b"a = 1\n\ndef f(:\n", "a.py:3: syntax error .* run codemend on a newer Python"),
        (b"(" * 5000 + b")" * 5000, "nested too deeply"),
        (b"[" + b"1," * MAX_MARKS + b"]", "limit of 1,000,000 operators"),
        (b"#" * (MAX_CODE_BYTES + 1), "larger than the limit of 10 MB"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_line_and_remedy(data, message):
    with pytest.raises(SourceError, match=message):
        parse(decode(PATH, data).source)


def test_the_warnings_that_a_file_earns_stay_hidden(recwarn):
    assert parse(decode(PATH, rb"x = '\d' is 1").source).body
    assert not recwarn


@pytest.mark.parametrize(
    ("data", "new", "message"),
    [
        (b"f(old)\n", "(", "would not compile"),
        (b"f(old, a=1)\n", "a=2", "would not compile"),
        (b"return old\n", "(", "would not compile"),
        (b"# coding: ascii\nold\n", "'é'", "cannot be written in ascii"),
        (b"# coding: cp932\nx = '\x87\x90', old\n", "new", "other bytes would change"),
    ],
)
def test_a_rewrite_that_would_do_harm_is_refused(data, new, message):
    with pytest.raises(SourceError, match=message):
        replaced(data, "old", new)


def test_a_file_that_never_compiled_can_still_be_edited():
    assert replaced(b"return old\n", "old", "new") == b"return new\n"
