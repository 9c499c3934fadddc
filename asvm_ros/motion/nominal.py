"""The nominal dynamics f of one grasp, compiled: local regression, or SEDS."""

from math import exp, inf

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled, inlined
from asvm_ros.motion.vectors import ZERO, Vector, capped, column, dot, minus, norm, plus, scaled

# Rows of a guide's nodes: position, heading, 1/speed, the share of a take that the node stands for.
POSITION, HEADING, PACE, WEIGHT, NODE_ROWS = 0, 3, 6, 7, 8
# Rows of SEDS components: log(prior / sqrt(det Σ)), mean − x*, Σ⁻¹ and A by rows.
LOG_SCALE, MEAN, PRECISION, MATRIX, COMPONENT_ROWS = 0, 1, 4, 13, 22

BEND_PULL = 2.0  # per width, where the nearby headings cancel
END_MARGIN = 0.25  # widths
LEAST_AGREEMENT = 0.25
MAX_PULL = 1.5  # against a heading of 1


@inlined
def closeness(squared_distance: float, width: float) -> float:
    """The regression kernel. Its heavy tail lets the nearest take decide wherever the robot is."""
    value = 1.0 / (1.0 + squared_distance * (1.0 / (width * width)))
    value *= value
    return value * value


@compiled
def regress(nodes: Array, count: int, width: float, x: Vector) -> tuple[float, Vector, Vector, float]:
    """The takes' total weight at x, and their weighted sums of heading, offset from x, and pace."""
    total = hx = hy = hz = ox = oy = oz = pace = 0.0
    for index in range(count):
        offset = minus(column(nodes, POSITION, index), x)
        weight = nodes[WEIGHT, index] * closeness(dot(offset, offset), width)
        total += weight
        hx += weight * nodes[HEADING, index]
        hy += weight * nodes[HEADING + 1, index]
        hz += weight * nodes[HEADING + 2, index]
        ox += weight * offset[0]
        oy += weight * offset[1]
        oz += weight * offset[2]
        pace += weight * nodes[PACE, index]
    return total, (hx, hy, hz), (ox, oy, oz), pace


@compiled
def steered(weight: float, heading: Vector, offset: Vector, home: Vector, width: float, lookahead: float) -> Vector:
    """The takes' heading, from `regress`, plus a pull back towards them. `home` leads to the attractor.

    An offset from the takes lasts along a straight stretch, and says little of where they are after a bend, so the
    pull is stronger where the nearby headings differ. It also closes the offset by the end of the takes.
    """
    agreement = dot(heading, heading) / (weight * weight)
    remaining = norm(plus(home, -1.0 / weight, offset)) + END_MARGIN * width
    pull = max(1.0 / lookahead + BEND_PULL * max(0.0, 1.0 - agreement) / width, 1.0 / remaining)
    # Where the headings cancel, their direction spins, and a pull across it would chatter.
    sideways = plus(offset, -dot(offset, heading) / (weight * weight * max(agreement, LEAST_AGREEMENT)), heading)
    return plus(heading, 1.0, capped(scaled(pull, sideways), MAX_PULL * weight))


@compiled
def _times_matrix(components: Array, first_row: int, index: int, v: Vector) -> Vector:
    return (
        dot(column(components, first_row, index), v),
        dot(column(components, first_row + 3, index), v),
        dot(column(components, first_row + 6, index), v),
    )


@compiled
def seds_velocity(components: Array, count: int, offset: Vector) -> Vector:
    """Responsibilities are summed in log space, relative to the greatest so far, so they never underflow."""
    greatest, total, velocity = -inf, 0.0, ZERO
    for index in range(count):
        r = minus(offset, column(components, MEAN, index))
        log_weight = components[LOG_SCALE, index] - 0.5 * dot(r, _times_matrix(components, PRECISION, index, r))
        new_greatest = max(greatest, log_weight)
        kept, weight = exp(greatest - new_greatest), exp(log_weight - new_greatest)
        velocity = plus(scaled(kept, velocity), weight, _times_matrix(components, MATRIX, index, offset))
        greatest, total = new_greatest, kept * total + weight
    return scaled(1.0 / total, velocity)
