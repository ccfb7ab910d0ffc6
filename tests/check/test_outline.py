import ast
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codemend.semantic.outline import BadCut, Outline
from codemend.source.syntax import SourceError
from codemend.source.text import Source

PARTS = [
    "def f(a,\n      b=1,\n):\n    return a\n",
    "@wrap\nasync def g():\n    '''Doc.\n\nAt the margin.\n    '''\n    x = [\n1,\n]\n# note\n",
    'class A:\n    """\n    def shown(self):\n        pass\n    """\n    def m(self):\n        y = "é"\n',
    "if x:\n    def h():\n        pass\nelse:\n    h = 1\n",
    "def tabbed():\n\tdef inner():\n\t\tpass\n\treturn inner\n",
    "def one(): return 1\n",
    'quotes = \'"""\'\n',
    "\n" * 900,
]


def filled(outline):
    for node in ast.walk(outline.tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            outline.fill(node)
    return outline.tree


def code_of(tree):
    """Every node but the strings, with its position. A block's end may take in the comments after it."""
    nodes = (n for n in ast.walk(tree) if isinstance(n, ast.expr | ast.arg | ast.FunctionDef | ast.Return))
    return [(type(n), getattr(n, "id", ""), n.lineno, n.col_offset, n.end_lineno) for n in nodes]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PARTS), max_size=6), st.sampled_from(["\n", "\r\n", "\r"]))
def test_filled_outline_is_the_whole_tree(parts, newline):
    text = "".join(parts).replace("\n", newline)
    outline = Outline(Source(Path("a.py"), text), whole=False)
    outline.strict = True
    try:
        tree = filled(outline)
    except BadCut:
        assert "quotes" in text
    else:
        assert code_of(tree) == code_of(ast.parse(text))


def test_functions_stay_unparsed_until_needed():
    outline = Outline(Source(Path("a.py"), "x = 1\ndef f():\n    return g(\n    )\n"), whole=False)
    assert not any(isinstance(node, ast.Call) for node in ast.walk(outline.tree))


@pytest.mark.parametrize(
    "code",
    [
        "import acme\ndef f(:\n    acme.product\n",
        "import acme\nacme.product\ndef elsewhere():\n    print 'x'\n",
    ],
)
def test_broken_function_is_an_error_in_a_file_with_a_use(mend, code):
    with pytest.raises(SourceError):
        mend.findings(code)
