"""The simulated drives: of velocity for base and arm, of position for the fingers, and of torque for the arm."""

from typing import Any

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.robot.description import Robot
from asvm_ros.robot.ik import along_base
from asvm_ros.sim.mujoco_model import DRIVE_BANDWIDTH, TIMESTEP

TORQUE_TIMEOUT = 30  # steps with no torque command, after which the velocity drives stop the arm
HOLDING_GAIN = 10.0  # 1/s, at which a joint of the arm that is to stand still returns to where it stopped
JOINT_FRICTION = 2.0  # 1/s on the rotor alone, of a limp arm
BASE_FRICTION, BASE_DRAG = 60.0, 200.0  # N, N·s/m: a firm pull tows a limp base, as it would a cart


class Drives:
    """Each holds its last command, as a real one does, and keeps to its speed and acceleration limits."""

    def __init__(self, robot: Robot, model: Any, data: Any) -> None:
        self._driven, count = len(robot.joints), len(robot.joints) + len(robot.finger_joints)
        self._model, self._arm = model, slice(len(robot.base_joints), self._driven)
        self._positions, self._velocities, self._controls = data.qpos[:count], data.qvel[:count], data.ctrl
        self._commands, self._setpoints, self._stopped_at, self._holding_gains = np.zeros((4, count))
        self.finger_commands = self._commands[self._driven :]  # a view
        self._limits = model.actuator_user[:, :2].T.copy()
        self._gains, self._torques_left = model.actuator_gainprm[: self._driven, 0].copy(), 0

    def reset(self, fingers: float = 0.0) -> None:
        """At rest, with the fingers' command here."""
        self._commands[:] = self._setpoints[:] = 0.0
        self.finger_commands[:] = self._setpoints[self._driven :] = fingers
        self.stiffen()

    def command(self, velocities: Array) -> None:
        """Of base and arm, as the IK gives them."""
        self.command_base(*along_base(velocities, self._positions[2]))
        self.command_arm(velocities[3:])

    def command_base(self, forward: float, left: float, turn: float) -> None:
        self._commands[:3] = forward, left, turn

    def command_arm(self, velocities: Array) -> None:
        self._commands[self._arm] = velocities

    def command_fingers(self, positions: Array | float) -> None:
        self.finger_commands[:] = positions

    def command_torques(self, torques: Array) -> None:
        """Of the arm, beyond its weight. Its velocity drives are off for as long as these keep coming."""
        if not self._torques_left:
            self._model.actuator_gainprm[self._arm, 0], self._model.actuator_biasprm[self._arm, 2] = 1.0, 0.0
        self._torques, self._torques_left = np.array(torques), TORQUE_TIMEOUT

    def go_limp(self) -> None:
        """Only the arm's weight is held."""
        gains = self._gains * JOINT_FRICTION / DRIVE_BANDWIDTH
        gains[:3] = BASE_DRAG, BASE_DRAG, self._gains[2]
        self._commands[: self._driven] = 0.0
        self._set(gains, BASE_FRICTION, 0.0)

    def stiffen(self) -> None:
        self._set(self._gains, 0.0, HOLDING_GAIN)

    def _set(self, gains: Array, base_friction: float, holding_gain: float) -> None:
        model, self._torques_left = self._model, 0
        model.actuator_gainprm[: self._driven, 0], model.actuator_biasprm[: self._driven, 2] = gains, -gains
        model.dof_frictionloss[:2] = base_friction
        self._holding_gains[self._arm], self._stopped_at[:] = holding_gain, self._positions

    def step(self) -> None:
        """Before each step of the physics."""
        if self._torques_left == 1:
            self._setpoints[self._arm] = self._velocities[self._arm]
            self.stiffen()
        base = along_base(self._commands, -self._positions[2])
        _ramp(self._setpoints, base, self._commands, self._driven, self._limits)
        _hold(self._setpoints, self._positions, self._stopped_at, self._holding_gains, self._controls)
        if self._torques_left:
            self._controls[self._arm], self._torques_left = self._torques, self._torques_left - 1


@compiled
def _ramp(setpoints: Array, base: tuple[float, float, float], commands: Array, driven: int, limits: Array) -> None:
    """Velocity setpoints change no faster than the acceleration limit; finger positions, than the speed limit."""
    for joint in range(len(setpoints)):
        command, rate = base[joint] if joint < 3 else commands[joint], limits[0, joint]
        if joint < driven:
            command, rate = min(max(command, -rate), rate), limits[1, joint]
        setpoints[joint] += min(max(command - setpoints[joint], -rate * TIMESTEP), rate * TIMESTEP)


@compiled
def _hold(setpoints: Array, positions: Array, stopped_at: Array, gains: Array, controls: Array) -> None:
    for joint in range(len(setpoints)):
        if setpoints[joint]:
            stopped_at[joint] = positions[joint]
        controls[joint] = setpoints[joint] + gains[joint] * (stopped_at[joint] - positions[joint])
