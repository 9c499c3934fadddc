"""A URDF's visible shapes, and where its joints put them."""

from pathlib import Path

import pinocchio as pin

from asvm_ros.arrays import Array
from asvm_ros.robot.shapes import read_shapes


class Figure:
    def __init__(self, urdf: Path) -> None:
        self._model = pin.buildModelFromUrdf(str(urdf))
        self._data = self._model.createData()
        self.shapes = read_shapes(self._model, urdf, visual=True)
        self.joint_names = list(self._model.names)[1:]

    def joint_poses(self, q: Array) -> dict[int, Array]:
        pin.forwardKinematics(self._model, self._data, q)
        return {joint: pin.SE3ToXYZQUAT(self._data.oMi[joint]) for joint in {shape.joint for shape in self.shapes}}
