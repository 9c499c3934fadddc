"""Synthetic takes on the simulated robot: what the recorder would have written of a loop, and a scripted teacher."""

from collections import defaultdict
from collections.abc import Callable
from math import isnan
from pathlib import Path

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.demos.roles import FINGERS, FIXED_FRAME, HAND, OBJECT, STAGE, TOUCH
from asvm_ros.demos.write import write_bag
from asvm_ros.motion.poses import displacement
from asvm_ros.motion.transit import tracking
from asvm_ros.robot.reacher import Command
from asvm_ros.sim.loop import Loop
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.skills.driver import Driver, Percept, moving

TICKS_PER_SAMPLE = 5


class Tape:
    """It takes the place of the loop's watch until it is saved."""

    def __init__(self, loop: Loop) -> None:
        self._loop, self._watch, loop.watch = loop, loop.watch, self._add
        self._rows = defaultdict[str, list[list[float]]](list)
        self._rows[FIXED_FRAME].append([loop.percept.now, *loop.percept.fixed_frame])

    def _add(self, loop: Loop) -> None:
        now, rows = loop.percept.now, self._rows
        if loop.seen_pose is not None:
            rows[OBJECT].append([now - loop.setting.camera.delay * TIMESTEP, *loop.seen_pose.tolist()])
        if loop.ticks % TICKS_PER_SAMPLE == 0:
            rows[HAND].append([now, *loop.percept.tool.tolist()])
            if not isnan(loop.command.closure):
                rows[FINGERS].append([now, loop.command.closure * loop.robot.finger_travel])
            if loop.driver.stage is not None:
                rows[STAGE].append([now, loop.driver.stage])
            if loop.setting.touch:
                rows[TOUCH].append([now, *loop.sensors.touch().ravel().tolist()])
        if self._watch:
            self._watch(loop)

    def stop(self) -> None:
        self._loop.watch = self._watch

    def save(self, path: Path) -> None:
        self.stop()
        tables = {name: np.array(rows) for name, rows in self._rows.items()}
        write_bag(path, {f"/asvm/{name}": (10 + table[:, 0], table[:, 1:]) for name, table in tables.items()})


class Script(Driver):
    """A teacher's hand, as a pose in the world for each time from the first step."""

    def __init__(self, pose_at: Callable[[float], Array]) -> None:
        self._pose_at, self._time = pose_at, 0.0

    @property
    def hand_state(self) -> str:
        return "holding"

    def step(self, percept: Percept) -> Command:
        pose, self._time = self._pose_at(self._time), self._time + percept.interval
        twist = displacement(pose, self._pose_at(self._time)) / percept.interval
        return moving(tracking(percept.tool, pose, twist))
