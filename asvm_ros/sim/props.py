"""The table, and the obstacles that scenarios bring in."""

import numpy as np

from asvm_ros.motion.poses import IDENTITY
from asvm_ros.motion.solids import BOX, SPHERE, Shape

TABLE_TOP = 0.72  # m
WOOD, RED = (0.8, 0.68, 0.5, 1.0), (0.8, 0.25, 0.25, 1.0)
SHAPES = {
    "table": Shape(BOX, np.array([0.7, 1.2, TABLE_TOP]), np.array([1.85, 0.1, TABLE_TOP / 2, 0, 0, 0, 1]), colour=WOOD),
    "block": Shape(BOX, np.full(3, 0.14), IDENTITY, colour=RED),
    "ball": Shape(SPHERE, np.full(3, 0.2), IDENTITY, colour=RED),
    "moving ball": Shape(SPHERE, np.full(3, 0.2), IDENTITY, colour=RED),
    "crate": Shape(BOX, np.array([0.4, 0.4, 0.5]), IDENTITY, colour=RED),
}
