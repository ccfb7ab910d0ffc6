import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codemend.source.document import Position, decode, rewrite
from codemend.source.edits import Edit, apply
from codemend.source.magics import mask
from codemend.source.notebook import code_cells, edit_cell
from codemend.source.syntax import SourceError, parse

PATH = Path("a.ipynb")


def edited(data, old, new, *, at=None):
    document = decode(PATH, data)
    start = document.source.text.index(old) if at is None else at
    return rewrite(document, data, [Edit(start, start + len(old), new)])[1]


@pytest.mark.parametrize(
    ("code", "masked"),
    [
        ("%matplotlib inline\nx = 1", "0\nx = 1"),
        ("for f in g:\n    !rm {f} 'it\ny = 1", "for f in g:\n    0\ny = 1"),
        ("files = !ls -a\na, b = %sx ls", "files = _\na, b = _"),
        ("!pip install a \\\n  b\nx", "0\n\nx"),
        ("df.head?\n??df\nnp.*load*?", "0\n0\n0"),
        ("%time x = f()", "0;    x = f()"),
        ("x = %time f()", "x =       f()"),
        ("x = %timeit -o -n 3 f()", "x = _;              f()"),
        ("%time for i in x: pass", "0"),
        ("pip install -U acme", "0"),
        ("x = 1\r\n%cd ..\r\ny = 2", "x = 1\n0\ny = 2"),
    ],
)
def test_magics_become_python_of_the_same_length(code, masked):
    assert len(mask(code)) == len(code)
    assert [line.rstrip() for line in mask(code).split("\n")] == masked.split("\n")


@pytest.mark.parametrize(
    "code",
    [
        "x = ('%d'\n     % 3)\ny = (a\n     != b)",
        "s = '''\n%not a magic\n!nor this\n'''",
        "x = a \\\n  % b",
        "x = 1  # why?\n# really?",
        "print('a=%s' % x)\nq = 'n = !x'\nd['a=%s'] = 1",
        "run = 1",
        "time - start",
        "cat in pets",
    ],
)
def test_python_that_looks_like_a_magic_is_kept(code):
    assert mask(code) == code


def test_only_python_is_read(notebook):
    markdown = {"cell_type": "markdown", "source": ["text"]}
    sql = {"cell_type": "code", "metadata": {"vscode": {"languageId": "sql"}}, "source": "SELECT 1"}
    document = decode(PATH, notebook(markdown, "a", "%%bash\nls", sql, "\n%%capture out\n%%time\nb = c"))
    assert document.source.text == "a\nb = c\n"
    assert document.position(document.source.text.index("c")) == Position(4, 5, cell=5)
    assert decode(PATH, notebook("x <- 1", language="R")).source.text == ""


@pytest.mark.parametrize(
    ("cells", "at", "expected"),
    [
        (["%%time\nf()"], 0, ["%%time\nimport b\nf()"]),
        (["import a", "%%time\nf()"], 9, ["import a\nimport b", "%%time\nf()"]),
        (["import a\n", "f()"], 9, ["import a\nimport b\n", "f()"]),
        (["import a"], 9, ["import a\nimport b"]),
        (["", "%%bash\nls", "f()"], 0, ["", "%%bash\nls", "import b\nf()"]),
    ],
)
def test_a_new_line_lands_in_a_cell_in_jupyters_layout(notebook, cells, at, expected):
    assert edited(notebook(*cells), "", "import b\n", at=at) == notebook(*expected)


def test_a_removed_line_leaves_no_empty_string(notebook):
    assert edited(notebook("import a\nimport b\nf()"), "import b\n", "") == notebook("import a\nf()")


def test_an_indented_cell_is_not_part_of_the_function_above(notebook):
    data = notebook("def f():\n    pass", "    x = old\n    y = 1")
    assert len(parse(decode(PATH, data).source).body) == 2
    assert edited(data, "old", "new") == data.replace(b"old", b"new")


def test_escapes_and_layout_survive():
    data = (
        b'\xef\xbb\xbf{"nbformat":4,\r\n"cells":[{"source":"a = \\"\\u003c\\/\\ud83c\\udf27\xc3\xa9\\", old\\n",'
        b'"outputs":[1.0E3, "old"],"cell_type":"code"}]}'
    )
    assert edited(data, "old", 'f("x")') == data.replace(b", old", b', f(\\"x\\")')


@pytest.mark.parametrize(("old", "new"), [("f(x)", "f(\n  x)"), ("0;    f", "g"), ("x)\ny", "x); y")])
def test_an_edit_that_would_break_a_magic_or_join_cells_is_refused(notebook, old, new):
    with pytest.raises(SourceError, match="by hand"):
        edited(notebook("%time f(x)", "y = 1"), old, new)


def test_a_broken_cell_is_named_and_the_others_keep_their_offsets(notebook):
    document = decode(PATH, notebook("a = 1", "%%time\nb = 2\nprint b", "c = 3"))
    sound, (error,) = document.without_broken_cells()
    assert (error.cell, error.line) == (2, 3)
    assert len(parse(sound.source).body) == 2
    assert sound.source.text.index("c") == document.source.text.index("c")


@pytest.mark.parametrize(
    "data",
    [
        *(b'{"cells": [{"source": ["a', b"[]", b'{"cells": 3}', b'{"cells": [3]}', b'{"worksheets": []}'),
        *(b'{"cells": [{"cell_type": "code", "source": [1]}]}', b'{"cells": []} {}', b'{"a":' + b"[" * 100_000),
    ],
    ids=range(8),
)
def test_a_damaged_notebook_is_refused(data):
    with pytest.raises(SourceError, match="not a valid notebook"):
        decode(PATH, data)


pieces = st.text('a \n"\\é🌧\t', max_size=5)


@settings(derandomize=True, max_examples=200)
@given(
    st.lists(pieces, min_size=1, max_size=4).filter(any), st.data(), pieces, st.booleans(), st.sampled_from([None, 1])
)
def test_editing_the_json_edits_the_cell_and_nothing_else(lines, data, text, escaped, indent):
    cell = {"cell_type": "code", "source": lines, "outputs": lines}
    raw = json.dumps({"cells": [cell]}, ensure_ascii=escaped, indent=indent)
    (code,) = code_cells(raw)
    start = data.draw(st.integers(0, len(code.text)))
    edit = Edit(start, data.draw(st.integers(start, len(code.text))), text)
    result = apply(raw, [edit_cell(raw, code, [edit])])
    assert "".join(json.loads(result)["cells"][0]["source"]) == apply(code.text, [edit])
    assert result.startswith(raw[: code.span[0]]) and result.endswith(raw[code.span[1] :])
