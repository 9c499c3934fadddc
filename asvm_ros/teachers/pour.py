"""Synthetic takes of pouring: a script guides the motion, and then shakes the arm while it carries."""

from math import pi, sin
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from asvm_ros.arrays import minimum_jerk
from asvm_ros.demos.write import write_bag
from asvm_ros.motion.poses import compose, inverse_pose
from asvm_ros.sim.loop import Loop
from asvm_ros.sim.venues.pour import SETTING
from asvm_ros.skills.pourer import Pourer
from asvm_ros.skills.teaching import teach
from asvm_ros.teachers.tape import Tape

CARRY, TILT = np.array([0.0, 0.5, 0.12]), 1.3  # m; rad about the hand's axis
CARRIED_BY, SECONDS = 0.55, 9.0  # the stage at which the tilt starts; of the whole motion
SHAKE, SHAKE_RATE = 70.0, 2.0  # N, Hz


def write_takes(folder: Path, seed: int = 0, shaken: tuple[int, ...] = (0, 1, 2)) -> None:
    """Three guided takes; then a run for each axis, which is shaken along it, and leant on steadily as it pours."""
    rng, loop = np.random.default_rng(seed), Loop(SETTING)
    start = compose(inverse_pose(loop.percept.fixed_frame), loop.percept.tool)
    for number in range(3):
        times = np.arange(0, (seconds := SECONDS * rng.uniform(0.9, 1.1)) + 0.6, 0.01)
        stage = (times[:, None] - 0.3) / seconds
        carried, tilted = (
            minimum_jerk(np.clip(x, 0, 1)) for x in (stage / CARRIED_BY, (stage - CARRIED_BY) / (1 - CARRIED_BY))
        )
        places = start[:3] + carried * CARRY + np.sin(pi * carried) * rng.normal(0, 0.015, 3)
        turns = Rotation.from_quat(start[3:]) * Rotation.from_rotvec(tilted * [0, 0, TILT])
        poses = np.hstack([rng.normal(places, 1e-4), turns.as_quat()])
        write_bag(folder / f"guided{number}", {"/asvm/ee_pose": (1 + times, poses)})
    stiff = teach("pour", folder)
    for axis in shaken:
        loop.driver = pourer = Pourer(stiff, loop.kinematics)
        loop.reset()
        tape = Tape(loop)
        while pourer.stage != 1.0 and loop.world.time < 3 * SECONDS:
            now, shake = pourer.stage or 0.0, SHAKE * sin(2 * pi * SHAKE_RATE * loop.world.time)
            loop.world.push(np.eye(6)[axis] * (shake * (0 < now < CARRIED_BY) + SHAKE * (0.72 < now < 0.92)))
            loop.run(0.005)
        tape.save(folder / f"shaken{axis}")
