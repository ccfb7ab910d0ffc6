"""Shipped models: plain arrays in `NAME.npz`, beside a manifest in `NAME.json` that says how they were made."""

import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from codemend.errors import CodemendError

FORMAT = 1
SHIPPED = Path(__file__).parent

Arrays: TypeAlias = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, slots=True)
class Manifest:
    """Where a model came from. `feature_version` names the features that its arrays expect."""

    feature_version: int
    data_hash: str
    seed: int
    command: str
    scores: Mapping[str, Any]
    format: int = FORMAT


def load(name: str, feature_version: int, folder: Path = SHIPPED) -> tuple[Arrays, Manifest]:
    """Read a model, refusing one that was trained on other features. Nothing in it is executed."""
    try:
        manifest = Manifest(**json.loads((folder / f"{name}.json").read_bytes()))
        with (folder / f"{name}.npz").open("rb") as stream, np.load(stream, allow_pickle=False) as archive:
            arrays = dict(archive)
    except (OSError, EOFError, ValueError, TypeError, zipfile.BadZipFile) as error:
        raise CodemendError(f"cannot read the {name} model in {folder} ({error}); reinstall codemend") from error
    if (manifest.format, manifest.feature_version) != (FORMAT, feature_version):
        raise CodemendError(
            f"the {name} model has format {manifest.format} and feature version {manifest.feature_version}, "
            f"but this code needs {FORMAT} and {feature_version}; train it again with `{manifest.command}`"
        )
    return arrays, manifest


def save(name: str, arrays: Arrays, manifest: Manifest, folder: Path = SHIPPED) -> None:
    """Write a model so that `load` reads it."""
    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(folder / f"{name}.npz", **dict[str, Any](arrays))
    (folder / f"{name}.json").write_text(json.dumps(asdict(manifest), indent=2) + "\n", encoding="utf-8")
