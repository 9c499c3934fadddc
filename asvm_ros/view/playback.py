"""A scenario in the browser, in real time or slow motion."""

from time import perf_counter, sleep

from asvm_ros.robot.description import Robot
from asvm_ros.sim.loop import Loop
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.view.browser import Browser
from asvm_ros.view.figure import Figure
from asvm_ros.view.picture import Picture

FRAME = 0.033  # s


class Playback:
    def __init__(self, port: int) -> None:
        self._figure = Figure(Robot())
        self.browser = Browser(port, self._figure.shapes, move_object=None)
        self._speed, self._ticks, self._shown_at = self.browser.add_speed_choice(), 0, perf_counter()

    def watch(self, loop: Loop) -> None:
        self._ticks += 1
        if self._ticks * TIMESTEP < FRAME * self._speed():
            return
        world, command = loop.world, loop.command
        picture = Picture(
            tool=world.tool_pose,
            object_pose=world.object_pose if world.thing else None,
            fixed_frame=loop.percept.fixed_frame,
            model=loop.model,
            grasp=loop.driver.grasps[command.grasp] if command.grasp >= 0 else "",
            status=command.status,
            hand=loop.driver.hand_state,
            solids=loop.shapes(),
        )
        self.browser.show(picture, self._figure.joint_poses(world.positions))
        sleep(max(self._shown_at + FRAME - perf_counter(), 0.0))
        self._ticks, self._shown_at = 0, perf_counter()
