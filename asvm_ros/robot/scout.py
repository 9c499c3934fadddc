"""Finding out that a grasp is out of reach before the arm gets stuck on the way to it."""

from asvm_ros.arrays import Array
from asvm_ros.motion.poses import IDENTITY, displacement
from asvm_ros.motion.scene import Snapshot
from asvm_ros.motion.stall import travel
from asvm_ros.robot.ik import InverseKinematics
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.reacher import Command, Reacher

STEP, STEPS, TICKS_PER_STEP = 0.03, 300, 2  # s of imagined motion; at most; of the real loop
MOVED = 0.03  # m of the object's travel, after which the last answer no longer counts


class Scout:
    """Runs the same tick ahead of time, in long steps and with no physics, once for each grasp and place of rest."""

    def __init__(self, kinematics: Kinematics, reacher: Reacher) -> None:
        self._kinematics, self._ik = kinematics, InverseKinematics(kinematics)
        self._real, self._reacher = reacher, Reacher(reacher.model, kinematics)
        self._reacher.closes_hand = False
        self.reset()

    def reset(self) -> None:
        self._grasp, self._place, self._ticks_left = -1, IDENTITY, 0

    def look_ahead(self, command: Command, q: Array, scene: Snapshot) -> None:
        """Call it after each tick's command has gone out. It tells the reacher of a grasp that it would miss."""
        if command.status != "reaching" or any(scene.object_twist.tolist()):
            self._grasp = -1 if self._ticks_left else self._grasp
        elif command.grasp != self._grasp or travel(displacement(self._place, scene.object_pose)) > MOVED:
            self._set_off(command, q, scene.object_pose)
        elif self._ticks_left:
            self._ticks_left -= 1
            if self._ticks_left % TICKS_PER_STEP == 0:
                self._step(scene)

    def _set_off(self, command: Command, q: Array, place: Array) -> None:
        self._grasp, self._place, self._q = command.grasp, place.copy(), q.copy()
        self._ticks_left = STEPS * TICKS_PER_STEP if self._real.has_alternative else 0
        self._reacher.reset(command.twist)
        self._reacher.restrict(self._reacher.model.grasps[command.grasp])
        self._reacher.set_speed_scale(1.0)
        self._ik.reset()

    def _step(self, scene: Snapshot) -> None:
        q, solids = self._q, scene.solids
        command = self._reacher.step(self._kinematics.pose(q), self._place, STEP, solids=solids, q=q)
        q += STEP * self._ik.step(q, command.twist, STEP, solids)
        if miss := self._reacher.missed_by(self._grasp):
            self._real.doubt(self._grasp, miss)
        if miss or command.status == "arrived":
            self._ticks_left = 0
