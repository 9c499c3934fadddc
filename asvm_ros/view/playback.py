"""A scenario in the browser, in real time or slow motion."""

from time import perf_counter, sleep
from typing import Protocol

from asvm_ros.arrays import Array
from asvm_ros.motion.model import Model
from asvm_ros.motion.reacher import Command
from asvm_ros.motion.solids import Shape
from asvm_ros.robot.description import Robot
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.sim.world import World
from asvm_ros.view.browser import Browser
from asvm_ros.view.figure import Figure
from asvm_ros.view.picture import Picture

FRAME = 0.033  # s


class Stage(Protocol):
    world: World
    model: Model

    @property
    def model_frame(self) -> Array: ...
    @property
    def hand_state(self) -> str: ...
    def shapes(self) -> list[Shape]: ...


class Playback:
    def __init__(self, port: int) -> None:
        self._figure = Figure(Robot())
        self.browser = Browser(port, self._figure.shapes, move_object=None)
        self._speed, self._ticks, self._shown_at = self.browser.add_speed_choice(), 0, perf_counter()

    def after_tick(self, stage: Stage, command: Command) -> None:
        self._ticks += 1
        if self._ticks * TIMESTEP < FRAME * self._speed():
            return
        picture = Picture(
            tool=stage.world.tool_pose,
            object_pose=stage.model_frame,
            fixed_frame=stage.model_frame,
            model=stage.model,
            grasp=stage.model.grasps[command.grasp] if command.grasp >= 0 else "",
            status=command.status,
            hand=stage.hand_state,
            solids=stage.shapes(),
        )
        self.browser.show(picture, self._figure.joint_poses(stage.world.positions))
        sleep(max(self._shown_at + FRAME - perf_counter(), 0.0))
        self._ticks, self._shown_at = 0, perf_counter()
