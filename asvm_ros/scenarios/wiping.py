"""The scenario `constrained`: strokes over a plane, by an arm that cannot follow them exactly."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from asvm_ros.arrays import Array, lengths
from asvm_ros.demos.read import read_demos
from asvm_ros.errors import ModelError
from asvm_ros.learning.training import train
from asvm_ros.motion.grasp import Grasp
from asvm_ros.motion.model import Model
from asvm_ros.motion.poses import compose, to_local
from asvm_ros.robot.ik import LIMIT_MARGIN, InverseKinematics
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.scenarios.batches import success_rates
from asvm_ros.scenarios.scenario import Scenario
from asvm_ros.sim.loop import Watch
from asvm_ros.sim.setting import EMPTY
from asvm_ros.sim.simulation import Simulation
from asvm_ros.skills.catalogue import load_for_robot
from asvm_ros.teachers.wipe import DOWN, write_takes

STRETCH, ALLOWED_SHARE = (0.12, 0.25), (0.3, 0.7)  # m further out; of the way that a joint would have to go
SHOULDER_AND_ELBOW = 4, 6
KEPT, SECONDS = 0.01, 5.0  # m from the plane; of an episode


class Wipe(NamedTuple):
    kind: str
    error: float  # m from the takes' plane, RMS
    worst: float
    left: float  # m from the goal at the end

    @property
    def succeeded(self) -> bool:
        return self.worst < KEPT


def _start_with_limits(simulation: Simulation, part: Grasp, kind: str, rng: Generator) -> None:
    """The base is parked. Either the goal is further out, or a joint's range ends on the way."""
    kinematics = Kinematics(simulation.robot)
    kinematics.lower[:3], kinematics.upper[:3] = -LIMIT_MARGIN, LIMIT_MARGIN
    simulation.ik = InverseKinematics(kinematics)
    simulation.reset()
    simulation.reacher.restrict(part.name)
    frame, turn = simulation.percept.fixed_frame, DOWN if part.orientation is None else part.orientation
    if kind == "stretch":
        frame[0] += rng.uniform(*STRETCH)
    start = part.takes[rng.integers(len(part.takes)), 0]
    q = simulation.posture_at(compose(frame, np.append(start, turn)), simulation.world.q)
    if kind == "joint limit":
        way = simulation.posture_at(compose(frame, np.append(part.pose[:3], turn)), q) - q
        bounds = kinematics.upper if way[joint := rng.choice(SHOULDER_AND_ELBOW)] > 0 else kinematics.lower
        bounds[joint] = q[joint] + rng.uniform(*ALLOWED_SHARE) * way[joint] + np.sign(way[joint]) * LIMIT_MARGIN
        simulation.ik = InverseKinematics(kinematics)
    simulation.world.reset(q)


def _wipe(simulation: Simulation, rng: Generator, weighted: bool) -> Wipe:
    kind, simulation.variance_weighted = ("stretch", "joint limit")[rng.integers(2)], weighted
    part = simulation.model.parts[rng.integers(len(simulation.model.parts))]
    _start_with_limits(simulation, part, kind, rng)
    points, places = part.takes.reshape(-1, 3), list[Array]()
    while simulation.world.time < SECONDS:
        simulation.run(0.01)
        places.append(np.array(to_local(simulation.model_frame, tuple(simulation.world.tool_pose[:3]))))
    errors = np.abs((places - points.mean(axis=0)) @ np.linalg.eigh(np.cov(points.T))[1][:, 0])
    left = float(lengths(places[-1] - part.pose[:3]))
    return Wipe(kind, float(np.sqrt(np.mean(errors**2))), float(errors.max()), left)


def _episodes(model: Model, seed: int, baseline: str, watch: Watch | None, numbers: range) -> list[Wipe]:
    simulation = Simulation(model, watch, EMPTY)
    return [_wipe(simulation, np.random.default_rng([seed, number]), not baseline) for number in numbers]


def _summarise(ours: list[Wipe], plain: list[Wipe]) -> dict[str, Any]:
    errors, lefts = (
        [1e3 * np.mean([getattr(w, name) for w in each]) for each in (ours, plain)] for name in ("error", "left")
    )
    return success_rates(ours, plain) | {
        "error_mm": round(errors[0], 2),
        "baseline_error_mm": round(errors[1], 2),
        "error_ratio": round(errors[0] / errors[1], 3),
        "short_of_the_goal_mm": round(lefts[0], 1),
        "baseline_short_of_the_goal_mm": round(lefts[1], 1),
    }


def scenario(name: str, path: str | None) -> Scenario:
    if path:
        model = load_for_robot(path, "")
        if model.in_object_frame or any(part.spread is None for part in model.parts):
            raise ModelError(f"{path}: the scenario {name} needs takes with no object, at least three for each grasp")
    else:
        with TemporaryDirectory() as folder:
            write_takes(Path(folder))
            model = train(read_demos(folder))
    return Scenario(partial(_episodes, model), _summarise)
