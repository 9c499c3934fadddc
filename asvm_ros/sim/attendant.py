"""Whoever looks after the object while the simulator runs on its own."""

from asvm_ros.sim.world import World


class Attendant:
    """This one holds it out, and lets go when closing fingers touch it."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.verdict: bool | None = None  # on a trial; whoever tells the robot sets it to None

    def tick(self) -> None:
        if self._world.object_is_carried and not self._world.object_is_moving and self._world.object_is_touched:
            self._world.let_object_go()
