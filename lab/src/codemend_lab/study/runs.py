"""Keep each fold's predictions on disk, so that a study can stop and go on."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from codemend.project.writing import write_file
from codemend_lab.study.folds import Fold
from codemend_lab.study.predictions import Prediction, System


@dataclass(frozen=True, slots=True)
class Run:
    """One system's predictions for one fold's test notes, and the processor time that they took."""

    predictions: tuple[Prediction, ...]
    seconds: float

    @classmethod
    def of(cls, system: System, fold: Fold) -> "Run":
        start = time.process_time()
        predictions = tuple(system.predict(fold))
        return cls(predictions, time.process_time() - start)

    @classmethod
    def read(cls, path: Path) -> "Run":
        record = json.loads(path.read_bytes())
        predictions = (
            Prediction(tuple(map(tuple, each["pairs"])), tuple(map(tuple, each["choices"])))
            for each in record["predictions"]
        )
        return cls(tuple(predictions), record["seconds"])

    def write(self, path: Path) -> None:
        write_file(path, json.dumps(asdict(self)).encode())


def run_path(cache: Path, system: str, basis: object, fold: Fold) -> Path:
    """Name a run by its notes and labels, and by `basis`: all else that its predictions depend on."""
    return cache / system / f"{hashlib.sha256(repr((basis, fold)).encode()).hexdigest()[:16]}.json"
