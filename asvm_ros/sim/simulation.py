"""The simulated loop, reaching."""

from collections.abc import Iterator

from asvm_ros.arrays import Array
from asvm_ros.motion.model import Model
from asvm_ros.sim.camera import Camera
from asvm_ros.sim.loop import Loop, Watch
from asvm_ros.sim.setting import EMPTY, TABLE, Setting
from asvm_ros.skills.driver import Settings
from asvm_ros.skills.reaching import Reaching


class Simulation(Loop):
    model: Model

    def __init__(self, model: Model, watch: Watch | None = None, setting: Setting | None = None) -> None:
        super().__init__(setting or (TABLE if model.in_object_frame else EMPTY), watch, model)
        self.follow(Reaching(model, self.kinematics))
        self.reset()

    def follow(self, driver: Reaching) -> None:
        self.driver, self.model, self.reacher = driver, driver.model, driver.reacher

    def reset(
        self, q: Array | None = None, object_pose: Array | None = None, camera: Camera | None = None, seed: int = 0
    ) -> None:
        self.driver.release()
        self.driver.configure(Settings(close_hand=False))  # a scenario that grasps says so
        self.fingers_by_clock: Iterator[float] | None = None  # for a baseline, in place of the controller's
        self._closure = 0.0
        super().reset(q, object_pose, camera, seed)

    @property
    def model_frame(self) -> Array:
        """Where the model's frame truly is, for scoring."""
        return self.world.object_pose if self.world.thing else self.percept.fixed_frame

    def _before_physics(self) -> None:
        if self.fingers_by_clock:
            self._closure = next(self.fingers_by_clock, self._closure)
            self.world.drives.command_fingers(self._closure * self.robot.finger_travel)
