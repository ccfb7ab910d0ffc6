import json
import sys
import textwrap
from argparse import ArgumentParser
from dataclasses import replace

import pytest

from codemend.catalog.api import Api, Entry, Kind
from codemend.catalog.pack import Pack
from codemend.catalog.packfile import dump_pack
from codemend.catalog.rule import Proof, Rule, Witness
from codemend.errors import CodemendError
from codemend_lab.commands import prove
from codemend_lab.packs.rule_overrides import OVERRIDES, apply_overrides, read_overrides
from codemend_lab.proving.plan import MAX_INPUTS, Fixture, Plan, read_plan
from codemend_lab.proving.records import Verdict, read_records, rule_key

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"

KEPT = """
import random
def ordered(items): return sorted(items)
def order_in_place(items): items.sort(); return list(items)
def order_and_draw(items): random.random(); return sorted(items)
def as_tuple(items): return tuple(sorted(items))
def first(items): return items[0]
def first_or_none(items): return items[0] if items else None
LIMIT = 1.5
"""
DEPRECATED = """
import warnings
def arrange(items): warnings.warn("arrange", DeprecationWarning); return sorted(items)
def head(items): warnings.warn("head", FutureWarning); return items[0]
def quiet(items): return items
CAP = 1.5
"""
PLAN = f"""
imports = "import acme"
stock = ["items", "items + items2"]
environment = [{{ python = "{PYTHON}", packages = ["acme==2.0"] }}, {{ python = "{PYTHON}", packages = ["acme==3.0"] }}]
fixture.items = {{ type = "list", values = ["[2, 1]", "['b']", "[]"] }}
"""
FUNCTION = Entry(Kind.FUNCTION, signatures=(("2.0", "items"),))
NAMES = ["ordered", "order_in_place", "order_and_draw", "as_tuple", "first", "first_or_none", "arrange", "head"]
API = {"acme": Entry(Kind.MODULE), "acme.CAP": Entry(Kind.VALUE), **{f"acme.{name}": FUNCTION for name in NAMES}}
PACK = Pack("acme", ("acme",), ("2.0", "3.0"), api=Api(API))


def learned(old, new=None, **fields):
    return Rule(old, old, new, **{"since": "2.0", "removed": "3.0", "witnesses": (Witness.NOTES,)} | fields)


