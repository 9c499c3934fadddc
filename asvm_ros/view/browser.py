"""The browser view, served by viser to this machine only."""

from collections.abc import Callable
from typing import Any

import numpy as np
import viser

from asvm_ros.arrays import Array
from asvm_ros.motion.model import Model
from asvm_ros.motion.solids import BOX, CYLINDER, Shape
from asvm_ros.skills.skill import Skill
from asvm_ros.view.colours import PATH_COLOUR, grasp_colour
from asvm_ros.view.handle import Handle, place
from asvm_ros.view.picture import Picture, segments, sketches
from asvm_ros.view.teaching import GRIP_SIZE, Actions, TeachingPanel

HOST = "127.0.0.1"
FIELD_OF_VIEW = 0.65  # rad
HANDLE_SIZE = 0.35  # m
CAMERA, LOOK_AT = (1.9, -2.5, 2.0), (1.4, 0.1, 0.85)


class Browser:
    def __init__(self, port: int, robot: list[Shape], move_object: Callable[[Array], None] | None) -> None:
        self._server = viser.ViserServer(host=HOST, port=port, label="asvm_ros", verbose=False)
        self.url = f"http://{HOST}:{self._server.get_port()}"
        self._server.initial_camera.position, self._server.initial_camera.look_at = CAMERA, LOOK_AT
        self._server.initial_camera.fov = FIELD_OF_VIEW
        scene, gui = self._server.scene, self._server.gui
        gui.configure_theme(show_share_button=False, show_logo=False)  # sharing would tunnel the page to the internet
        scene.add_grid("/floor", width=8, height=8, cell_size=0.25)
        self._joints = {shape.joint: scene.add_frame(f"/robot/{shape.joint}", show_axes=False) for shape in robot}
        for index, shape in enumerate(robot):
            self._add_shape(f"/robot/{shape.joint}/{index}", shape)
        self._solids: list[Any] = []
        self._solid_looks: list[object] = []
        self._model: Model | Skill | None = None
        self._model_frame = scene.add_frame("/model", show_axes=False, visible=False)
        self._path: Any = None

        # Text fields and labels, not Markdown: a grasp's name is the user's text.
        self._status: Any = gui.add_text("Status", "", disabled=True)
        self._grasp: Any = gui.add_text("Grasp", "", disabled=True)
        self._handle = move_object and Handle(scene, "/handle", HANDLE_SIZE, move_object)
        self._nudge: Handle | None = None
        self._panel: TeachingPanel | None = None
        if move_object:
            gui.add_markdown("Drag an arrow to move the object, or a ring to turn it.")

    def add_speed_choice(self) -> Callable[[], float]:
        """Returns what gives the chosen share of real time."""
        slider = self._server.gui.add_slider("Speed", 0.05, 1.0, 0.05, 1.0, hint="under 1 is slow motion")
        return lambda: float(slider.value)

    def let_push(self, push: Callable[[Array], None]) -> None:
        self._nudge = Handle(self._server.scene, "/nudge", GRIP_SIZE, push)
        self._server.gui.add_markdown("While the robot runs, drag the arrows at its hand to nudge or shake it.")

    def teach(self, actions: Actions, planar: bool) -> TeachingPanel:
        self._panel = TeachingPanel(self._server, actions, planar)
        return self._panel

    def show(self, picture: Picture, joint_poses: dict[int, Array]) -> None:
        with self._server.atomic():
            self._status.value, self._grasp.value = picture.status, picture.grasp
            for joint, pose in joint_poses.items():
                place(self._joints[joint], pose)
            self._show_solids(picture.solids)
            if self._handle:
                self._handle.show(None if self._panel and self._panel.drawing else picture.object_pose)
            if self._nudge:
                self._nudge.show(None if picture.guided else picture.tool)
            if self._panel:
                self._panel.show(picture)
            if picture.model is not self._model:
                self._show_model(picture.model)
            if (frame := picture.model_frame) is not None:
                place(self._model_frame, frame)
                self._show_path(picture.path_ahead())

    def close(self) -> None:
        self._server.stop()

    def _show_solids(self, solids: list[Shape]) -> None:
        looks: list[object] = [(shape.kind, *shape.size, *shape.colour) for shape in solids]
        if looks != self._solid_looks:
            for handle in self._solids:
                handle.remove()
            self._solids = [self._add_shape(f"/solids/{index}", shape) for index, shape in enumerate(solids)]
            self._solid_looks = looks
        for handle, shape in zip(self._solids, solids, strict=True):
            place(handle, shape.pose)

    def _show_model(self, model: Model | Skill | None) -> None:
        scene, self._model = self._server.scene, model
        scene.add_frame("/model/grasps", show_axes=False).remove()
        for index, (label, takes, point) in enumerate(sketches(model)):
            name, colour = f"/model/grasps/{index}", grasp_colour(index)
            scene.add_line_segments(f"{name}/takes", segments(takes), colour, thickness=0.002)
            if point is not None:
                scene.add_icosphere(f"{name}/point", radius=0.015, color=colour, position=point)
                scene.add_label(f"{name}/label", label, position=point + np.array([0, 0, 0.06]))

    def _show_path(self, path: Array) -> None:
        if self._path is None:
            self._path = self._server.scene.add_line_segments(
                "/model/path", np.zeros((1, 2, 3)), PATH_COLOUR, thickness=0.006
            )
        self._path.visible = len(path) > 1
        if len(path) > 1:
            self._path.points = segments(path).astype(np.float32)

    def _add_shape(self, name: str, shape: Shape) -> Any:
        scene, (x, y, z) = self._server.scene, shape.size.tolist()
        red, green, blue = (round(255 * part) for part in shape.colour[:3])
        handle: Any
        if shape.kind == BOX:
            handle = scene.add_box(name, color=(red, green, blue), dimensions=(x, y, z))
        elif shape.kind == CYLINDER:
            handle = scene.add_cylinder(name, radius=x / 2, height=z, color=(red, green, blue))
        else:
            handle = scene.add_icosphere(name, radius=x / 2, color=(red, green, blue))
        handle.receive_shadow = False
        place(handle, shape.pose)
        return handle
