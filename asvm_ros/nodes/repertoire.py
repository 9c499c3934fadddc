"""Which driver the controller's parameters ask for."""

from math import isfinite
from typing import Any

from rclpy.node import Node

import asvm_ros
from asvm_ros.errors import ModelError, RobotError
from asvm_ros.motion.model import Model
from asvm_ros.nodes.parameters import checked, fixed
from asvm_ros.robot.ik_law import MAX_GOAL
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.reacher import compile_tick
from asvm_ros.skills.catalogue import load_for_robot
from asvm_ros.skills.catcher import Catcher
from asvm_ros.skills.corrector import Corrector
from asvm_ros.skills.driver import Driver, Settings
from asvm_ros.skills.reaching import Reaching

MAX_LIFT = 0.5  # m


class Repertoire:
    def __init__(self, node: Node, kinematics: Kinematics) -> None:
        self._kinematics, self._correcting = kinematics, fixed(node, "correct", False)
        # Reading flights is slow to import, so it comes through the package, on first use.
        self._ballistics = asvm_ros.learn_ballistics(flights) if (flights := fixed(node, "flights", "")) else None
        self.defaults = {
            "model": "",
            "grasp": "",
            "disabled_grasps": [""],
            "close_hand": True,
            "lift": 0.0,
            "speed_scale": kinematics.robot.speed_scale,
            "hit_speed": 0.0,
            "hit_direction": 0.0,
        }
        compile_tick()

    def driver_for(self, values: dict[str, Any], before: Driver | None, anew: bool) -> Driver | None:
        """`anew` loads the model. If this raises, the one before is as it was."""
        settings, path, driver = _settings(values), checked("model", values["model"], str), before
        if anew:
            driver = self._load(path) if path else None
        if driver:
            driver.configure(settings)
        if anew:
            (driver or Driver()).succeed(before or Driver())
        return driver

    def _load(self, path: str) -> Driver:
        model = load_for_robot(path, "" if self._ballistics or self._correcting else None)
        try:
            if not isinstance(model, Model):
                driver: Driver = model.driver(self._kinematics)
                return driver
            if self._ballistics:
                return Catcher(model, self._ballistics, self._kinematics)
        except (ModelError, RobotError) as error:
            raise ModelError(f"{path}: {error}") from error
        return (Corrector if self._correcting else Reaching)(model, self._kinematics)


def _settings(values: dict[str, Any]) -> Settings:
    def up_to(name: str, most: float, unit: str = "") -> float:
        if (value := checked(name, values[name], float)) > most:
            raise RobotError(f"parameter {name} is {value}; it must be {most:g}{unit} at most")
        return value

    disabled, direction = values["disabled_grasps"] or [], values["hit_direction"]
    if type(direction) not in (int, float) or not isfinite(direction):
        raise RobotError(f"parameter hit_direction is {direction!r}; it must be a number")
    return Settings(
        checked("grasp", values["grasp"], str),
        [checked("disabled_grasps", name, str) for name in (disabled if isinstance(disabled, list) else [disabled])],
        up_to("speed_scale", 1.0),
        checked("close_hand", values["close_hand"], bool),
        up_to("lift", MAX_LIFT, " m") if values["lift"] else 0.0,
        (up_to("hit_speed", MAX_GOAL, " m/s") if values["hit_speed"] else 0.0, float(direction)),
    )
