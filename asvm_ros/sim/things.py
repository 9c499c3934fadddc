"""The simulated objects and their true grasps."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pinocchio as pin

from asvm_ros.arrays import Array
from asvm_ros.files import share
from asvm_ros.motion.poses import IDENTITY, compose, inverse_pose
from asvm_ros.motion.solids import Shape
from asvm_ros.robot.description import Robot
from asvm_ros.robot.shapes import read_shapes
from asvm_ros.sim.props import TABLE_TOP

HEIGHT = 0.2  # m, of each
START = np.array([1.7, 0.1, TABLE_TOP + HEIGHT / 2 + 0.001, 0.0, 0.0, 0.0, 1.0])


@dataclass(frozen=True, eq=False)
class Thing:
    name: str
    widths: dict[str, float]  # m between the fingers, at each grasp
    scale: tuple[float, float, float] = (1.0, 1.0, 1.0)  # of its file's shapes, x and y alike

    @property
    def urdf(self) -> Path:
        return share(f"urdf/{self.name}.urdf")

    @cached_property
    def shapes(self) -> list[Shape]:
        shapes = read_shapes(pin.buildModelFromUrdf(str(self.urdf)), self.urdf.read_text(), visual=True)
        return [shape._replace(size=shape.size * self.scale, pose=self._scaled(shape.pose)) for shape in shapes]

    def resized(self, width: float, height: float) -> "Thing":
        return Thing(self.name, {grasp: width * gap for grasp, gap in self.widths.items()}, (width, width, height))

    def _scaled(self, pose: Array) -> Array:
        return np.append(pose[:3] * self.scale, pose[3:])

    @cached_property
    def true_grasps(self) -> dict[str, Array]:
        """The flange's pose in the object's frame, for each grasp."""
        grip_to_flange = inverse_pose(np.append(Robot().grip, IDENTITY[3:]))
        frames = [frame for frame in pin.buildModelFromUrdf(str(self.urdf)).frames if frame.type == pin.BODY]
        return {
            frame.name.removeprefix("grasp_"): compose(self._scaled(pin.SE3ToXYZQUAT(frame.placement)), grip_to_flange)
            for frame in frames
            if frame.name.startswith("grasp_")
        }


PITCHER = Thing("pitcher", {"handle": 0.018, "body": 0.08, "top": 0.08})
GLASS = Thing("glass", {"bowl": 0.056, "stem": 0.01})
BALL, BALL_RADIUS = Thing("ball", {}), 0.0215
THINGS = {thing.name: thing for thing in (PITCHER, GLASS)}
