import random

import pytest

from codemend.catalog.packfile import dump_pack
from codemend.catalog.rule import Proof, Witness
from codemend.errors import CodemendError
from codemend.learn.build import build_pack
from codemend.learn.survey import survey_release

NEW = "def fetch(path): return open(path).read()\n"
PLAIN = NEW + "def load(path): return open(path).read()\n"
SHIM = NEW + "def load(path):\n    warnings.warn('load is deprecated', DeprecationWarning)\n    return fetch(path)\n"


def warning(message, signature="load(path)", condition="True"):
    warn = f"warnings.warn({message!r}, FutureWarning)"
    return f"def {signature}:\n    if {condition}:\n        {warn}\n    return len(path)\n"


def lives(pack):
    return {rule.symbol: (rule.since, rule.removed, rule.until) for rule in pack.rules}


def test_three_witnesses_make_one_rule(learn):
    pack = learn(
        {"1.0.3": PLAIN, "1.1.2": SHIM, "1.2.0": SHIM, "2.0.1": NEW},
        ("1.1.0", "`load()` is deprecated. Use `fetch()` instead."),
    )
    (rule,) = pack.rules
    assert (rule.symbol, rule.since, rule.removed, rule.until) == ("acme.load", "1.1", "2.0", None)
    assert rule.new.startswith("acme.fetch")
    assert (rule.proof, rule.available) == (Proof.SHIM, None)
    assert rule.witnesses == (Witness.NOTES, Witness.MARKER, Witness.API)
    assert rule.url == "https://acme.test/notes"
    assert (pack.modules, pack.versions) == (("acme",), ("1.0.3", "1.1.2", "1.2.0", "2.0.1"))


def test_a_replacement_is_available_from_its_own_release(learn):
    pack = learn({"1.0": "def load(path): ...", "1.1": PLAIN, "1.2": SHIM})
    assert [(rule.since, rule.available) for rule in pack.rules] == [("1.2", "1.1")]


def test_a_stated_version_yields_to_a_release_that_does_not_warn(learn):
    stating = warning("load is deprecated since version 1.0")
    assert lives(learn({"1.0": PLAIN, "1.1": PLAIN, "1.2": stating}))["acme.load"][0] == "1.2"


def test_a_note_dates_what_happened_between_the_releases_read(learn):
    pack = learn({"1.0": PLAIN, "1.5": SHIM}, ("1.3.0", "`acme.load()` is deprecated."))
    assert lives(pack) == {"acme.load": ("1.3", None, None)}


def test_a_withdrawn_deprecation_ends(learn):
    assert lives(learn({"1.0": PLAIN, "1.1": SHIM, "1.2": PLAIN})) == {"acme.load": ("1.1", None, "1.2")}


def test_a_name_that_comes_back_is_valid_again(learn):
    assert lives(learn({"1.0": SHIM, "1.1": NEW, "2.0": PLAIN})) == {"acme.load": ("1.0", "1.1", "2.0")}


def test_an_announced_removal_counts_until_a_release_contradicts_it(learn):
    doomed = warning("load is deprecated and will be removed in version 2.0")
    assert lives(learn({"1.0": doomed}))["acme.load"][1] == "2.0"
    assert lives(learn({"1.0": doomed, "2.0": doomed}))["acme.load"][1] is None


def test_a_name_that_falls_silent_early_among_generated_names_is_not_removed(learn):
    doomed = warning("load is deprecated and will be removed in version 2.0")
    pack = learn({"1.0": doomed, "1.1": NEW + "globals().update(make())"})
    assert lives(pack) == {"acme.load": ("1.0", None, "1.1")}


def test_a_changed_default_ends_with_its_warning(learn):
    changing = warning("The default of mode will change", "load(path, mode=None)", "mode is None")
    pack = learn({"1.0": changing, "2.0": "def load(path, mode='b'): ..."})
    assert lives(pack)["acme.load(mode)"] == ("1.0", None, "2.0")
    assert any(rule.absent == ("mode",) for rule in pack.rules)


