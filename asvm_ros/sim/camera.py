"""Perception: poses that come slowly, late and with noise."""

from collections import deque
from collections.abc import Callable
from math import radians
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.motion.poses import advanced

Frame = TypeVar("Frame")


class Camera(NamedTuple):
    ticks: float = 10  # between two frames
    delay: int = 0  # ticks
    noise: float = 0.0  # m per axis
    angle_noise: float = 0.0  # rad per axis


class Feed(Generic[Frame]):
    """A camera's frames, each as late as it comes."""

    def __init__(self, camera: Camera, seed: int = 0) -> None:
        self._camera, self._rng, self._frames = camera, np.random.default_rng(seed), deque[tuple[int, Frame]]()

    def noisy(self, pose: Array) -> Array:
        camera = self._camera
        return (
            advanced(pose, self._rng.normal(0.0, [camera.noise] * 3 + [camera.angle_noise] * 3), 1.0)
            if camera.noise
            else pose
        )

    def frame(self, tick: int, capture: Callable[[], Frame]) -> tuple[int, Frame] | None:
        """The one that arrives at this tick, if any, with the tick at which it was taken."""
        if tick % self._camera.ticks < 1:
            self._frames.append((tick, capture()))
        return self._frames.popleft() if self._frames and self._frames[0][0] + self._camera.delay <= tick else None


POOR_CAMERA = Camera(ticks=33, delay=30, noise=0.001, angle_noise=radians(0.3))
FAST_CAMERA = Camera(ticks=1000 / 240, delay=10, noise=0.001, angle_noise=radians(0.3))
