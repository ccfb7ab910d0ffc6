import numpy as np
import pytest

from codemend import weights
from codemend.errors import CodemendError

MANIFEST = weights.Manifest(feature_version=2, data_hash="ab", seed=0, command="make model", scores={"f1": 1.0})


@pytest.fixture
def folder(tmp_path):
    weights.save("tiny", {"row": np.arange(3)}, MANIFEST, tmp_path)
    return tmp_path


def test_reads_what_was_saved(folder):
    arrays, manifest = weights.load("tiny", 2, folder)
    assert (arrays["row"].tolist(), manifest) == ([0, 1, 2], MANIFEST)


def test_refuses_a_model_of_other_features(folder):
    with pytest.raises(CodemendError, match=r"feature version 2.*make model"):
        weights.load("tiny", 3, folder)


@pytest.mark.parametrize("name", ["tiny.npz", "tiny.json"])
def test_names_a_model_that_is_cut_off(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:40])
    with pytest.raises(CodemendError, match="cannot read the tiny model"):
        weights.load("tiny", 2, folder)


def test_refuses_pickled_arrays(folder):
    np.savez(folder / "tiny.npz", row=np.array([{}], dtype=object))
    with pytest.raises(CodemendError, match="cannot read"):
        weights.load("tiny", 2, folder)