@pytest.mark.parametrize(
    ("message", "life"),
    [
        ("mode='U' is deprecated and will be removed", ("1.0", "2.0", None)),
        ("mode='U' is deprecated and will be interpreted as upper case", ("1.0", None, "2.0")),
    ],
)
def test_a_value_is_refused_or_means_something_new(learn, message, life):
    before = warning(message, "load(path, mode='r')", "mode == 'U'")
    assert lives(learn({"1.0": before, "2.0": "def load(path, mode='r'): ..."})) == {"acme.load(mode='U')": life}


def test_a_private_base_puts_its_rule_on_each_public_subclass(learn):
    core = """
        class _Base:
            def first(self):
                warnings.warn("first is deprecated", FutureWarning)
        class Table(_Base): ...
        class Column(_Base): ...
    """
    pack = learn({"1.0": {"acme/__init__.py": "from acme._core import Table, Column", "acme/_core.py": core}})
    assert set(lives(pack)) == {"acme.Table.first", "acme.Column.first"}


def test_an_override_that_does_not_warn_is_left_alone(learn):
    core = """
        class _Base:
            def row(self):
                '''.. deprecated:: 1.0

                   `row` is deprecated.'''
                warnings.warn("row is deprecated", FutureWarning)
        class Array(_Base): ...
        class Matrix(_Base):
            def row(self): ...
    """
    pack = learn({"1.0": {"acme/__init__.py": "from acme._core import Array, Matrix", "acme/_core.py": core}})
    assert set(lives(pack)) == {"acme.Array.row"}


def test_a_warning_alias_leaves_its_target_alone(learn):
    source = NEW + (
        "def __getattr__(name):\n"
        "    if name == 'load':\n"
        "        warnings.warn('load is deprecated', DeprecationWarning)\n"
        "        return fetch\n"
        "    raise AttributeError(name)\n"
    )
    assert set(lives(learn({"1.0": source}))) == {"acme.load"}


def test_advice_is_no_fix_unless_it_is_the_same_thing(learn):
    (advised,) = learn({"1.0": NEW + warning("load() is deprecated. Use fetch() instead.")}).rules
    (renamed,) = learn({"1.0": NEW + warning("load() is deprecated: it has been renamed to fetch().")}).rules
    assert (advised.replacement, advised.new) == ("acme.fetch", None)
    assert (renamed.new, renamed.proof) == ("acme.fetch", None)


def test_advice_that_does_not_exist_is_dropped(learn):
    (rule,) = learn({"1.0": warning("load() is deprecated. Use fetch() instead.")}).rules
    assert rule.replacement is None


def test_a_plain_note_needs_no_warning(learn):
    pack = learn({"1.0": PLAIN, "1.1": PLAIN}, ("1.1.0", "Deprecated `acme.load()`. Use `acme.fetch()` instead."))
    assert [(r.symbol, r.since, r.replacement) for r in pack.rules] == [("acme.load", "1.1", "acme.fetch")]


@pytest.mark.parametrize("text", ["Deprecated `acme.load()` for folders.", "`acme.load()` is deprecated on Windows."])
def test_a_note_about_one_use_leaves_the_name_alone(learn, text):
    assert not learn({"1.0": PLAIN, "1.1": PLAIN}, ("1.1.0", text)).rules


def test_a_note_tells_of_what_went_before_the_oldest_release(learn):
    pack = learn({"1.0": NEW}, ("0.5.0", "`acme.load()` is deprecated. Use `acme.fetch()` instead."))
    assert [(r.symbol, r.since, r.replacement) for r in pack.rules] == [("acme.load", "0.5", "acme.fetch")]


def test_a_plain_function_that_goes_is_removed(learn):
    assert lives(learn({"1.0": PLAIN, "2.0": NEW})) == {"acme.load": (None, "2.0", None)}


def test_absence_where_names_are_generated_needs_a_note(learn):
    releases = {"1.0": PLAIN, "2.0": NEW + "globals().update(make())"}
    assert not learn(releases).rules
    assert lives(learn(releases, ("2.0.0", "Removed `acme.load()`."))) == {"acme.load": (None, "2.0", None)}