class Lab:
    """Two releases of `acme`, installed by hand, and a folder of overrides."""

    def __init__(self, root):
        self.root, self.folder = root, root / "overrides" / "acme"
        self.folder.mkdir(parents=True)
        (self.folder / "proving.toml").write_text(PLAN)
        for version, code in [("2.0", KEPT + DEPRECATED), ("3.0", KEPT)]:
            packages = root / version / "lib" / f"python{PYTHON}" / "site-packages"
            (packages / "acme.dist-info").mkdir(parents=True)
            (packages / "acme.dist-info" / "METADATA").write_text(f"Name: acme\nVersion: {version}\n")
            (packages / "acme.py").write_text(code)
            (root / version / "bin").mkdir()
            python = root / version / "bin" / "python"
            python.write_text(f'#!/bin/sh\nPYTHONPATH="{packages}" exec "{sys.executable}" -S "$@"\n')
            python.chmod(0o755)

    def write(self, text):
        (self.folder / "rules.toml").write_text(textwrap.dedent(text))

    def rule(self, **fields):
        fields = {"since": "2.0", "removed": "3.0", "reason": "A test."} | fields
        self.write("[[rule]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items()))

    def built(self, *rules):
        return apply_overrides(replace(PACK, rules=rules), self.folder.parent).rules

    def prove(self, *rules):
        (self.root / "acme.json").write_text(dump_pack(replace(PACK, rules=rules)))
        parser = ArgumentParser()
        prove.configure(parser)
        places = ["--packs", self.root, "--overrides", self.folder.parent, "--cache", self.root / "cache"]
        return prove.run(parser.parse_args(map(str, [*places, "--reuse", self.root / "2.0", self.root / "3.0"])))


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


def test_a_rewrite_is_proved_only_after_it_has_been_run(lab):
    lab.rule(old="acme.arrange(x)", new="acme.ordered(x)", examples=["acme.arrange(items)"])
    assert lab.built()[0].proof is None
    assert lab.prove() == 0
    assert lab.built()[0].proof is Proof.RUN


def test_changing_a_rewrite_voids_its_proof(lab):
    lab.rule(old="acme.arrange(x)", new="acme.ordered(x)", examples=["acme.arrange(items)"])
    lab.prove()
    lab.rule(old="acme.arrange(x)", new="acme.as_tuple(x)", examples=["acme.arrange(items)"])
    assert lab.built()[0].proof is None


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("arrange", "acme.as_tuple(x)", "new gives [tuple"),
        ("arrange", "acme.order_in_place(x)", "leaves its arguments"),
        ("arrange", "acme.order_and_draw(x)", "prints and draws"),
        ("arrange", "list(acme.arrange(x))", "still warns"),
        ("head", "acme.first_or_none(x)", "old IndexError"),
    ],
)
def test_a_refuted_rewrite_ships_without_its_fix(lab, capsys, old, new, told):
    lab.rule(old=f"acme.{old}(x)", new=new, examples=[f"acme.{old}(items)"])
    assert lab.prove() == 1
    assert told in capsys.readouterr().out
    assert [rule.new for rule in lab.built()] == [None]


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ({"old": "acme.quiet", "examples": ["acme.quiet(items)"]}, "warns for 0 of 3"),
        ({"old": "acme.first", "since": "", "examples": ["acme.first(items)"]}, "was not removed in 3.0"),
        ({"old": "acme.head", "examples": ["acme.first(items)"]}, "does not find it"),
        ({"old": "acme.head", "examples": ["acme.head()"]}, "old never returns"),
        ({"old": "acme.head", "examples": ["import os; acme.head(os._exit(3))"]}, "crashed"),
        ({"old": "acme.head"}, "no examples"),
        ({"old": "acme.head", "examples": ["acme.head(items)"], "lookalikes": ["acme.head"]}, "look-alike is reported"),
        ({"old": "acme.head", "examples": ["acme.head(items)"], "lookalikes": ["acme.arrange([])"]}, "it warns"),
    ],
)
def test_a_wrong_claim_is_named_and_settles_nothing(lab, capsys, fields, told):
    lab.rule(**fields)
    assert lab.prove() == 1
    assert told in capsys.readouterr().out
    assert read_records(lab.folder) == {}


def test_a_fix_that_users_would_never_get_is_named(lab, capsys):
    lab.rule(symbol="acme.head(x)", old="acme.head(x)", new="acme.first(x)", examples=["acme.head(items)"])
    assert lab.prove(learned("acme.head")) == 1
    assert "another rule hides its fix" in capsys.readouterr().out


def test_a_rule_that_only_reports_is_confirmed_by_its_warning(lab):
    lab.rule(old="acme.head", examples=["acme.head(items)"], lookalikes=["acme.first(items)"])
    assert lab.prove() == 0
    assert [record.verdict for record in read_records(lab.folder).values()] == [Verdict.CONFIRMED]


def test_learned_renames_need_no_examples(lab):
    rules = [
        learned("acme.CAP", "acme.LIMIT", since=None),
        learned("acme.arrange", "acme.ordered"),
        learned("acme.head", "acme.first_or_none"),
    ]
    lab.prove(*rules)
    verdicts = [("acme.LIMIT", Proof.RUN), ("acme.ordered", Proof.RUN), (None, None)]
    assert [(rule.new, rule.proof) for rule in lab.built(*rules)] == verdicts
    lab.prove(*lab.built(*rules))
    assert [(rule.new, rule.proof) for rule in lab.built(*rules)] == verdicts


