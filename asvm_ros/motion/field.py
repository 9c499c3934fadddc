"""The modulated dynamical system, compiled: follow f, bent just enough that h rises (eq. 1 and 2)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.grasp import Grasp, Guide, Potential, Seds
from asvm_ros.motion.kernel import cone, kernel_sum
from asvm_ros.motion.nominal import closeness, regress, seds_velocity, steered
from asvm_ros.motion.vectors import Vector, direction, dot, minus, norm, plus, scaled, store, vector_at

# Columns of a grasp's row of constants.
ATTRACTOR, TERM_COUNT, SIGMA, BIAS, STEEPNESS, TIP = 0, 3, 4, 5, 6, 7
NODE_COUNT, IS_SEDS, MIN_CLIMB, WIDTH, REACH, LOOKAHEAD, CRUISE_SPEED, FINAL_GAIN, CONSTANTS = range(8, 17)

HEIGHT = 3  # column of a survey, after ∇h

BOUNDARY_BAND, BOUNDARY_SHARE, LINED_UP = 2.0, 0.1, 0.1
TIED = 1e-9  # of the cone's slope: between gradients this alike, the boundary's direction is rounding noise
MIN_CLIMB_SHARE = 0.03  # of the speed goes up ∇h, at least
FLAT_SHARE, LEAST_CAUTION = 0.03, 0.02  # of the cone's slope; of the speed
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
def survey(constants: Array, terms: Array, x: Vector, out: Array) -> int:
    """Fills each grasp's row of `out` with its ∇h and h. Returns the grasp with the greatest h."""
    best = 0
    for grasp in range(len(constants)):
        out[grasp, HEIGHT], gradient = height(constants, terms, grasp, x)
        store(out[grasp], 0, gradient)
        if out[grasp, HEIGHT] > out[best, HEIGHT]:
            best = grasp
    return best


@compiled
def modulated(own: Array, nominal: Array, x: Vector, gradient: Vector) -> Vector:
    """The velocity at x, given one grasp's constants, its nominal table and its ∇h."""
    home = minus(vector_at(own, ATTRACTOR), x)
    uphill = direction(gradient if norm(gradient) > 0.0 else home)
    if own[IS_SEDS]:
        velocity = seds_velocity(nominal, int(own[NODE_COUNT]), scaled(-1.0, home))
        return climbing(velocity, uphill, own[MIN_CLIMB])

    weight, heading, offset, pace = regress(nominal, int(own[NODE_COUNT]), own[WIDTH], x)
    far_weight = closeness(own[REACH] ** 2, own[WIDTH])
    share = 1.0 / (weight + far_weight)
    wanted = scaled(share, plus(steered(weight, heading, offset, home, own[WIDTH], own[LOOKAHEAD]), far_weight, uphill))

    distance = norm(home)
    straight = closeness(distance**2, 2.3 * FINAL_APPROACH * own[WIDTH])
    wanted = plus(scaled(1.0 - straight, wanted), straight, direction(home))
    # Where f is weak (opposing takes) or points downhill, what it lacks is made up by ∇h, so nothing stalls.
    agreement = dot(wanted, uphill)
    climb = MIN_CLIMB_SHARE + 0.5 * share * far_weight + max(0.0, -agreement) ** 2 + max(0.0, 0.5 - norm(wanted))
    # Beside a saddle of h, "uphill" turns within a step; at full speed the motion would zigzag there.
    caution = min(max(norm(gradient) / (FLAT_SHARE * own[STEEPNESS]), LEAST_CAUTION), 1.0)
    speed = min(caution / (share * (pace + far_weight / own[CRUISE_SPEED])), own[FINAL_GAIN] * distance)
    return scaled(speed, direction(climbing(wanted, uphill, climb)))


@compiled
def climbing(velocity: Vector, uphill: Vector, min_climb: float) -> Vector:
    return plus(velocity, max(0.0, min_climb - dot(velocity, uphill)), uphill)


@compiled
def within_region(velocity: Vector, constants: Array, surveyed: Array, grasp: int, x: Vector) -> Vector:
    """Near a boundary, turn towards a direction that raises both h and its lead over the rival's h.

    A rising h alone does not keep another from rising faster. Where the two gradients line up, no direction raises
    both, and the motion crosses, straight uphill.
    """
    speed, heading, gradient = norm(velocity), direction(velocity), vector_at(surveyed[grasp], 0)
    band = min(BOUNDARY_BAND * constants[grasp, WIDTH], 0.3 * norm(minus(x, vector_at(constants[grasp], ATTRACTOR))))
    for rival in range(len(surveyed)):
        inward = minus(gradient, vector_at(surveyed[rival], 0))
        lead = surveyed[grasp, HEIGHT] - surveyed[rival, HEIGHT]
        if norm(inward) < TIED * constants[grasp, STEEPNESS] or not 0.0 <= lead < band * norm(inward):
            continue
        nearness, inward, uphill = 1.0 - lead / (band * norm(inward)), direction(inward), direction(gradient)
        safe = direction(plus(uphill, min((1.0 + dot(uphill, inward)) / LINED_UP, 1.0), inward))
        lacking = max((1 + BOUNDARY_SHARE) * nearness - 1.0 - dot(heading, inward), 0.0)
        # Where the rival's motion crosses over, ours starts as that one ends, with no corner.
        inflow = nearness * max(dot(direction(vector_at(surveyed[rival], 0)), inward), 0.0)
        share = max(lacking / max(dot(minus(safe, heading), inward), lacking, 0.2), inflow**4)
        heading = direction(plus(heading, share, minus(safe, heading)))
    return scaled(speed, heading)


@compiled
def velocity(constants: Array, terms: Array, nominal: Array, grasp: int, x: Vector, surveyed: Array) -> Vector:
    """Towards one grasp; a negative index means the one that owns x. `surveyed` is room for `survey`."""
    if grasp >= 0:
        return modulated(constants[grasp], nominal[grasp], x, height(constants, terms, grasp, x)[1])
    grasp = survey(constants, terms, x, surveyed)
    free = modulated(constants[grasp], nominal[grasp], x, vector_at(surveyed[grasp], 0))
    return within_region(free, constants, surveyed, grasp, x)


@compiled
def _point(points: Array, index: int) -> Vector:
    return points[index, 0], points[index, 1], points[index, 2] if points.shape[1] == 3 else 0.0


@compiled
def velocities(constants: Array, terms: Array, nominal: Array, grasp: int, points: Array, out: Array) -> None:
    """Points and out are (N,) or (P, N), and contiguous."""
    points, out = points.reshape(-1, points.shape[-1]), out.reshape(-1, points.shape[-1])
    surveyed = np.empty((len(constants), HEIGHT + 1))
    for index in range(len(points)):
        result = velocity(constants, terms, nominal, grasp, _point(points, index), surveyed)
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
    points, x, surveyed = np.empty((most, 3)), start, np.empty((len(constants), HEIGHT + 1))
    for index in range(most):
        store(points[index], 0, x)
        target = survey(constants, terms, x, surveyed) if grasp < 0 else grasp
        if norm(minus(vector_at(constants[target], ATTRACTOR), x)) <= step:
            return points[: index + 1]
        x = plus(x, step, direction(velocity(constants, terms, nominal, grasp, x, surveyed)))
    return points


def potential_at(h: Potential, points: Array) -> Array:
    """One h at points (..., 3)."""
    constants = np.array([_potential_constants(h)], float)
    return heights(constants, h.terms[None], points.reshape(-1, 3)).reshape(points.shape[:-1])
