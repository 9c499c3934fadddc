"""A scenario in the browser, in real time or slow motion."""

from time import perf_counter, sleep

from asvm_ros.motion.reacher import Command
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.sim.simulation import Simulation
from asvm_ros.view.browser import Browser
from asvm_ros.view.figure import Figure
from asvm_ros.view.picture import Picture

FRAME = 0.033  # s


class Playback:
    """Call it after each tick of the simulation."""

    def __init__(self, simulation: Simulation, port: int) -> None:
        self._simulation, self._figure = simulation, Figure(simulation.robot)
        self.browser = Browser(port, self._figure.shapes, move_object=None)
        self._speed = self.browser.add_speed_choice()
        self._ticks, self._shown_at = 0, perf_counter()

    def __call__(self, command: Command) -> None:
        self._ticks += 1
        if self._ticks * TIMESTEP < FRAME * self._speed():
            return
        self._ticks = 0
        world, model = self._simulation.world, self._simulation.model
        picture = Picture(
            tool=world.tool_pose,
            fixed_frame=self._simulation.model_frame,
            model=model,
            grasp=model.grasps[command.grasp] if command.grasp >= 0 else "",
            status=command.status,
        )
        picture.show_scene(self._simulation.scene, world.time)
        self.browser.show(picture, self._figure.joint_poses(world.positions))
        sleep(max(self._shown_at + FRAME - perf_counter(), 0.0))
        self._shown_at = perf_counter()
