"""From a twist of the tool to joint velocities, within the robot's limits and clear of obstacles."""

from math import cos, sin

import numpy as np
import pinocchio as pin

from asvm_ros.arrays import Array
from asvm_ros.motion.solids import NO_SOLIDS, OF_OBJECT
from asvm_ros.motion.transit import go_to
from asvm_ros.robot import clearance
from asvm_ros.robot.ik_law import ACCELERATION, HOME, LOWER, UPPER, joint_velocities
from asvm_ros.robot.kinematics import Kinematics

LIMIT_MARGIN = 0.01  # rad
MAX_GIVE = 6.0  # the most by which an error counts for less along one direction than along another


class InverseKinematics:
    def __init__(self, kinematics: Kinematics, avoid_collisions: bool = True) -> None:
        robot, base = kinematics.robot, len(kinematics.robot.base_joints)
        self._kinematics = kinematics
        lower, upper = kinematics.lower + LIMIT_MARGIN, kinematics.upper - LIMIT_MARGIN
        self._joints = np.array(
            [lower, upper, kinematics.speed_limits, robot.accelerations, (0.0,) * base + robot.home]
        )
        (low, high), dodge = robot.corners, robot.speed_scale * clearance.FASTEST_DODGE
        self._setup = np.array([base, *kinematics.offset(robot.tool_frame)[:3], *low, *high, dodge])
        posed, *self._body = clearance.tables(kinematics, kinematics.shapes() if avoid_collisions else [], dodge)
        self._placements, self._poses = kinematics.placements(posed), np.empty((len(posed), 7))
        self._room = -1
        self.weigh(None)
        self.reset()
        self.step(self._joints[HOME], np.zeros(6), 1e-3)  # compiles now, not in the loop
        self.reset()

    def reset(self) -> None:
        """The robot is at rest."""
        self.velocities = np.zeros(self._joints.shape[1])

    def weigh(self, variance: Array | None) -> None:
        """Give way along the directions in which the takes' velocities varied, (3, 3) in the world; or in all alike."""
        self._weights = np.zeros((0, 3))
        if variance is not None:
            values, axes = np.linalg.eigh(variance)
            weights = np.sqrt(values[0] / values).clip(1 / MAX_GIVE)
            self._weights = axes * weights / np.sqrt(weights[-1]) @ axes.T  # about one, like the weight of turning

    def step(self, q: Array, twist: Array, interval: float, solids: Array = NO_SOLIDS, holding: bool = False) -> Array:
        """For a twist along the world's axes, `interval` s after the last step. A held object is no obstacle."""
        solids = solids[solids[:, OF_OBJECT] == 0] if holding else solids
        parts, spheres, own = self._body
        if len(solids) > self._room:
            self._room = len(solids)
            self._rows = np.empty((2 * len(q) + 6 + len(spheres) * (len(own) + len(solids)), len(q) + 1))
        twists, poses, self.velocities = self._kinematics.joint_twists(q), self._poses, self.velocities.copy()
        for slot, placement in enumerate(self._placements):
            poses[slot] = pin.SE3ToXYZQUAT(placement)
        joint_velocities(
            self._joints, self._setup, parts, spheres, own, solids, twists, poses, q, twist, self._weights, interval,
            self._rows, self.velocities,
        )  # fmt: skip
        return self.velocities

    def solve(self, q: Array, pose: Array, solids: Array = NO_SOLIDS) -> Array:
        """The posture that following a straight line to this pose would end in, or get stuck in."""
        twist, step = np.zeros(6), 0.02
        self.reset()
        for _ in range(1000):
            if max(go_to(self._kinematics.pose(q), pose, 0.4, step, twist)) < 1e-4:
                break
            q = q + step * self.step(q, twist, step, solids, holding=True)
        self.reset()
        return q

    def brake(self, interval: float) -> Array:
        """Slow every joint as fast as it may. This needs no joint positions, which may be stale."""
        change = self._joints[ACCELERATION] * interval
        self.velocities = self.velocities - np.clip(self.velocities, -change, change)
        return self.velocities

    def at_limit(self, q: Array) -> list[str]:
        near = (q < self._joints[LOWER] + LIMIT_MARGIN) | (q > self._joints[UPPER] - LIMIT_MARGIN)
        return [name for name, flag in zip(self._kinematics.robot.joints, near, strict=True) if flag]


def along_base(velocities: Array, yaw: float) -> tuple[float, float, float]:
    """The base joints' velocities as forward, left and turn. With −yaw, the reverse."""
    x, y, turn = velocities[:3].tolist()
    return cos(yaw) * x + sin(yaw) * y, cos(yaw) * y - sin(yaw) * x, turn
