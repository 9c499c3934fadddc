"""The modulated dynamical system, compiled: follow f, bent just enough that h rises (eq. 1 and 2)."""

from collections.abc import Sequence
from math import inf, nan
from typing import NamedTuple

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.grasp import Grasp, Guide, Potential, Seds
from asvm_ros.motion.kernel import cone, kernel_sum
from asvm_ros.motion.nominal import closeness, regress, seds_velocity
from asvm_ros.motion.vectors import Vector, direction, dot, minus, norm, plus, scaled, store, vector_at

# Columns of a grasp's row of constants.
ATTRACTOR, TERM_COUNT, SIGMA, BIAS, STEEPNESS, TIP = 0, 3, 4, 5, 6, 7
NODE_COUNT, IS_SEDS, MIN_CLIMB, WIDTH, REACH, LOOKAHEAD, CRUISE_SPEED, FINAL_GAIN, CONSTANTS = range(8, 17)

MIN_CLIMB_SHARE = 0.03  # of the speed goes up ∇h, at least
FINAL_APPROACH = 0.5  # widths from the attractor, where the straight line to it has half the say


class Field(NamedTuple):
    """All grasps in three arrays: each argument adds to the cost of calling compiled code."""

    constants: Array  # (M, CONSTANTS)
    terms: Array  # (M, 7, S)
    nominal: Array  # (M, rows, K)


def pack(grasps: Sequence[Grasp]) -> Field:
    constants = np.array([_potential_constants(g.potential) + _nominal_constants(g.nominal) for g in grasps], float)
    tables = [g.nominal.nodes if isinstance(g.nominal, Guide) else g.nominal.components for g in grasps]
    return Field(constants, _stacked([g.potential.terms for g in grasps]), _stacked(tables))


def _potential_constants(h: Potential) -> list[float]:
    return [*h.attractor, h.terms.shape[1], h.sigma, h.bias, h.steepness, h.tip]


def _nominal_constants(f: Guide | Seds) -> list[float]:
    if isinstance(f, Seds):
        return [f.components.shape[1], True, f.min_climb, 0, 0, 0, 0, 0]
    return [f.nodes.shape[1], False, 0, f.width, f.reach, f.lookahead, f.cruise_speed, f.final_gain]


def _stacked(tables: list[Array]) -> Array:
    stack = np.zeros((len(tables), *np.max([table.shape for table in tables], axis=0)))
    for layer, table in zip(stack, tables, strict=True):
        layer[: table.shape[0], : table.shape[1]] = table
    return stack


@compiled
def height(constants: Array, terms: Array, grasp: int, x: Vector) -> tuple[float, Vector]:
    """h and ∇h of one grasp."""
    own = constants[grasp]
    bumps, bump_gradient = kernel_sum(terms[grasp], int(own[TERM_COUNT]), own[SIGMA], x)
    mean, mean_gradient = cone(vector_at(own, ATTRACTOR), own[STEEPNESS], own[TIP], x)
    return bumps + mean + own[BIAS], plus(bump_gradient, 1.0, mean_gradient)


@compiled
def owner(constants: Array, terms: Array, x: Vector) -> tuple[int, Vector]:
    """The grasp with the greatest h, and that h's gradient."""
    best, greatest, best_gradient = 0, -inf, (nan, nan, nan)
    for grasp in range(len(constants)):
        value, gradient = height(constants, terms, grasp, x)
        if value > greatest:
            best, greatest, best_gradient = grasp, value, gradient
    return best, best_gradient


@compiled
def modulated(own: Array, nominal: Array, x: Vector, gradient: Vector) -> Vector:
    """The velocity at x, given one grasp's constants, its nominal table and its ∇h."""
    home = minus(vector_at(own, ATTRACTOR), x)
    uphill = direction(gradient if norm(gradient) > 0.0 else home)
    if own[IS_SEDS]:
        velocity = seds_velocity(nominal, int(own[NODE_COUNT]), scaled(-1.0, home))
        return _climbing(velocity, uphill, own[MIN_CLIMB])

    weight, heading, offset, pace = regress(nominal, int(own[NODE_COUNT]), own[WIDTH], x)
    far_weight = closeness(own[REACH] ** 2, own[WIDTH])
    share = 1.0 / (weight + far_weight)
    along = direction(heading)
    sideways = plus(offset, -dot(offset, along), along)
    wanted = scaled(share, plus(plus(heading, 1.0 / own[LOOKAHEAD], sideways), far_weight, uphill))

    distance = norm(home)
    straight = closeness(distance**2, 2.3 * FINAL_APPROACH * own[WIDTH])
    wanted = plus(scaled(1.0 - straight, wanted), straight, direction(home))
    # Where f is weak (opposing takes) or points downhill, what it lacks is made up by ∇h, so nothing stalls.
    agreement = dot(wanted, uphill)
    climb = MIN_CLIMB_SHARE + max(0.0, -agreement) ** 2 + max(0.0, 0.5 - norm(wanted))
    speed = min(1.0 / (share * (pace + far_weight / own[CRUISE_SPEED])), own[FINAL_GAIN] * distance)
    return scaled(speed, direction(_climbing(wanted, uphill, climb)))


@compiled
def _climbing(velocity: Vector, uphill: Vector, min_climb: float) -> Vector:
    return plus(velocity, max(0.0, min_climb - dot(velocity, uphill)), uphill)


@compiled
def velocity(constants: Array, terms: Array, nominal: Array, grasp: int, x: Vector) -> Vector:
    """Towards one grasp; a negative index means the one that owns x."""
    if grasp < 0:
        grasp, gradient = owner(constants, terms, x)
    else:
        gradient = height(constants, terms, grasp, x)[1]
    return modulated(constants[grasp], nominal[grasp], x, gradient)


@compiled
def _point(points: Array, index: int) -> Vector:
    return points[index, 0], points[index, 1], points[index, 2] if points.shape[1] == 3 else 0.0


@compiled
def velocities(constants: Array, terms: Array, nominal: Array, grasp: int, points: Array, out: Array) -> None:
    """Points and out are (N,) or (P, N), and contiguous."""
    points, out = points.reshape(-1, points.shape[-1]), out.reshape(-1, points.shape[-1])
    for index in range(len(points)):
        result = velocity(constants, terms, nominal, grasp, _point(points, index))
        for axis in range(out.shape[1]):
            out[index, axis] = result[axis]


@compiled
def heights(constants: Array, terms: Array, points: Array) -> Array:
    """h of every grasp, (P, M)."""
    out = np.empty((len(points), len(constants)))
    for index in range(len(points)):
        for grasp in range(len(constants)):
            out[index, grasp] = height(constants, terms, grasp, _point(points, index))[0]
    return out


@compiled
def path(constants: Array, terms: Array, nominal: Array, grasp: int, start: Vector, step: float, most: int) -> Array:
    """The streamline from start, in steps of one length, until an attractor is within a step."""
    points, x = np.empty((most, 3)), start
    for index in range(most):
        store(points[index], 0, x)
        target = owner(constants, terms, x)[0] if grasp < 0 else grasp
        if norm(minus(vector_at(constants[target], ATTRACTOR), x)) <= step:
            return points[: index + 1]
        x = plus(x, step, direction(velocity(constants, terms, nominal, grasp, x)))
    return points


def potential_at(h: Potential, points: Array) -> Array:
    """One h at points (..., 3)."""
    constants = np.array([_potential_constants(h)], float)
    return heights(constants, h.terms[None], points.reshape(-1, 3)).reshape(points.shape[:-1])
