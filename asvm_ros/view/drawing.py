"""A horizontal sheet in the browser, on which takes are drawn with the mouse."""

from collections.abc import Callable
from itertools import product
from time import monotonic
from typing import Any

import numpy as np

from asvm_ros.arrays import Array, arc_length, interpolate, lengths
from asvm_ros.motion.model import Model
from asvm_ros.motion.poses import to_local, to_world
from asvm_ros.view.colours import PATH_COLOUR, grasp_colour
from asvm_ros.view.picture import segments

CENTRE, SIZE = np.array([1.7, 0.1, 1.15]), 1.2  # m
LOOK_AT = CENTRE + np.array([0.2, 0.0, 0.0])  # the panel covers the right of the page
ABOVE = LOOK_AT + np.array([0.0, -0.01, 2.2])  # the camera, not quite overhead, so that it knows which way is up
RATE, REST, TOP_SPEED, SHORTEST = 100, 0.3, 1.0, 0.05  # Hz; s at either end; m/s; m
FLOW_STARTS = 13  # a side


class Sheet:
    def __init__(self, server: Any, drawn: Callable[[Array, Array], None]) -> None:
        """`drawn` gets a stroke's times, and its poses in the world, with no orientation."""
        self._server, self._drawn, self._strokes = server, drawn, 0
        self._frame = server.scene.add_frame("/sheet", show_axes=False, visible=False)
        paper = server.scene.add_box("/sheet/paper", (235, 235, 225), (SIZE, SIZE, 0.001), opacity=0.8, position=CENTRE)
        paper.cast_shadow = paper.receive_shadow = False
        paper.on_drag(self._on_drag)
        server.on_client_connect(self._aim)

    def lay_out(self, visible: bool) -> None:
        self._frame.visible = visible
        for client in self._server.get_clients().values():
            self._aim(client)

    def show_flow(self, model: Model, frame: Array) -> None:
        """Streamlines, in the colour of the grasp at which they end. They replace the strokes."""
        self._server.scene.add_frame("/sheet/ink", show_axes=False).remove()
        for index, (x, y) in enumerate(product(np.linspace(-SIZE / 2, SIZE / 2, FLOW_STARTS), repeat=2)):
            path = model.path(to_local(frame, tuple(CENTRE + np.array([x, y, 0.0]))))
            points = np.array([to_world(frame, tuple(point)) for point in path[:: max(len(path) // 40, 1)]])
            self._ink(f"flow{index}", points, grasp_colour(int(model.select(path[-1]))), 0.001)

    def _aim(self, client: Any) -> None:
        if self._frame.visible:
            client.camera.position = ABOVE
            client.camera.look_at = LOOK_AT

    async def _on_drag(self, event: Any) -> None:
        if event.phase == "start":
            self._strokes += 1
            self._times, self._points = [monotonic() - 0.05], [np.array(event.start_position)]
        # The pointer comes on a plane that faces the camera; the pen is where that ray meets the sheet.
        eye, ray = event.client.camera.position, event.end_position - event.client.camera.position
        self._times.append(monotonic())
        self._points.append(eye + ray * (CENTRE[2] - eye[2]) / ray[2])
        points = np.clip(self._points, CENTRE - [SIZE / 2, SIZE / 2, 0], CENTRE + np.array([SIZE / 2, SIZE / 2, 0]))
        self._ink(f"stroke{self._strokes}", points, PATH_COLOUR, 0.004)
        if event.phase == "end" and arc_length(points)[-1] > SHORTEST:
            self._drawn(*_evenly_timed(np.array(self._times), points))

    def _ink(self, name: str, points: Array, colour: tuple[int, int, int], thickness: float) -> None:
        if len(points) > 1:
            lifted = segments(points + np.array([0, 0, 0.002]))
            self._server.scene.add_line_segments(f"/sheet/ink/{name}", lifted, colour, thickness=thickness)


def _evenly_timed(times: Array, points: Array) -> tuple[Array, Array]:
    """Events come in bursts, so no step may be faster than a hand."""
    intervals = np.maximum(np.diff(times), lengths(np.diff(points, axis=0)) / TOP_SPEED + 1e-3)
    knots = REST + np.concatenate([[0.0], np.cumsum(intervals)])
    even = np.arange(0, knots[-1] + REST, 1 / RATE)
    return even, np.pad(interpolate(even, knots, points), [(0, 0), (0, 4)])
