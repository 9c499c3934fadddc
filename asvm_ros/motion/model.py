"""The trained model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from warnings import warn

import numpy as np
from numpy.typing import ArrayLike

from asvm_ros.arrays import Array, arc_length, in_3d
from asvm_ros.errors import ModelError, UncertifiedWarning
from asvm_ros.files import user_path
from asvm_ros.motion import field
from asvm_ros.motion.grasp import Grasp
from asvm_ros.motion.model_file import write_model


class Model:
    """A velocity field with one attractor per grasp. Positions are in m, in the frame of the takes."""

    name = ""  # among the skills

    def __init__(self, parts: Sequence[Grasp], dimension: int, in_object_frame: bool) -> None:
        self.parts = tuple(_with_valid_certificate(part) for part in parts)
        self.dimension = dimension
        self.in_object_frame = in_object_frame
        self.field = field.pack(parts)
        self.grasps: list[str] = [part.name for part in parts]
        self.attractors: Array = np.array([part.potential.attractor[:dimension] for part in parts])
        orientations = np.array([part.pose[3:] for part in parts])
        self.orientations: Array | None = None if np.isnan(orientations).all() else orientations

    @property
    def certified(self) -> bool:
        """Whether it is proven that no grasp's h has a maximum but its attractor."""
        return all(part.certificate for part in self.parts)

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
        step = min(arc_length(part.takes[0])[-1] for part in self.parts) / 300
        index = -1 if grasp is None else self._index(grasp)
        return field.path(*self.field, index, tuple(in_3d(self._points(start))), step, 10_000)[:, : self.dimension]

    def allowed(self, pinned: str = "", disabled: Iterable[str] = ()) -> list[bool]:
        """Only the pinned grasp, if one is named, and none of the disabled ones."""
        disabled = set(disabled)
        if unknown := sorted((disabled | {pinned}) - {"", *self.grasps}):
            raise ModelError(f"no grasp {unknown[0]!r}; the model has {', '.join(self.grasps)}")
        return [name not in disabled and pinned in ("", name) for name in self.grasps]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model; the file is replaced in one step, or left as it was."""
        warn_unless_certified(self, path)
        write_model(user_path(path), self.parts, self.dimension, self.in_object_frame)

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


def warn_unless_certified(model: Model, path: str | PathLike[str]) -> None:
    if names := [part.name for part in model.parts if not part.certificate]:
        warn(
            f"{path}: not certified, so the motion may stop short of {', '.join(names)}",
            UncertifiedWarning,
            stacklevel=3,
        )


def _with_valid_certificate(part: Grasp) -> Grasp:
    valid = part.certificate and part.certificate.fingerprint == part.potential.fingerprint
    return part if valid else replace(part, certificate=None)
