import pytest

from codemend.notes.passage import read_passage


def paths(text):
    return [mention.path for mention in read_passage(text, "acme").mentions]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`Box.open()` is deprecated", ["Box.open"]),
        ("``Box.open`` is deprecated", ["Box.open"]),
        (":meth:`~acme.Box.open` is deprecated", ["acme.Box.open"]),
        ("**[`Box.open`](https://acme.test/api_docs)** is deprecated", ["Box.open"]),
        ("Box.open and read_all are deprecated.", ["Box.open", "read_all"]),
        ("The axis parameter is deprecated", ["axis"]),
        ("Remove ‘old_name’", ["old_name"]),
        ("`io.{load,dump}` are deprecated", ["io.load", "io.dump"]),
        ("`load, dump` are deprecated", ["load", "dump"]),
        ("`from acme.io import load` is deprecated", ["acme.io.load"]),
        ("`**options` is deprecated", ["options"]),
        ("old_name is deprecated.Use new_name", ["old_name", "new_name"]),
        ("`größe` is deprecated", ["größe"]),
    ],
)
def test_finds_names_with_and_without_markup(text, expected):
    assert paths(text) == expected


@pytest.mark.parametrize("text", ["`a().b()`", "`a + b`", "`None`", "`--fast`", "1.2.3", "acme/io/old.py", ""])
def test_other_code_is_no_name(text):
    assert paths(text) == []


@pytest.mark.parametrize(("code", "args"), [("f(a, b)", ("a", "b")), ("f(a, b=1)", ("b",)), ("f(1, 'x')", ())])
def test_keywords_in_brackets_outrank_positional_names(code, args):
    assert read_passage(f"`{code}`", "acme").mentions[0].args == args


def test_a_wrapped_line_ends_no_sentence():
    assert set(read_passage("The `size` of\n`Box` is\r\ndeprecated", "acme").sentences) == {0}


def test_line_ends_and_byte_order_marks_make_no_difference():
    clean, saved = (read_passage(text, "acme") for text in ("`a`\nUse `b`.", "\ufeff`a`\r\nUse `b`."))
    assert [token.text for token in saved.tokens] == [token.text for token in clean.tokens]
    assert saved.sentences == clean.sentences
