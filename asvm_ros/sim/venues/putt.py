"""The green, and who lays the balls on it."""

import numpy as np

from asvm_ros.arrays import lengths
from asvm_ros.sim import green
from asvm_ros.sim.attendant import Attendant
from asvm_ros.sim.world import World


class Caddie(Attendant):
    """Lays a new ball down once the last has been hit, and has come to rest."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._rng, self._tee, self._over_for = np.random.default_rng(0), world.object_pose, 0
        world.let_object_go()

    def tick(self) -> None:
        world = self._world
        if self._over_for or (lengths(world.object_pose[:3] - self._tee[:3]) > 0.2 and green.is_over(world)):
            self._over_for += 1
        if self._over_for > 2000:
            self._tee, self._over_for = green.draw_ball(self._rng), 0
            world.put_object(self._tee)
            world.let_object_go()


SETTING, ATTENDANT = green.SETTING, Caddie
