"""Arrows and rings that move something in the browser."""

from collections.abc import Callable
from typing import Any

import numpy as np

from asvm_ros.arrays import Array


class Handle:
    """It follows what it moves, except while it is dragged."""

    def __init__(self, scene: Any, name: str, size: float, move: Callable[[Array], None]) -> None:
        self._controls = controls = scene.add_transform_controls(name, scale=size, depth_test=False, visible=False)
        self._dragging = False

        @controls.on_update
        async def _(event: Any) -> None:
            self._dragging = event.phase != "end"
            move(np.append(controls.position, np.roll(controls.wxyz, -1)))

    def show(self, pose: Array | None) -> None:
        if pose is None:
            self._controls.visible = False
        elif not self._dragging:
            place(self._controls, pose)


def place(node: Any, pose: Array) -> None:
    node.position, node.wxyz, node.visible = pose[:3], np.roll(pose[3:], 1), True
