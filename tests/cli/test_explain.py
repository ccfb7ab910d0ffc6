import pytest


@pytest.mark.parametrize("asked", ["acme.load(fname)", "acme.load"])
def test_a_rule_is_shown_in_full(acme_tree, cli, asked):
    done = cli("explain", asked, "--target", "acme==1.0")
    assert done.out.splitlines()[3:] == [
        "  Versions:  deprecated in 2.0, removed in 3.0",
        "  Here:      acme 1.0 (target), so it is not reported",
        "  Before:    acme.load(fname=x, **rest)",
        "  After:     acme.load(path=x, **rest)",
        "  Fix:       safe, unless a use raises doubts of its own: old and new were run and agreed",
        "  Learned:   from a rule file",
        "  Link:      https://acme.example/notes#load",
    ]


def test_it_says_why_a_fix_is_unsafe_or_missing(acme_tree, cli):
    acme_tree({"requirements.txt": "acme>=1.0\n"})
    assert "unsafe: the replacement needs version 1.5" in cli("explain", "acme.fetch").out
    assert "Fix:       none" in cli("explain", "acme.legacy").out


def test_a_bare_name_finds_its_rule(acme_tree, cli):
    acme_tree({".codemend/rules/b.toml": '[[rule]]\nold = "acme.Table.unshackle"\n'})
    assert cli("explain", "unshackle").out.startswith("acme.Table.unshackle\n")


def test_a_prefix_lists_and_a_slip_gets_a_hint(acme_tree, cli):
    assert cli("explain", "acme").out.split() == ["acme.fetch", "acme.legacy", "acme.load(fname)", "acme.tau"]
    done = cli("explain", "acme.fecth")
    assert (done.status, done.err) == (2, 'error: no rule for "acme.fecth"; did you mean acme.fetch?\n')
