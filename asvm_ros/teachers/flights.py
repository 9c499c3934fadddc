"""Synthetic recordings of free flights."""

from pathlib import Path

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.demos.write import write_bag
from asvm_ros.robot.description import Robot
from asvm_ros.sim.camera import FAST_CAMERA, Feed
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.sim.things import Thing
from asvm_ros.sim.throws import ELSEWHERE, READY, draw_throw, setting_for
from asvm_ros.sim.world import World


def write_flights(folder: Path, thing: Thing, count: int = 12) -> None:
    """Synthetic bags of free flights, as the camera sees them."""
    world, rng = World(Robot(), setting_for(thing)), np.random.default_rng(1)
    for number in range(count):
        throw = draw_throw(rng)
        world.reset(READY, throw.pose + ELSEWHERE)
        world.let_object_go(throw.twist)
        feed, seen = Feed[Array](FAST_CAMERA, number), []
        for tick in range(round(1e3 * throw.seconds) + 100):
            seen.append(feed.frame(tick, lambda: world.object_pose))
            world.step()
        ticks, poses = zip(*filter(None, seen), strict=True)
        topics = {f"/{thing.name}": (1 + TIMESTEP * np.array(ticks), np.array([feed.noisy(pose) for pose in poses]))}
        write_bag(folder / f"flight{number:02d}", topics)
