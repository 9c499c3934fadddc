"""The whole job that `asvm train` and the trainer node do: folder in, model file out."""

from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from asvm_ros.arrays import arc_length, lengths
from asvm_ros.demos.options import Reading
from asvm_ros.demos.read import holds_takes, usable_takes
from asvm_ros.demos.take import Take
from asvm_ros.errors import TrainingError
from asvm_ros.files import user_path
from asvm_ros.learning.audit import find_traps, take_errors
from asvm_ros.learning.correction import resized, with_corrections
from asvm_ros.learning.training import train
from asvm_ros.motion.archive import check_destination
from asvm_ros.motion.model import Model
from asvm_ros.progress import Progress
from asvm_ros.robot.description import Robot
from asvm_ros.skills.teaching import learn_skill

BADLY = 0.05  # of a take's length, as its mean distance from the model's path


class Job(NamedTuple):
    demos: str
    model: str  # the file to write
    reading: Reading = Reading()
    skill: str = ""  # reaching, if none
    reuse: str = ""  # the takes of another object
    robot: Robot = Robot()  # whose hand took them


def train_to_file(job: Job, progress: Progress, **options: Any) -> dict[str, Any]:
    """Returns a summary of the data and the model, fit for JSON. `options` are those of `train`."""
    check_destination(user_path(job.model))
    if not job.skill:
        return _train_reaching(job, progress, options)
    start = perf_counter()
    skill, left_out = learn_skill(job.skill, job.demos, job.reading, job.reuse)
    skill.save(job.model)
    return {
        "model": job.model,
        "skill": job.skill,
        "takes": len(skill.takes),
        "left_out": left_out,
        "training_s": round(perf_counter() - start, 3),
        "facts": skill.facts(),
    }


def _train_reaching(job: Job, progress: Progress, options: dict[str, Any]) -> dict[str, Any]:
    start = perf_counter()
    takes, left_out = _takes(job, lambda step, done: progress(step, done / 2))
    read = perf_counter()
    try:
        model = train(takes, progress=lambda step, done: progress(step, (1 + done) / 2), **options)
    except TrainingError as error:
        raise TrainingError(f"{job.demos}: {error}") from error
    model.save(job.model)
    traps, takes = {} if model.certified else find_traps(model), with_corrections(takes)
    return {
        "model": job.model,
        "takes": len(takes),
        "left_out": left_out,
        "frame": "object" if model.in_object_frame else "fixed",
        "reading_s": round(read - start, 3),
        "training_s": round(perf_counter() - read, 3),
        "grasps": [_summary(model, index, takes) for index in range(len(model.parts))],
        "certified": model.certified,
        "dead_ends": {name: places[0].round(3).tolist() for name, places in traps.items() if len(places)},
    }


def _takes(job: Job, progress: Progress) -> tuple[list[Take], list[str]]:
    if not job.reuse:
        return usable_takes(job.demos, job.reading, progress)
    old, left_out = usable_takes(job.reuse, job.reading, progress)
    new, also_left_out = usable_takes(job.demos, job.reading, progress) if holds_takes(job.demos) else ([], [])
    return resized(old, new, job.robot) + new, left_out + also_left_out


def _summary(model: Model, index: int, takes: list[Take]) -> dict[str, Any]:
    grasp = model.parts[index]
    takes = [take for take in takes if take.grasp == grasp.name]
    errors = zip(takes, take_errors(model, index), strict=True)
    ends = np.array([take.positions[-1] for take in takes])
    attractor = grasp.potential.attractor[: ends.shape[1]]
    return {
        "name": grasp.name,
        "takes": [take.source for take in takes],
        "grouped": any(take.grouped for take in takes),
        "corrections": sum(take.correction > 0 for take in takes),
        "duration_s": round(float(np.median([take.times[-1] for take in takes])), 2),
        "attractor": attractor.round(4).tolist(),
        "end_spread_mm": round(1e3 * float(lengths(ends - attractor).max()), 1),
        "followed_badly_mm": {
            take.source: round(1e3 * error) for take, error in errors if error > BADLY * arc_length(take.positions)[-1]
        },
        "sigma": round(grasp.potential.sigma, 4),
        "support_vectors": grasp.potential.terms.shape[1],
    }
