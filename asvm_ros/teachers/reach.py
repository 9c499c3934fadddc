"""Synthetic takes of an object: a script that moves a hand roughly as a person would."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from asvm_ros.arrays import Array, arc_length, interpolate, lengths, minimum_jerk
from asvm_ros.demos.write import write_bag
from asvm_ros.robot.description import Robot
from asvm_ros.sim import things

HAND_RATE, OBJECT_RATE = 100, 30  # Hz
END_SPREAD, END_TILT = 0.001, np.radians(0.7)  # m and rad, per axis
SHAPING, FINGER_GAP, SQUEEZE = 0.12, 0.008, 0.007  # m: of the way; from each finger at its end; past touching
SWAY, SENSOR_NOISE = 0.01, 1e-4  # m


def write_takes(folder: Path, takes_per_grasp: int = 8, seed: int = 0, thing: things.Thing = things.PITCHER) -> None:
    """A sub-folder per grasp of MCAP bags, which hold the fingers, and the poses of hand and object."""
    rng = np.random.default_rng(seed)
    for name, grasp in thing.true_grasps.items():
        for number in range(takes_per_grasp):
            times, poses = _reach(grasp, 2 * np.pi * number / takes_per_grasp, rng)
            place, turn = (
                things.START[:3] + rng.uniform(-0.2, 0.2, 3),
                Rotation.from_rotvec([0, 0, rng.uniform(-3, 3)]),
            )
            hand = np.hstack([place + turn.apply(poses[:, :3]), (turn * Rotation.from_quat(poses[:, 3:])).as_quat()])
            seen = np.arange(0, times[-1], 1 / OBJECT_RATE)
            held = np.hstack([rng.normal(place, SENSOR_NOISE, (len(seen), 3)), np.tile(turn.as_quat(), (len(seen), 1))])
            topics = {"/asvm/ee_pose": (1 + times, hand), "/asvm/object_pose": (1 + seen, held)}
            topics["/asvm/hand_controller/commands"] = (
                1 + times,
                _fingers(times, poses, thing.widths[name])[:, None],
            )
            write_bag(folder / name / f"take{number:02d}", topics)


def _fingers(times: Array, poses: Array, width: float) -> Array:
    """They close in on the object over the last stretch, and squeeze it once the hand is there."""
    left, touching = lengths(poses[:, :3] - poses[-1, :3]), Robot.finger_travel - width / 2
    since_arrival = times - times[np.argmax(left < 10 * SENSOR_NOISE)]
    shaped = (touching - FINGER_GAP) * minimum_jerk(np.clip(1 - left / SHAPING, 0, 1)) ** 2
    return shaped + (FINGER_GAP + SQUEEZE) * minimum_jerk(np.clip(since_arrival / 0.2, 0, 1))


def _reach(grasp: Array, bearing: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """In the object's frame: wait, curve in from one side onto the approach axis, and rest."""
    across, away = bearing + rng.normal(0, 0.2), rng.uniform(0.4, 1.0)
    start = rng.uniform(0.45, 0.6) * np.array(
        [np.sin(away) * np.cos(across), np.sin(away) * np.sin(across), -np.cos(away)]
    )
    frame = Rotation.from_quat(grasp[3:])
    up = frame.inv().apply([0.0, 0.0, 1.0])
    start -= 2 * min(start @ up, 0.0) * up  # the table is in the way from below
    end = rng.normal(0, END_SPREAD, 3)
    controls = np.array([start, start * [0.4, 0.4, 1], end - [0, 0, rng.uniform(0.25, 0.3)], end])
    s = np.linspace(0, 1, 200)[:, None]
    curve = np.hstack([(1 - s) ** 3, 3 * s * (1 - s) ** 2, 3 * s**2 * (1 - s), s**3]) @ controls
    curve += sum(np.sin(np.pi * k * s) * rng.normal(0, SWAY / k, 3) for k in (1, 2, 3)) * (1 - s)

    wait, duration = rng.uniform(0.3, 0.8), rng.uniform(1.8, 2.6)
    times = np.arange(0, wait + duration + rng.uniform(0.4, 0.8), 1 / HAND_RATE)
    phase = np.clip((times - wait) / duration, 0, 1) ** rng.uniform(0.8, 1.0)
    progress = minimum_jerk(phase)
    along = arc_length(curve)
    positions = rng.normal(interpolate(progress * along[-1], along, curve), SENSOR_NOISE)
    tilts = (1 - progress[:, None]) ** 2 * rng.normal(0, 0.3, 3) + rng.normal(0, END_TILT, 3)
    return times, np.hstack([grasp[:3] + frame.apply(positions), (frame * Rotation.from_rotvec(tilts)).as_quat()])