def test_a_parameter_that_moves_into_kwargs_is_not_removed(learn):
    before = "def load(path, cache=True): ..."
    assert not learn({"1.0": before, "2.0": "def load(path, **options): ..."}).rules
    assert lives(learn({"1.0": before, "2.0": "def load(path): ..."})) == {"acme.load(cache)": (None, "2.0", None)}


def test_parameters_that_become_keyword_only_get_their_keyword(learn):
    (rule,) = learn({"1.0": "def load(path, mode, size): ...", "2.0": "def load(path, *, mode, size): ..."}).rules
    assert (rule.symbol, rule.removed) == ("acme.load(mode)", "2.0")
    assert (rule.old, rule.new) == ("acme.load(path, mode, **rest)", "acme.load(path, mode=mode, **rest)")


def test_a_note_replaces_one_word_with_another(learn):
    text = "Deprecated `mode='U'` in `acme.load()`. Use `mode='r'` instead, which is equivalent."
    (rule,) = learn({"1.0": "def load(path, mode='r'): ..."}, ("1.0.0", text)).rules
    assert (rule.symbol, rule.new, rule.proof) == ("acme.load(mode='U')", "acme.load(mode='r', **rest)", None)


def test_an_alias_that_goes_is_proved(learn):
    (rule,) = learn({"1.0": NEW + "load = fetch", "2.0": NEW}).rules
    assert (rule.old, rule.new, rule.proof) == ("acme.load", "acme.fetch", Proof.SHIM)


def test_a_fix_that_a_third_party_may_not_ship_is_left_out(learn):
    source = (
        "import os\ndef load(c):\n    warnings.warn('load is deprecated', DeprecationWarning)\n    return os.system(c)"
    )
    assert [rule.new for rule in learn({"1.0": source}).rules] == [None]


def test_a_shim_for_something_that_goes_too_is_no_fix(learn):
    doomed = warning("fetch is deprecated", "fetch(path)") + SHIM.removeprefix(NEW)
    assert [rule.new for rule in learn({"1.0": doomed, "2.0": "def other(): ..."}).rules] == [None, None]


def test_a_position_that_is_valid_again_is_no_longer_reported(learn):
    shim = warning("Passing mode by position is deprecated", "load(path, *args, mode=None)", "args")
    releases = {"1.0": "def load(path, mode=None): ...", "1.1": shim, "1.2": "def load(path, *, mode=None): ..."}
    pack = learn(releases | {"2.0": "def load(path, size=None, *, mode=None): ..."})
    assert lives(pack) == {"acme.load(mode)": ("1.1", "1.2", "2.0")}


def test_each_release_keeps_the_fix_that_its_own_shim_proves(learn):
    second = SHIM.replace("fetch", "read") + NEW
    pack = learn({"1.0": SHIM, "1.1": SHIM, "1.2": second})
    assert [(r.new, r.available, r.until) for r in pack.rules] == [
        ("acme.fetch", None, "1.2"),
        ("acme.read", "1.2", None),
    ]


def test_a_parameter_that_becomes_a_star_is_not_removed(learn):
    assert not learn({"1.0": "def where(clause): ...", "2.0": "def where(*clause): ..."}).rules


def test_a_default_that_goes_is_a_removal(learn):
    changing = warning("The default of mode will go", "load(path, mode=None)", "mode is None")
    assert lives(learn({"1.0": changing, "2.0": "def load(path, mode): ..."}))["acme.load(mode)"] == (
        "1.0",
        "2.0",
        None,
    )


def test_a_silent_renaming_of_a_parameter_is_not_a_removal(learn):
    assert not learn({"1.0": "def draw(seed=0): ...", "2.0": "@bridge('seed')\ndef draw(rng=0): ..."}).rules


def test_the_order_of_releases_does_not_matter(release):
    surveys = [survey_release(release(v, source)) for v, source in [("1.0", PLAIN), ("1.1", SHIM), ("2.0", NEW)]]
    shuffled = [random.Random(seed).sample(surveys, 3) for seed in range(4)]
    assert len({dump_pack(build_pack("acme", order)) for order in shuffled}) == 1


def test_a_release_without_modules_is_an_error(learn):
    with pytest.raises(CodemendError, match="no public Python module"):
        learn({"1.0": {"README.md": "acme"}})
