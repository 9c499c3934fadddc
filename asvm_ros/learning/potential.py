"""The default method: the paper's dual over a cone, with soft margins and σ from the data, repaired until proven."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from asvm_ros.arrays import Array, lengths, unit
from asvm_ros.errors import TrainingError
from asvm_ros.learning.certificate import search_traps
from asvm_ros.learning.constraints import HARD, Prior
from asvm_ros.learning.dual import Dual, Solution, Solver, joined, objective
from asvm_ros.learning.guide import consensus
from asvm_ros.learning.repair import drains, straight_drains
from asvm_ros.learning.samples import Samples
from asvm_ros.learning.working_set import solve_working_set
from asvm_ros.motion.grasp import Certificate, Grasp, Guide, Potential
from asvm_ros.motion.kernel import TERM_ROWS
from asvm_ros.motion.nominal import HEADING, WEIGHT

STEEPNESS = 4.0  # the cone falls by this much, in margins, over a usual take's length
SIGMA_SHARES = (0.3, 0.2, 0.135, 0.09, 0.06)  # of the grasp's usual take length
NARROWING_PRICE = 1.6  # each step down must pay for the support vectors and the longer proof that it brings
TIP_SHARE = 0.3  # of σ
SLOPE_SHARE = 0.15  # of the cone's: the least slope along the takes
PRICE = 100.0  # of slack, per node that stands for a whole take
CORRIDOR_SHARE = 0.02  # of the grasp's usual take length
SHARED_SHARE = 0.06  # of a usual take's length: this close to another grasp's takes, a point belongs to either
TRAP_MARGIN = 0.04
LEVELLING, MAX_SHIFT = 0.9, 0.5  # not all the way, or grasps that share an attractor would tie
GENTLE_ROUNDS, MAX_ROUNDS = 12, 60


class Evidence(NamedTuple):
    """What the takes say about one grasp's h."""

    attractor: Array
    length: float  # m, of a usual take
    points: Array  # (K, 3)
    weights: Array  # (K,)
    corridor: tuple[Array, Array, Array]  # points on and beside the takes, unit headings, weights


def evidence(guide: Guide, own: Samples, dimension: int) -> Evidence:
    """The hand never starts exactly on a take, so h is to rise a little beside and behind the takes too."""
    attractor, length = own.attractor, own.length
    points, weights = guide.nodes[:HEADING].T.copy(), guide.nodes[WEIGHT]
    steps = CORRIDOR_SHARE * length * np.vstack([np.eye(3)[:dimension], -np.eye(3)[:dimension]])
    outer = lengths(points - attractor) > 4 * CORRIDOR_SHARE * length
    around = np.vstack([points, *(points[outer] + step for step in steps)])
    shares = np.concatenate([weights, *[0.1 * weights[outer]] * len(steps)])
    headings = consensus(guide.nodes, guide.width, around)
    agreed = lengths(headings) > 0.5
    return Evidence(attractor, length, points, weights, (around[agreed], unit(headings[agreed]), shares[agreed]))


class Classes:
    """All grasps' evidence, and which points clearly belong to one."""

    def __init__(self, grasps: list[Evidence], dimension: int) -> None:
        self.grasps, self.dimension = grasps, dimension
        self.length = float(np.median([grasp.length for grasp in grasps]))
        # An attractor counts for as much as a stretch of takes.
        points = np.vstack([np.vstack([grasp.points, grasp.attractor]) for grasp in grasps])
        weights = np.concatenate([np.append(grasp.weights, 10.0) for grasp in grasps])
        owners = np.repeat(np.arange(len(grasps)), [len(grasp.points) + 1 for grasp in grasps])
        clear = np.ones(len(points), bool)
        for index in range(len(grasps)):
            distances = KDTree(points[owners == index]).query(points)[0]
            clear &= (owners == index) | (distances > SHARED_SHARE * self.length)
        self.points, self.weights, self.owners = points[clear], weights[clear], owners[clear]

    def prior(self, index: int, sigma: float) -> Prior:
        return Prior(self.grasps[index].attractor, self.dimension, sigma, STEEPNESS / self.length, TIP_SHARE * sigma)

    def dual(self, index: int, prior: Prior, price: float) -> Dual:
        own = self.grasps[index]
        points, headings, weights = own.corridor
        used = lengths(points - own.attractor) > prior.tip
        prices = price * weights[used] * own.length / (3 * prior.sigma)
        ascent = prior.ascent(points[used], headings[used], SLOPE_SHARE * prior.steepness, prices)
        pieces = [prior.stationarity(), _peak(prior), ascent]
        labels = np.where(self.owners == index, 1.0, -1.0)
        if len(np.unique(labels)) == 2:
            pieces.append(prior.separation(self.points, labels, price * self.weights))
        return joined(*pieces)


