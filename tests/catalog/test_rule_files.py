import pytest

from codemend.catalog.pattern import derive_symbol
from codemend.catalog.rulefile import read_rule_file
from codemend.errors import CodemendError


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        path = tmp_path / "my rules.toml"
        path.write_bytes(text.encode(encoding))
        return read_rule_file(path)

    return read


def test_each_repeats_a_rule(read):
    (pack,) = read(
        "library = 'Acme_Kit'\r\n[[rule]]\r\neach.f = ['a', 'b']\r\neach.'x, y' = [['1', '2'], ['3', '']]\r\n"
        "old = 'acme.${f}_old(n=$x)'\r\nsince = '$y'\r\n",
        "utf-8-sig",
    )
    assert pack.library == "acme-kit"
    assert [(rule.symbol, rule.since) for rule in pack.rules] == [
        ("acme.a_old(n=1)", "2"),
        ("acme.a_old(n=3)", None),
        ("acme.b_old(n=1)", "2"),
        ("acme.b_old(n=3)", None),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[rule]]\nold = 'a.f(x)'\nnew = 'a.g(y)'", 'rule 1: "new" uses y, which "old" does not bind'),
        ("[[rule]]\nold = 'a.f('", '"old" is not valid Python'),
        ("[[rule]]\nold = 'a + b'", '"old" must be a name'),
        ("[[rule]]\nnew = 'a.f'", '"old" is missing'),
        ("[[rule]]\nold = 'a.f'\nsince = 1.10", '"since" must be a string'),
        ("[[rule]]\nold = 'a.f'\nnwe = 'a.g'", 'unknown key "nwe"'),
        ("[[rule]]\nold = 'a.f(x)'\nwhere = { x = '1 +' }", "is not a type"),
        ("[[rule]]\nold = 'a.f(x)'\nmatches = { x = '(' }", "regular expression for x"),
        ("[rule]\nold = 'a.f'", "double brackets"),
        ("old = 'a.f'", r"under \[\[rule\]\]"),
        ("[[rule", "not valid TOML"),
    ],
)
def test_bad_rule_names_its_cause(read, text, cause):
    with pytest.raises(CodemendError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("old", "new", "symbol"),
    [
        ("a.T.rows", "self.items", "a.T.rows"),
        ("a.T.append(other=x, **rest)", "a.concat([self, x], **rest)", "a.T.append"),
        ("a.T.save(end=x, **rest)", "self.save(newline=x, **rest)", "a.T.save(end)"),
        ("a.T.drop(labels, axis, **rest)", "self.drop(labels, axis=axis, **rest)", "a.T.drop(axis)"),
        ("a.dates(freq='H', **rest)", "a.dates(freq='h', **rest)", "a.dates(freq='H')"),
        ("a.T.total(level=x, **rest)", "self.groups(level=x).total(**rest)", "a.T.total(level)"),
        ("a.load(fast=x, **rest)", None, "a.load(fast)"),
    ],
)
def test_symbol_names_what_changes(old, new, symbol):
    assert derive_symbol(old, new) == symbol
