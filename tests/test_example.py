import shutil
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[1] / "examples" / "survey"


def codemend(folder, *arguments):
    command = [sys.executable, "-m", "codemend", *arguments, "--no-cache", "--output-format=concise"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_shipped_packs_upgrade_the_example(tmp_path):
    project = shutil.copytree(EXAMPLE, tmp_path / "survey")
    left = codemend(project, "fix")
    assert (left.returncode, left.stdout.count("\n")) == (1, 1)
    assert "boxplot(labels)" in left.stdout
    data, report = (project / "data.py").read_text(), (project / "report.py").read_text()
    assert "return pd.concat([spring, autumn]).ffill()" in data
    assert 'freq="12h"' in data and "np.nan" in data
    assert ".sum().items()" in report and "nx.from_numpy_array(" in report
    assert "lines.append(" in report
    assert codemend(project, "fix", "--unsafe").returncode == 0
    assert "tick_labels=list(groups)" in (project / "report.py").read_text()
