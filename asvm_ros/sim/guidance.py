"""Guiding the simulated arm by hand: the drives only hold its weight, and a spring pulls the flange."""

import mujoco
import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import displacement
from asvm_ros.motion.vectors import capped, plus, scaled, store, vector_at
from asvm_ros.sim.mujoco_model import FINGER_STIFFNESS
from asvm_ros.sim.world import World

# The teacher's grip: stiffness, damping, and the most that its spring exerts.
PULL = 500.0, 150.0, 120.0  # N/m, N·s/m, N
TWIST = 25.0, 5.0, 12.0  # N·m/rad, N·m·s/rad, N·m
SOFT_FINGERS = np.array([5.0, 2.5, 2.5])  # N: the thumb faces the other two


class Guidance:
    def __init__(self, world: World) -> None:
        self._world, self.active = world, False
        self._flange, self._twist = world.model.body(world.robot.tool_frame).id, np.zeros(6)
        self.goal = world.tool_pose
        _grip(self.goal, self.goal, self._twist, np.zeros(6))  # compiles now, not in the loop

    def begin(self) -> None:
        """A hand that feels is taught through its fingers, so its arm stays stiff."""
        self.active, self.goal = True, self._world.tool_pose
        if not self._world.setting.touch:
            self._world.drives.go_limp()

    def end(self) -> None:
        self._world.drives.stiffen()
        self.active, self._world.data.xfrc_applied[self._flange] = False, 0.0

    def pull(self) -> None:
        """Before each step of the world."""
        world = self._world
        if world.setting.touch:
            soften_fingers(world)
            return
        mujoco.mj_objectVelocity(world.model, world.data, mujoco.mjtObj.mjOBJ_XBODY, self._flange, self._twist, 0)
        _grip(world.tool_pose, self.goal, self._twist, world.data.xfrc_applied[self._flange])


def soften_fingers(world: World) -> None:
    """Before each step: they press steadily, and go wherever they are pushed."""
    world.drives.command_fingers(world.positions[len(world.q) :] + SOFT_FINGERS / FINGER_STIFFNESS)


@compiled
def _grip(tool: Array, goal: Array, twist: Array, wrench: Array) -> None:
    """MuJoCo's twist has ω first."""
    stretch = displacement(tool, goal)
    for start, (stiffness, damping, most) in ((0, PULL), (3, TWIST)):
        spring = capped(scaled(stiffness, vector_at(stretch, start)), most)
        store(wrench, start, plus(spring, -damping, vector_at(twist, 3 - start)))