def test_examples_prove_a_learned_rule_and_miss_one_that_is_gone(lab, capsys):
    lab.write("""
        [[example]]
        each.name = ["head", "gone"]
        symbol = "acme.$name"
        examples = ["acme.$name(items)"]
    """)
    rule = replace(learned("acme.head(x)", "x[0]"), symbol="acme.head")
    lab.prove(rule)
    assert lab.built(rule)[0].proof is Proof.RUN
    assert "acme.gone has examples, but no rule" in capsys.readouterr().out


def test_an_override_goes_first_and_inherits_what_it_lacks(lab):
    lab.rule(old="acme.head(x)", new="x[0]", since="", removed="2.5")
    rule = learned("acme.head", url="https://acme.example/2.0")
    override, second = lab.built(rule)
    assert (override.since, override.removed, override.url) == ("2.0", "2.5", rule.url)
    assert override.witnesses == (Witness.NOTES, Witness.OVERRIDE)
    assert second == rule
    assert lab.built(override, second) == (override, second)


def test_an_override_replaces_a_learned_rule_for_the_same_use(lab):
    lab.rule(old="acme.head", until="4.0")
    assert [rule.until for rule in lab.built(learned("acme.head"))] == ["4.0"]


@pytest.mark.parametrize(("only", "advice"), [("fix", "acme.first"), ("new", None)])
def test_a_drop_may_keep_the_advice(lab, only, advice):
    lab.write(f'drop = [{{ symbols = ["acme.head"], only = "{only}", reason = "It differs." }}]')
    (rule,) = lab.built(learned("acme.head", "acme.first", replacement="acme.first"))
    assert (rule.new, rule.replacement) == (None, advice)


def test_an_override_inherits_nothing_from_a_dropped_rule(lab):
    lab.write("""
        rule = [{ old = "acme.head", removed = "3.0", reason = "It never warned." }]
        drop = [{ symbols = ["acme.head"], reason = "It never warned." }]
    """)
    assert [rule.since for rule in lab.built(learned("acme.head"))] == [None]


def test_learned_variants_end_when_their_override_does(lab):
    lab.rule(old="acme.head(x)", new="x[0]", until="4.0")
    rules = lab.built(learned("acme.head"), learned("acme.head", since="5.0"))
    assert [rule.until for rule in rules] == ["4.0", "4.0", None]


def test_drops_remove_a_rule_or_only_its_fix(lab):
    lab.write("""
        drop = [
            { symbols = ["acme.h*"], reason = "Not deprecated." },
            { symbols = ["acme.arrange"], only = "new", reason = "It differs." },
        ]
    """)
    rules = lab.built(
        learned("acme.head"), learned("acme.arrange", "acme.as_tuple"), learned("acme.arranged", "acme.b")
    )
    assert [(rule.old, rule.new) for rule in rules] == [("acme.arrange", None), ("acme.arranged", "acme.b")]


@pytest.mark.parametrize(("fields", "told"), [({"proof": "run"}, '"proof" comes from'), ({"reason": ""}, '"reason"')])
def test_a_bad_override_is_named(lab, fields, told):
    lab.rule(old="acme.head", **fields)
    with pytest.raises(CodemendError, match=f"rules.toml: rule 1: {told}"):
        lab.built()


def test_an_example_takes_the_fixtures_that_it_reads():
    plan = Plan((), "import acme", "", {"n": Fixture(tuple("0123456789"), "int"), "m": Fixture(("1",), None)}, ())
    program = plan.program("m = n + n2; m * n3")
    assert "n: int, n2: int, n3: int):\n    m = n + n2\n    return m * n3" in program.code
    assert len(set(program.inputs)) == MAX_INPUTS


@pytest.mark.parametrize(
    "folder", sorted(path.parent for path in OVERRIDES.glob("*/proving.toml")), ids=lambda f: f.name
)
def test_every_shipped_override_has_been_run_and_stands(folder):
    assert read_plan(folder).environments
    records = read_records(folder)
    verdicts = {rule.old: records.get(rule_key(rule)) for rule, _ in read_overrides(folder).rules}
    assert [old for old, record in verdicts.items() if not record or record.verdict is Verdict.REFUTED] == []
