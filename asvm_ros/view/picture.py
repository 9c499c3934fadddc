"""What there is to see, for the browser and RViz alike."""

from dataclasses import dataclass, field

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.motion.hand import HOLDING
from asvm_ros.motion.model import Model
from asvm_ros.motion.poses import to_local
from asvm_ros.motion.scene import Scene
from asvm_ros.motion.solids import Shape
from asvm_ros.skills.skill import Skill


@dataclass
class Picture:
    """The latest of everything. Poses are in the world; None is not known yet."""

    tool: Array | None = None
    object_pose: Array | None = None
    fixed_frame: Array | None = None
    model: Model | Skill | None = None
    grasp: str = ""
    status: str = ""
    hand: str = ""
    message: str = ""  # the last word of recorder or trainer
    guided: bool = False
    solids: list[Shape] = field(default_factory=list)

    def show_scene(self, scene: Scene, now: float) -> None:
        object_pose = scene.at(now).object_pose
        self.object_pose, self.solids = object_pose.copy() if scene.object.seen else None, scene.shapes()

    @property
    def model_frame(self) -> Array | None:
        if self.model is None:
            return None
        return self.object_pose if isinstance(self.model, Model) and self.model.in_object_frame else self.fixed_frame

    def path_ahead(self) -> Array:
        """(P, 3) in the model's frame. A hand that holds or catches follows no path."""
        frame = None if self.hand in HOLDING else self.model_frame
        if (
            not isinstance(self.model, Model)
            or frame is None
            or self.tool is None
            or self.grasp not in self.model.grasps
        ):
            return np.empty((0, 3))
        return self.model.path(to_local(frame, tuple(self.tool[:3])), self.model.grasps.index(self.grasp))


def sketches(model: Model | Skill | None) -> list[tuple[str, Array, Array | None]]:
    """What is drawn of a model: names, each with its takes, and its grasp if it has one."""
    if isinstance(model, Model):
        return [(part.name, part.takes, part.potential.attractor) for part in model.parts]
    return [(model.name, model.takes, None)] if model else []


def segments(paths: Array) -> Array:
    """(..., P, 3) points as (S, 2, 3) line segments."""
    return np.stack([paths[..., :-1, :], paths[..., 1:, :]], axis=-2).reshape(-1, 2, 3)
