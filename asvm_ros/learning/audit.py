"""Checks on a finished model: its traps, and how closely it follows its takes."""

import numpy as np
from scipy.spatial import KDTree

from asvm_ros.arrays import Array, evenly_spaced, lengths
from asvm_ros.learning.certificate import search_traps
from asvm_ros.motion.model import Model

TRIAL_STARTS, TRIAL_BOX = 100, 4.0  # in a box this many times the takes'


def find_traps(model: Model) -> dict[str, Array]:
    """For each grasp, the places (T, N) at which h may have a maximum other than its attractor.

    None found is a proof, unless the model is the paper's: its h is flat far from the takes, so it can only be tried.
    """
    traps = {}
    for index, part in enumerate(model.parts):
        found = (
            search_traps(part.potential, model.dimension).traps
            if part.potential.steepness
            else _dead_ends(model, index)
        )
        traps[part.name] = found[:, : model.dimension]
    return traps


def _dead_ends(model: Model, grasp: int) -> Array:
    cloud = np.vstack([part.takes.reshape(-1, 3) for part in model.parts])[:, : model.dimension]
    centre, size = (cloud.min(axis=0) + cloud.max(axis=0)) / 2, np.ptp(cloud, axis=0)
    starts = centre + TRIAL_BOX * size * np.random.default_rng(0).uniform(-0.5, 0.5, (TRIAL_STARTS, model.dimension))
    ends = np.array([model.path(start, grasp)[-1] for start in starts])
    return ends[lengths(ends - model.attractors[grasp]) > 0.02 * lengths(size)]


def take_errors(model: Model, grasp: int) -> Array:
    """For each take, the mean distance in m between it and the model's path from its start."""
    errors = []
    for take in model.parts[grasp].takes[..., : model.dimension]:
        taught, followed = evenly_spaced(take, 400), evenly_spaced(model.path(take[0], grasp), 400)
        errors.append((KDTree(taught).query(followed)[0].mean() + KDTree(followed).query(taught)[0].mean()) / 2)
    return np.array(errors)
