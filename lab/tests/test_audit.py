from packaging.version import Version

from codemend.catalog.pack import Pack
from codemend.catalog.rule import Rule
from codemend.learn.modules import Modules
from codemend.learn.release import Release
from codemend.learn.survey import survey_release
from codemend.learn.timeline import history_of
from codemend_lab.auditing.coverage import Kind, Rules, distinct, judge
from codemend_lab.auditing.sites import find_sites
from codemend_lab.commands.audit import table

SOURCE = b"""
import warnings

def _warn_old(name):
    warnings.warn(f"{name} is deprecated", FutureWarning)

def ruled():
    _warn_old("ruled")

def forgotten():
    _warn_old("forgotten")

def read(path, mode=None):
    if mode == "U":
        warnings.warn("going", FutureWarning)
    if path.is_old():
        warnings.warn("going", FutureWarning)
    warnings.warn("slow", RuntimeWarning)
    warnings.simplefilter("ignore", FutureWarning)

def _inner():
    warnings.warn("going", FutureWarning)
"""


def test_each_place_is_counted_once_and_judged_by_the_pack():
    releases = [Release("acme", Version(version), {"acme/__init__.py": SOURCE}) for version in ("1.0", "2.0")]
    surveys = [survey_release(release) for release in releases]
    symbols = ["acme.ruled", "acme.read(mode='U')"]
    rules = Rules(Pack("acme", ("acme",), rules=tuple(Rule(symbol, symbol) for symbol in symbols)))
    verdicts = distinct(
        verdict
        for release, survey, version in zip(releases, surveys, history_of(surveys).versions, strict=True)
        for verdict in judge(find_sites(Modules(release)), survey.markers, history_of(surveys), version, rules)
    )
    assert [(verdict.site.owner, verdict.kind, verdict.covered) for verdict in verdicts] == [
        ("acme.ruled", Kind.NAME, True),
        ("acme.forgotten", Kind.NAME, False),
        ("acme.read", Kind.VALUE, True),
        ("acme.read", Kind.BEHAVIOUR, False),
        ("acme._inner", Kind.PRIVATE, False),
    ]
    assert table({"acme": verdicts}).endswith("| acme | 1/2 | 0/0 | 0/0 | 1/1 | 0/0 | 66.7% of 3 | 1 | 1 |")
