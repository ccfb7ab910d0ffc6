import sys

from codemend_lab.real import trial

TESTS = """
import warnings

def test_warns():
    value = (1,
             warnings.warn("old() is deprecated", DeprecationWarning))

def test_depends_on_data():
    warnings.warn("these rows will change", FutureWarning)
    warnings.warn("merely odd", UserWarning)
    assert False
"""


def test_warnings_are_placed_on_statements_and_behaviour_is_set_apart(tmp_path):
    root = tmp_path / "project"
    root.mkdir()
    (root / "test_it.py").write_text(TESTS)
    run = trial.run_tests(trial.Project("it", "", "", ["test_it.py"]), sys.executable, root, tmp_path)
    assert run.passed == {"test_it.py::test_warns"}
    assert set(run.warned) == {("test_it.py", 5), ("test_it.py", 9)}
    assert trial.named(run, ["rows will change"]) == {("test_it.py", 5): "old() is deprecated"}
