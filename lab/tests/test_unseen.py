import sys
from pathlib import Path

from codemend_lab.unseen.scoring import Found, score
from codemend_lab.unseen.subjects import Subject, read_subjects
from codemend_lab.unseen.truth import Warned, record

LIBRARY = """
import warnings

def old(x=None):
    warnings.warn("old is deprecated", DeprecationWarning, stacklevel=2)

def odd():
    warnings.warn("the result will change", FutureWarning)

def noisy():
    warnings.warn("something else")
"""
TESTS = """import warnings, acme, pytest

def test_it():
    with pytest.warns(DeprecationWarning):
        acme.old(
            1,
        )
    acme.odd()
    acme.noisy()
    warnings.warn("the test's own", DeprecationWarning)
"""


def test_the_librarys_warnings_are_recorded_on_the_tests_lines(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    folder.mkdir()
    (tmp_path / "acme.py").write_text(LIBRARY)
    (folder / "test_acme.py").write_text(TESTS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    subject = Subject("acme", "1.0", "acme", "fresh", "", "", (), (), behaviour=("will change",))
    assert record(subject, Path(sys.executable), folder) == [
        Warned("test_acme.py", 5, 7, ("old is deprecated",), False),
        Warned("test_acme.py", 8, 8, ("the result will change",), True),
    ]


def test_findings_are_matched_by_line_and_the_rest_count_as_wrong_unless_read():
    found, missed, behaviour = Warned("a", 1, 3, (), False), Warned("a", 5, 5, (), False), Warned("a", 7, 7, (), True)
    findings = [Found("a", 2, "x"), Found("b", 5, "read"), Found("b", 6, "y"), Found("b", 7, "y")]
    result = score([found, missed, behaviour], findings, right=["read", "b:6"])
    assert (result.found, result.missed, result.behaviour) == ((found,), (missed,), (behaviour,))
    assert [*result.confirmed, *result.read_right, *result.wrong] == findings
    assert len(result.wrong) == 1


def test_five_libraries_are_tuned_on_and_five_are_fresh():
    assert sorted(subject.group for subject in read_subjects()) == ["fresh"] * 5 + ["tuned"] * 5
