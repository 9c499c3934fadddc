"""The trained model."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from asvm_ros.arrays import Array, arc_length, in_3d
from asvm_ros.errors import ModelError
from asvm_ros.motion import field
from asvm_ros.motion.grasp import Grasp
from asvm_ros.motion.model_file import read_model, write_model


class Model:
    """A velocity field with one attractor per grasp. Positions are in m, in the frame of the takes."""

    def __init__(self, parts: Sequence[Grasp], dimension: int, in_object_frame: bool) -> None:
        self.parts = tuple(parts)
        self.dimension = dimension
        self.in_object_frame = in_object_frame
        self.field = field.pack(parts)
        self.grasps: list[str] = [part.name for part in parts]
        self.attractors: Array = np.array([part.potential.attractor[:dimension] for part in parts])
        orientations = np.array([part.pose[3:] for part in parts])
        self.orientations: Array | None = None if np.isnan(orientations).all() else orientations

    def velocity(self, x: ArrayLike, grasp: int | None = None) -> Array:
        """m/s, shaped like x: towards the grasp with this index, or by default towards the one that owns x."""
        points = self._points(x)
        out = np.empty(points.shape)
        constants, terms, nominal = self.field
        field.velocities(constants, terms, nominal, -1 if grasp is None else self._index(grasp), points, out)
        return out

    def h(self, x: ArrayLike) -> Array:
        """Every grasp's modulation function: (M,) for a point, (P, M) for points."""
        points = self._points(x)
        values = field.heights(self.field.constants, self.field.terms, points.reshape(-1, self.dimension))
        return values.reshape(*points.shape[:-1], len(self.parts))

    def select(self, x: ArrayLike) -> Array:
        """The index of the grasp whose region holds x."""
        return self.h(x).argmax(axis=-1)

    def path(self, start: ArrayLike, grasp: int | None = None) -> Array:
        """The streamline from one point to its attractor, (P, N)."""
        step = min(arc_length(part.takes[0])[-1] for part in self.parts) / 100
        index = -1 if grasp is None else self._index(grasp)
        return field.path(*self.field, index, tuple(in_3d(self._points(start))), step, 5000)[:, : self.dimension]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model; the file is replaced in one step, or left as it was."""
        write_model(Path(path).expanduser(), self.parts, self.dimension, self.in_object_frame)

    def _points(self, x: ArrayLike) -> Array:
        points = np.ascontiguousarray(x, np.float64)
        if points.shape[-1] != self.dimension:
            raise ModelError(
                f"x has shape {points.shape}; this model takes ({self.dimension},) or (P, {self.dimension})"
            )
        return points

    def _index(self, grasp: int) -> int:
        if isinstance(grasp, str) or not 0 <= grasp < len(self.parts):
            raise ModelError(f"no grasp {grasp!r}; give an index into {self.grasps}")
        return int(grasp)

    def __repr__(self) -> str:
        return f"Model(grasps={self.grasps}, dimension={self.dimension})"


def load(path: str | PathLike[str]) -> Model:
    return Model(*read_model(Path(path).expanduser()))
