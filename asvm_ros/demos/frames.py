"""The tree of frames that a bag's TF describes."""

from itertools import takewhile

import numpy as np

from asvm_ros.demos.streams import Link, Stream, chained
from asvm_ros.errors import BadTake, DemoError


class Frames:
    def __init__(self, source: str, edges: dict[str, Stream]) -> None:
        """`edges` holds each frame's poses in its parent."""
        self._source, self._edges = source, edges
        self._parents = {parent for edge in edges.values() for parent in edge.frames}
        self.names = sorted({*edges, *self._parents})

    def known(self, frame: str) -> str:
        if (name := frame.lstrip("/")) not in self.names:
            has = f"TF has {', '.join(self.names)}" if self.names else "there is no TF"
            raise DemoError(f"{self._source}: no frame {frame}; {has}")
        return name

    def moving_leaves(self) -> list[str]:
        leaves = sorted(set(self._edges) - self._parents)
        return [
            leaf for leaf in leaves if any(self._edges[name].resting_pose is None for name in self._line(leaf)[:-1])
        ]

    def root(self, frame: str) -> str:
        return self._line(frame)[-1]

    def links(self, target: str, frame: str) -> list[Link]:
        """Their product is the pose of the frame in the target. A frame with no name matches any."""
        if not target or not frame or target == frame:
            return []
        up, down = self._line(target), self._line(frame)
        if up[-1] != down[-1]:
            raise DemoError(f"{self._source}: the poses are in the frames {target} and {frame}, and no TF joins them")
        outwards = reversed(list(takewhile(lambda name: name not in up, down)))
        inwards = [Link(self._edges[name], inverted=True) for name in takewhile(lambda name: name not in down, up)]
        return inwards + [Link(self._edges[name]) for name in outwards]

    def origin(self, frame: str, links: list[Link]) -> Stream:
        """A frame's pose in itself, at the times of the link that moves most often."""
        moving = [stream for stream, _ in links if stream.resting_pose is None]
        if not moving:
            raise BadTake(f"{self._source}: the frame {frame} never moves")
        densest = max(moving, key=lambda stream: len(stream.values))
        return densest.with_poses(np.tile(np.eye(7)[6], (len(densest.table), 1)), frame)

    def in_root(self, stream: Stream) -> Stream:
        """Between two sightings, an object stays where it is in the world, not in a camera that moves."""
        frame = stream.frame(self._source)
        poses = chained(self._source, self.links(self.root(frame), frame), stream)[1]
        poses[~stream.placed] = np.nan
        return stream.with_poses(poses, self.root(frame))

    def edge(self, frame: str) -> Stream | None:
        """A frame's poses in its parent."""
        return self._edges.get(frame)

    @property
    def moving_edges(self) -> list[str]:
        return sorted(name for name, edge in self._edges.items() if edge.resting_pose is None)

    def _line(self, frame: str) -> list[str]:
        """From a frame to its root."""
        line = [frame]
        while line[-1] in self._edges:
            if (parent := self._edges[line[-1]].frame(self._source)) in line:
                raise DemoError(f"{self._source}: TF has a loop through {parent}")
            line.append(parent)
        return line
