"""The browser's panel for teaching: guide or draw, record, train and run."""

from collections.abc import Callable
from typing import Any, Protocol

from asvm_ros.arrays import Array
from asvm_ros.motion.model import Model
from asvm_ros.view.drawing import Sheet
from asvm_ros.view.handle import Handle
from asvm_ros.view.picture import Picture

GRIP_SIZE = 0.25  # m


class Actions(Protocol):
    simulated: bool

    def guide(self) -> None: ...
    def pull(self, pose: Array) -> None: ...
    def close_fingers(self, closure: float) -> None: ...
    def record(self, grasp: str) -> None: ...
    def stop(self) -> None: ...
    def discard(self) -> None: ...
    def save_stroke(self, grasp: str, times: Array, poses: Array) -> None: ...
    def train(self) -> None: ...
    def run(self) -> None: ...


class TeachingPanel:
    """A real robot gets no button that moves it."""

    def __init__(self, server: Any, actions: Actions, planar: bool) -> None:
        self._flow_of: Model | None = None
        gui = server.gui
        with gui.add_folder("Teach"):
            name = gui.add_text("Name", "", hint="of the grasp that the next take ends at")
            takes = {"Record": lambda: actions.record(name.value), "Stop": actions.stop, "Discard": actions.discard}
            _add_buttons(gui, "Take", takes)
            moves = {"Run": actions.run, "Guide": actions.guide} if actions.simulated else {}
            _add_buttons(gui, "Robot", {"Train": actions.train} | moves)
            fingers = gui.add_slider("Fingers", 0.0, 1.0, 0.01, 0.0, hint="1 is shut", visible=actions.simulated)
            self._drawing = gui.add_checkbox("Draw", planar, hint="draw takes on a sheet", visible=actions.simulated)
            self._message = gui.add_text("Last", "", multiline=True, disabled=True)
        self._name = name
        fingers.on_update(lambda _: actions.close_fingers(fingers.value))
        self._grip = Handle(server.scene, "/grip", GRIP_SIZE, actions.pull)
        self._sheet = Sheet(server, lambda times, poses: actions.save_stroke(name.value, times, poses))
        self._sheet.lay_out(planar)
        self._drawing.on_update(lambda _: self._sheet.lay_out(self._drawing.value))

    @property
    def drawing(self) -> bool:
        return bool(self._drawing.value)

    def name_grasp(self, grasp: str) -> None:
        self._name.value = grasp or self._name.value

    def show(self, picture: Picture) -> None:
        self._message.value = picture.message
        self._grip.show(picture.tool if picture.guided and not self.drawing else None)
        model, frame = picture.model, picture.model_frame
        if self.drawing and isinstance(model, Model) and model is not self._flow_of and frame is not None:
            self._flow_of = model
            self._sheet.show_flow(model, frame)


def _add_buttons(gui: Any, label: str, actions: dict[str, Callable[[], None]]) -> None:
    buttons = gui.add_button_group(label, list(actions))

    @buttons.on_click
    async def _(event: Any) -> None:  # in the order of the clicks
        actions[buttons.value]()
