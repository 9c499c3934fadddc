"""The fingertips' touch and the pads that feel a nudge, from MuJoCo's state, with noise."""

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.vectors import direction, plus, store, vector_at
from asvm_ros.sim.world import World

POSITION_NOISE, PRESSURE_NOISE, NORMAL_NOISE = 2e-5, 0.1, 0.02  # m, N, per axis of a unit vector
NUDGE_NOISE = np.repeat([0.5, 0.05], 3)  # N, N·m
FELT = 0.02  # N, the least that gives a normal


class Sensors:
    def __init__(self, world: World, seed: int = 0) -> None:
        self._world, self._rng, model = world, np.random.default_rng([seed, 1]), world.model
        self._finger_of = np.full(model.ngeom, -1)
        for index, name in enumerate(world.robot.finger_joints):
            self._finger_of[model.geom_bodyid == model.joint(name).bodyid[0]] = index
        self._axes = world.data.xmat[model.body(world.robot.tool_frame).id]
        self._noise = np.tile([POSITION_NOISE, PRESSURE_NOISE, *[NORMAL_NOISE] * 3], (self._finger_of.max() + 1, 1))
        if world.setting.touch:
            self.true_touch()  # compiles now, not in the loop

    def true_touch(self) -> Array:
        """A row for each finger: position, pressure, and the normal out of the finger, in the tool's frame."""
        return self._feel(0 * self._noise)

    def touch(self) -> Array:
        return self._feel(self._noise * self._rng.standard_normal(self._noise.shape))

    def _feel(self, noise: Array) -> Array:
        data, contact = self._world.data, self._world.data.contact
        positions = self._world.positions[len(self._world.q) :]
        arguments = contact.geom, contact.frame, contact.efc_address, data.efc_force
        return _touch(self._finger_of, positions, self._axes, *arguments, noise)

    def nudge(self) -> Array:
        return np.array(self._world.pushed + NUDGE_NOISE * self._rng.standard_normal(6))


@compiled
def _touch(
    finger_of: Array,
    positions: Array,
    axes: Array,
    geoms: Array,
    frames: Array,
    addresses: Array,
    forces: Array,
    noise: Array,
) -> Array:
    """With elliptic cones, a contact's first force is the normal one."""
    touch = np.zeros(noise.shape)
    for contact in range(len(geoms)):
        for side in range(2):
            finger = finger_of[geoms[contact, side]]
            if finger >= 0 and addresses[contact] >= 0:
                force = forces[addresses[contact]]
                touch[finger, 1] += force
                for axis in range(3):
                    for entry in range(3):
                        touch[finger, 2 + axis] += (
                            (1 - 2 * side) * force * axes[3 * entry + axis] * frames[contact, entry]
                        )
    for finger, row in enumerate(touch):
        normal = direction(plus(direction(vector_at(row, 2)), 1.0, vector_at(noise[finger], 2)))
        store(row, 2, normal if row[1] > FELT else (0.0, 0.0, 0.0))
        row[0], row[1] = positions[finger] + noise[finger, 0], max(row[1] + noise[finger, 1], 0.0)
    return touch
