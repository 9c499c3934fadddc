"""Synthetic takes of holding: a scripted person moves the object in the robot's hand."""

from math import radians
from pathlib import Path

import numpy as np

from asvm_ros.arrays import Array, minimum_jerk
from asvm_ros.motion.poses import displacement, quaternion_at, rotated
from asvm_ros.sim.guidance import soften_fingers
from asvm_ros.sim.loop import Idle, Loop
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.sim.venues.hold import SETTING
from asvm_ros.skills.hold import PRESSURE
from asvm_ros.skills.holder import Holder
from asvm_ros.skills.teaching import teach
from asvm_ros.teachers.tape import Tape

# The person's grip is a spring across the fingers, and one about the hand's axis; along the other axes it only tugs.
SHIFTING, TWISTING = (1000.0, 10.0), (2.0, 0.02)  # N/m and N·s/m; N·m/rad and N·m·s/rad
SHIFT, TWIST = 0.015, radians(15)  # m and rad, at most
ROUNDS = (0.5, 1.0)  # shares of SHIFT and TWIST that each round of teaching goes to


def move_object(loop: Loop, goals: Array, seconds: Array) -> float:
    """Through rows of shift, twist and two tugs, and back; then the person lets go. Returns the peak finger force."""
    world, peak = loop.world, 0.0
    rest, axes = world.object_pose, np.array([rotated(quaternion_at(world.tool_pose, 3), tuple(e)) for e in np.eye(3)])
    stations, before = np.vstack([np.zeros(4), goals, np.zeros(4)]), np.zeros(2)
    for start, goal, time in zip(stations[:-1], stations[1:], seconds, strict=True):
        for wanted in start + minimum_jerk(np.linspace(0, 1, round(time / TIMESTEP)))[:, None] * (goal - start):
            moved = displacement(rest, world.object_pose)
            stretch = wanted[:2] - (moved[:3] @ axes[1], moved[3:] @ axes[2])
            (shift, twist), (shifting, twisting), before = stretch, (stretch - before) / TIMESTEP, stretch
            force = (wanted[2], SHIFTING[0] * shift + SHIFTING[1] * shifting, wanted[3]) @ axes
            world.push_object(force, (TWISTING[0] * twist + TWISTING[1] * twisting) * axes[2])
            loop.tick()
            peak = max(peak, loop.sensors.true_touch()[:, PRESSURE].max())
    world.push_object(np.zeros(3), np.zeros(3))
    return peak


def teach_a_round(loop: Loop, folder: Path, share: float, reuse: Path | str = "") -> float:
    """The teacher takes the object round a range's edge, and the robot replays that. Returns the teacher's time."""
    corners = share * np.array([[1, 0], [1, 1], [-1, 1], [-1, -1], [1, -1], [0, 1], [0, -1]]) * [SHIFT, TWIST]
    goals = np.hstack([corners, 0 * corners])[: len(corners) * bool(share)]
    loop.driver, number = Idle(), len(list(folder.glob("*")))
    loop.reset()
    loop.watch = lambda loop: soften_fingers(loop.world)
    loop.run(0.2)
    tape, seconds = Tape(loop), np.ones(len(goals) + 1)
    move_object(loop, goals, seconds)
    tape.save(folder / f"take{number:02d}")
    loop.watch, skill = None, teach("hold", folder, reuse=reuse)
    if len(skill.postures):
        loop.driver = Holder(skill, loop.kinematics)
        loop.reset()
        tape = Tape(loop)
        loop.run(60.0, lambda: loop.command.status == "arrived")
        tape.save(folder / f"take{number + 1:02d}")
    return float(seconds.sum())


def write_takes(folder: Path) -> None:
    loop = Loop(SETTING)
    for share in ROUNDS:
        teach_a_round(loop, folder, share)
