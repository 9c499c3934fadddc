"""Corrected runs outweigh the older takes, and carry a skill over to another object (Argall, Sauser and Billard)."""

from dataclasses import replace

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.demos.take import Take
from asvm_ros.errors import DemoError
from asvm_ros.motion.poses import to_world
from asvm_ros.robot.description import Robot

# Deviations: of a correction's end in m; of the new object's size, and of its width from its height, as shares.
END_NOISE, ANY_SIZE, ANY_SHAPE = 0.002, 0.3, 0.05
SIMULATED = Robot()


def with_corrections(takes: list[Take]) -> list[Take]:
    """A grasp's last correction says where it is, and weighs as much as its other takes together, plus one.

    Those are moved there whole, so they keep their shapes and their variance.
    """
    for name, last in _last_corrections(takes).items():
        taught = [take for take in takes if take.grasp == name and not take.correction]
        if not taught:
            raise DemoError(
                f"{last.source}: corrects the grasp {name!r}, which has no takes; add them, or give --reuse"
            )
        shift, weight = last.positions[-1] - _end(taught), sum(take.grasp == name for take in takes)
        for index, take in enumerate(takes := list(takes)):
            if take.grasp == name:
                takes[index] = replace(
                    take,
                    positions=take.positions + (last.positions[-1] - take.positions[-1] if take.correction else shift),
                    orientation=take.orientation if last.orientation is None else last.orientation,
                    weight=weight if take is last else 1.0,
                )
    return takes


def resized(old: list[Take], new: list[Take], robot: Robot = SIMULATED) -> list[Take]:
    """Another object's takes, for one whose size the corrections among `new` reveal. It grows about its origin.

    Every grasp moves with the size, so that one correction can serve for all. Takes that hold no object, or no
    orientation, stay as they are.
    """
    if not all(take.in_object_frame and take.orientation is not None for take in old):
        return old
    points = {name: _grip([take for take in old if take.grasp == name], robot) for name in {t.grasp for t in old}}
    rows, moves = [np.diag([END_NOISE / ANY_SIZE, END_NOISE / ANY_SHAPE])], [np.zeros(2)]
    for name, last in _last_corrections(new).items():
        if name in points:
            rows.append(np.column_stack([points[name], points[name] * [1, 1, -1]]))
            moves.append(_grip([last], robot) - points[name])
    size, shape = np.linalg.lstsq(np.vstack(rows), np.concatenate(moves), rcond=None)[0]
    growth = size + shape * np.array([1, 1, -1])
    return [
        replace(
            take,
            positions=take.positions + growth * points[take.grasp],
            fingers=None if take.fingers is None else _widened(take.fingers, growth[0], robot.finger_travel),
        )
        for take in old
    ]


def _last_corrections(takes: list[Take]) -> dict[str, Take]:
    return {take.grasp: take for take in sorted(takes, key=lambda take: take.correction) if take.correction}


def _end(takes: list[Take]) -> Array:
    return np.median([take.positions[-1] for take in takes], axis=0)


def _grip(takes: list[Take], robot: Robot) -> Array:
    """The point between the fingers at the end."""
    ends = [np.append(take.positions[-1], take.orientation) for take in takes if take.orientation is not None]
    return np.median([to_world(end, robot.grip) for end in ends], axis=0)


def _widened(fingers: Array, growth: float, travel: float) -> Array:
    change = -growth * max(travel - fingers[-1], 0.0)
    return np.minimum(fingers + change, fingers * (1 + change / max(fingers[-1], 1e-9))).clip(0)
