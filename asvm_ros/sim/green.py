"""A putting green that slopes, with a hole; and the club."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from asvm_ros.arrays import Array, lengths
from asvm_ros.motion.poses import IDENTITY, compose, to_local
from asvm_ros.motion.solids import BOX, CYLINDER, Shape
from asvm_ros.sim.camera import Camera
from asvm_ros.sim.setting import Fixture, Setting
from asvm_ros.sim.things import BALL, BALL_RADIUS
from asvm_ros.sim.world import World

HOLE_RADIUS, DEPTH, SIDES = 0.054, 0.08, 16  # m, m
SLOPE = np.array([0.015, 0.005, 0.0])  # rise per m: away from the robot, and towards the hole
HOLE = np.append([1.0, 1.5, 0.6], Rotation.from_rotvec([SLOPE[1], -SLOPE[0], 0.0]).as_quat())  # the green's frame
LOW, HIGH = np.array([-0.3, -2.5]), np.array([0.8, 0.6])  # its edges, in that frame
DISTANCE, ASIDE = (1.0, 2.0), (-0.12, 0.12)  # m of a ball from the hole; m from the line through it
FRICTION, ROLLING = 0.4, 0.001  # the latter slows a rolling ball by 0.33 m/s²
CLUB_LENGTH, CLUB_HEAD = 0.33, np.array([0.02, 0.1, 0.026])  # m from the flange; its face is square to the tool's x
GRASS, BLACK, STEEL = (0.25, 0.6, 0.3, 1.0), (0.05, 0.05, 0.05, 1.0), (0.75, 0.77, 0.8, 1.0)
RESTING = 0.005  # m/s


def _slab(low: Array, high: Array, top: float = 0.0, turn: float = 0.0, depth: float = DEPTH) -> Shape:
    frame = compose(HOLE, np.append(np.zeros(3), Rotation.from_rotvec([0, 0, turn]).as_quat()))
    middle = np.array([*(low + high) / 2, top - depth / 2, *IDENTITY[3:]])
    return Shape(BOX, np.append(high - low, depth), compose(frame, middle), colour=GRASS)


def _turf() -> list[Shape]:
    """Four slabs round a square, the first without a seam up to the hole; wedges that round it; the cup's floor."""
    r = HOLE_RADIUS
    corners = [(LOW, (HIGH[0], -r)), ((LOW[0], r), HIGH), ((LOW[0], -r), (-r, r)), ((r, -r), (HIGH[0], r))]
    slabs = [_slab(np.array(low), np.array(high)) for low, high in corners]
    turns = [2 * np.pi * side / SIDES for side in range(SIDES) if side % (SIDES // 4)]
    wedges = [_slab(np.array([r, -r / 2]), np.array([1.5 * r, r / 2]), turn=turn) for turn in turns]
    return [*slabs, *wedges, _slab(np.full(2, -r), np.full(2, r), -DEPTH)]


def ball_at(x: float, y: float) -> Array:
    """The pose of a ball that lies here in the green's frame."""
    return np.append(compose(HOLE, np.array([x, y, BALL_RADIUS, *IDENTITY[3:]]))[:3], IDENTITY[3:])


def draw_ball(rng: Generator) -> Array:
    distance, aside = rng.uniform(*DISTANCE), rng.uniform(*ASIDE)
    return ball_at(aside, -np.sqrt(distance**2 - aside**2))


def is_holed(world: World) -> bool:
    x, y, z = to_local(HOLE, tuple(world.object_pose[:3]))
    return bool(np.hypot(x, y) < HOLE_RADIUS and z < -BALL_RADIUS)


def is_over(world: World) -> bool:
    """The ball has dropped, or stopped."""
    return bool(world.object_pose[2] < HOLE[2] - DEPTH / 2 or lengths(world.object_velocity) < RESTING)


def _part(kind: int, size: Array, z: float) -> Fixture:
    return Fixture(Shape(kind, size, IDENTITY + z * np.eye(7)[2], colour=STEEL), friction=0.2, damping=0.1)


SETTING = Setting(
    BALL,
    ball_at(0.0, -1.5),
    fixtures=tuple(Fixture(shape, FRICTION, ROLLING) for shape in _turf()),
    looks=(
        _slab(LOW, HIGH, depth=HOLE[2]),
        Shape(CYLINDER, np.array([2 * HOLE_RADIUS, 2 * HOLE_RADIUS, 0.002]), HOLE, colour=BLACK),
    ),
    club=(_part(CYLINDER, np.array([0.012, 0.012, 0.25]), 0.195), _part(BOX, CLUB_HEAD, CLUB_LENGTH)),
    posture=np.array([0.0, 0.0, 0.0, 0.0, -0.3, 0.0, 1.3, 0.0, -1.54, 1.57]),
    camera=Camera(ticks=10, delay=10, noise=0.001),
)
