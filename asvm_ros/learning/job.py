"""The whole job that `asvm train` and the trainer node do: folder in, model file out."""

from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from asvm_ros.arrays import lengths
from asvm_ros.demos.options import Reading
from asvm_ros.demos.read import usable_takes
from asvm_ros.demos.take import Take
from asvm_ros.errors import TrainingError
from asvm_ros.learning.audit import find_traps
from asvm_ros.learning.training import train
from asvm_ros.motion.grasp import Grasp
from asvm_ros.motion.model_file import check_destination
from asvm_ros.progress import Progress


def train_to_file(demos: str, model_path: str, reading: Reading, progress: Progress, **options: Any) -> dict[str, Any]:
    """Returns a summary of the data and the model, fit for JSON."""
    check_destination(Path(model_path).expanduser())
    start = perf_counter()
    takes, left_out = usable_takes(demos, reading, lambda step, done: progress(step, done / 2))
    read = perf_counter()
    try:
        model = train(takes, progress=lambda step, done: progress(step, (1 + done) / 2), **options)
    except TrainingError as error:
        raise TrainingError(f"{demos}: {error}") from error
    model.save(model_path)
    traps = {} if model.certified else find_traps(model)
    return {
        "model": model_path,
        "takes": len(takes),
        "left_out": left_out,
        "frame": "object" if model.in_object_frame else "fixed",
        "reading_s": round(read - start, 3),
        "training_s": round(perf_counter() - read, 3),
        "grasps": [_summary(part, [take for take in takes if take.grasp == part.name]) for part in model.parts],
        "certified": model.certified,
        "dead_ends": {name: places[0].round(3).tolist() for name, places in traps.items() if len(places)},
    }


def _summary(grasp: Grasp, takes: list[Take]) -> dict[str, Any]:
    ends = np.array([take.positions[-1] for take in takes])
    attractor = grasp.potential.attractor[: ends.shape[1]]
    return {
        "name": grasp.name,
        "takes": [take.source for take in takes],
        "grouped": any(take.grouped for take in takes),
        "duration_s": round(float(np.median([take.times[-1] for take in takes])), 2),
        "attractor": attractor.round(4).tolist(),
        "end_spread_mm": round(1e3 * float(lengths(ends - attractor).max()), 1),
        "sigma": round(grasp.potential.sigma, 4),
        "support_vectors": grasp.potential.terms.shape[1],
    }