def _peak(prior: Prior) -> Dual:
    """∇h(x*) = 0 allows a saddle or a flat top, so h must also rise inwards on a small sphere."""
    corners = np.array(list(product(*[(-1, 0, 1) if axis < prior.dimension else (0,) for axis in range(3)])))
    outward = unit(corners[corners.any(axis=1)])
    return prior.ascent(prior.attractor + prior.tip * outward, -outward, 0.3 * prior.steepness, HARD)


def fit_potential(
    classes: Classes, index: int, solve: Solver, sigma: float | None, price: float | None
) -> tuple[Potential, Certificate]:
    price = price or PRICE
    sigma, solution = (sigma, None) if sigma else _best_sigma(classes, index, price)
    prior = classes.prior(index, sigma)
    taught = classes.dual(index, prior, price)
    repairs: list[Dual] = []
    for round_number in range(MAX_ROUNDS):
        dual = joined(taught, *repairs)
        solution = solve(dual, solution)
        h = prior.potential(dual, solution)
        traps, region, cubes = search_traps(h, classes.dimension, TRAP_MARGIN)
        if not len(traps):
            return h, Certificate(region, cubes, round_number, h.fingerprint)
        if round_number < GENTLE_ROUNDS:
            repairs.append(drains(prior, h, traps, classes.grasps[index].points, 10 * price))
        else:
            repairs.append(straight_drains(prior, traps))
    place = ", ".join(f"{value:.3f}" for value in traps[0, : classes.dimension])
    raise TrainingError(
        f"h may have a maximum at ({place}), where the robot would stop, and {MAX_ROUNDS} repairs failed"
    )


def levelled(parts: list[Grasp]) -> list[Grasp]:
    """Far from the takes only cone and bias count, so a grasp with a high bias would own the space behind the others.

    Move the biases together, by so little that a take's own h still leads by a margin. No gradient changes.
    """
    biases = np.array([part.potential.bias for part in parts])
    shifts = np.clip(LEVELLING * ((biases.max() + biases.min()) / 2 - biases), -MAX_SHIFT, MAX_SHIFT)
    moved = [replace(part.potential, bias=float(bias)) for part, bias in zip(parts, biases + shifts, strict=True)]
    return [
        replace(
            part, potential=h, certificate=part.certificate and replace(part.certificate, fingerprint=h.fingerprint)
        )
        for part, h in zip(parts, moved, strict=True)
    ]


def bare_cone(classes: Classes, index: int) -> tuple[Potential, Certificate]:
    """An h with no support vectors. SEDS always approaches its attractor, so this h never bends it."""
    prior = classes.prior(index, SIGMA_SHARES[0] * classes.length)
    h = Potential(np.empty((TERM_ROWS, 0)), prior.sigma, 0.0, prior.attractor, prior.steepness, prior.tip)
    _, region, cubes = search_traps(h, classes.dimension)
    return h, Certificate(region, cubes, 0, h.fingerprint)


def _best_sigma(classes: Classes, index: int, price: float) -> tuple[float, Solution | None]:
    """The width at which the optimum is lowest: too wide pays for slack, too narrow for a bumpy h."""
    best: tuple[float, Solution | None] = 0.0, None
    lowest = np.inf
    for step, share in enumerate(SIGMA_SHARES):
        prior = classes.prior(index, share * classes.grasps[index].length)
        dual = classes.dual(index, prior, price)
        solution = solve_working_set(dual, ceiling=lowest / NARROWING_PRICE**step)
        value = (objective(dual, solution.multipliers) + 1e-6) * NARROWING_PRICE**step
        if value < lowest:
            best, lowest = (prior.sigma, solution), value
    return best
