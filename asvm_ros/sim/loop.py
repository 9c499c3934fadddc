"""The control loop in simulated time, without ROS. The driver sees only what its topics would give it."""

from collections.abc import Callable
from math import isnan

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.motion.hand import HOLDING
from asvm_ros.motion.model import Model
from asvm_ros.motion.poses import STILL, compose
from asvm_ros.motion.scene import Scene
from asvm_ros.motion.solids import Shape
from asvm_ros.robot.description import Robot
from asvm_ros.robot.ik import InverseKinematics
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.reacher import Command
from asvm_ros.sim.camera import Camera, Feed
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.sim.sensors import Sensors
from asvm_ros.sim.setting import Setting
from asvm_ros.sim.world import World
from asvm_ros.skills.driver import NUDGE, OBJECT, TOUCH, Driver, Percept, moving
from asvm_ros.skills.skill import Skill

VARIANCE_TICKS = 20  # between two looks at the takes' variance, as over ROS
Watch = Callable[["Loop"], None]


class Idle(Driver):
    def step(self, percept: Percept) -> Command:
        return moving(STILL, "")


class Loop:
    def __init__(self, setting: Setting, watch: Watch | None = None, model: Model | Skill | None = None) -> None:
        """`watch` is called after each tick, and may show the model."""
        self.robot, self.setting, self.watch, self.model = Robot(), setting, watch, model
        self.world, self.kinematics = World(self.robot, setting), Kinematics(self.robot)
        self.ik, self.variance_weighted = InverseKinematics(self.kinematics), False
        self.driver: Driver = Idle()
        Loop.reset(self)

    def reset(
        self, q: Array | None = None, object_pose: Array | None = None, camera: Camera | None = None, seed: int = 0
    ) -> None:
        self.world.reset(q, object_pose)
        self.driver.reset()
        self.ik.reset()
        self.command, self.ticks = moving(STILL, ""), 0
        self._feed = Feed[tuple[dict[str, Shape], Array]](camera or self.setting.camera, seed)
        self.sensors, self.scene, world = Sensors(self.world, seed), Scene(), self.world
        for index, shape in enumerate(world.thing.shapes if world.thing else []):
            self.scene.see_object_part(index, shape, 0.0)
        for name, shape in self.setting.obstacles.items() if not self.setting.table else ():
            self.scene.see_obstacle(name, shape, 0.0)
        mount = self.kinematics.pose(world.q, self.robot.mount_frame)
        self.percept = Percept(world.q, self.kinematics.pose(world.q), 0.0, TIMESTEP, self.scene, mount)
        self.percept.velocities = world.velocities[: len(world.q)]
        self.seen_pose: Array | None = None  # the camera's newest, in the tick in which it comes

    def shapes(self) -> list[Shape]:
        """Where they truly are."""
        world = self.world
        moved = [(world.object_pose, shape) for shape in world.thing.shapes] if world.thing else []
        moved += [(world.tool_pose, fixture.shape) for fixture in self.setting.club]
        return [*world.obstacles.values(), *(shape._replace(pose=compose(at, shape.pose)) for at, shape in moved)]

    def run(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Returns whether it ended early."""
        for _ in range(round(seconds / TIMESTEP)):
            self.tick()
            if until():
                return True
        return False

    def tick(self) -> None:
        world, driver, percept = self.world, self.driver, self.percept
        percept.now, percept.tool = self.ticks * TIMESTEP, self.kinematics.pose(world.q)
        self._perceive()
        if self.scene.object.seen or OBJECT not in driver.needs:
            self.command = driver.step(percept)
            self._obey(self.command)
            driver.after_step(percept, self.command)
        self._before_physics()
        world.step()
        self.ticks += 1
        if self.watch:
            self.watch(self)

    def _before_physics(self) -> None:
        """For a scenario's last word on the commands."""

    def _obey(self, command: Command) -> None:
        world, percept = self.world, self.percept
        if self.variance_weighted and self.ticks % VARIANCE_TICKS == 1:
            self.ik.weigh(self.driver.variance(percept))
        if any(command.twist.tolist()):
            solids, holding = self.scene.at(percept.now).solids, self.driver.hand_state in HOLDING
            world.drives.command(self.ik.step(world.q, command.twist, TIMESTEP, solids, holding))
        else:
            world.drives.command(self.ik.brake(TIMESTEP))
        if command.torques is not None:
            world.drives.command_torques(command.torques)
        if command.fingers is not None:
            world.drives.command_fingers(command.fingers)
        elif not isnan(command.closure):
            world.drives.command_fingers(command.closure * self.robot.finger_travel)

    def _perceive(self) -> None:
        needs, self.seen_pose = self.driver.needs, None
        if self.world.thing and (frame := self._feed.frame(self.ticks, self._capture)):
            tick, (obstacles, self.seen_pose) = frame
            self.scene.object.update(self.seen_pose, tick * TIMESTEP)
            self.driver.see(self.seen_pose, tick * TIMESTEP)
            for name, shape in obstacles.items():
                self.scene.see_obstacle(name, shape, tick * TIMESTEP)
        if TOUCH in needs:
            self.percept.touch = self.sensors.touch()
        if NUDGE in needs:
            self.percept.nudge = self.sensors.nudge()

    def _capture(self) -> tuple[dict[str, Shape], Array]:
        noisy, movable = self._feed.noisy, self.world.obstacles if self.setting.table else {}
        obstacles = {name: shape._replace(pose=noisy(shape.pose)) for name, shape in movable.items()}
        return obstacles, noisy(self.world.object_pose)

    def posture_at(self, pose: Array, q: Array) -> Array:
        """Where the IK would take the robot from q, with no physics."""
        return self.ik.solve(q, pose, self.scene.at(0.0).solids)

    def random_posture(self, rng: np.random.Generator, base: Array = STILL[:3]) -> Array:
        """Uniform over the arm's whole range, less the postures in which something touches."""
        while True:
            q = rng.uniform(self.kinematics.lower, self.kinematics.upper)
            q[:3] = base
            self.world.reset(q)
            if not self.world.in_contact:
                return q
