"""Steering the hand round obstacles and the object's body. The IK's dampers then guarantee the distance."""

from math import inf

from asvm_ros.arrays import Array
from asvm_ros.compiled import borrowing, compiled
from asvm_ros.motion.solids import HALF, OF_OBJECT, POSE, distance_to, velocity_at
from asvm_ros.motion.vectors import ZERO, Vector, capped, direction, dot, minus, norm, plus, scaled, vector_at

INFLUENCE = 0.12  # m from an obstacle, where Γ = 2
KEEP_OUT_GAIN, MAX_RETREAT = 6.0, 0.4  # 1/s, m/s


@borrowing
def around_obstacles(velocity: Vector, hand: Vector, radius: float, to_go: float, solids: Array) -> Vector:
    """ẋ = E D E⁻¹(f − v) + v for each obstacle, weighted by 1/(Γ − 1) (Huber, Billard and Slotine, 2019).

    The influence shrinks as the hand nears the grasp, which may lie close to a table.
    """
    total, result = 0.0, ZERO
    for solid in solids:
        if solid[OF_OBJECT]:
            continue
        distance, normal = distance_to(solid, hand)
        gamma = 1.0 + (max(distance - radius, 1e-3) / max(min(INFLUENCE, 0.3 * to_go), 1e-6)) ** 2
        relative = minus(velocity, velocity_at(solid, hand))
        steered = velocity
        if dot(relative, normal) < 0.0:
            reference = direction(plus(direction(minus(hand, vector_at(solid, POSE))), 0.5, normal))
            inward = scaled(dot(relative, normal) / max(dot(reference, normal), 0.1), reference)
            change = minus(minus(relative, inward), inward)
            steered = plus(velocity, min(1.0, -4 * dot(direction(relative), normal)) / gamma, change)
        weight = 1.0 / (gamma - 1.0)
        total, result = total + weight, plus(result, weight, steered)
    if total == 0.0:
        return velocity
    return capped(scaled(1.0 / total, result), max(norm(velocity), MAX_RETREAT))


@borrowing
def body_sphere(solids: Array) -> tuple[Vector, float]:
    """A sphere round the object's parts; its radius is zero if it has none."""
    centre, volume = ZERO, 0.0
    for solid in solids:
        if solid[OF_OBJECT]:
            own = solid[HALF] * solid[HALF + 1] * solid[HALF + 2]
            centre, volume = plus(centre, own, vector_at(solid, POSE)), volume + own
    if volume == 0.0:
        return ZERO, 0.0
    centre, radius = scaled(1.0 / volume, centre), 0.0
    for solid in solids:
        if solid[OF_OBJECT]:
            longest = max(solid[HALF], solid[HALF + 1], solid[HALF + 2])
            radius = max(radius, (norm(minus(vector_at(solid, POSE), centre)) ** 2 + longest**2) ** 0.5)
    return centre, radius


@compiled
def outside_sphere(velocity: Vector, offset: Vector, radius: float, sliding: float) -> Vector:
    """Keep a point at this offset from a sphere's centre out of it. `sliding` of the lost speed goes round it."""
    outward = direction(offset)
    radial = dot(velocity, outward)
    lost = max(min(KEEP_OUT_GAIN * (radius - norm(offset)), MAX_RETREAT) - radial, 0.0)
    tangent = plus(velocity, -radial, outward)
    boost = sliding * min(lost, max(-radial, 0.0)) / max(norm(tangent), 0.2 * norm(velocity), 1e-9)
    return plus(plus(velocity, lost, outward), boost, tangent)


@borrowing
def clearance(point: Vector, solids: Array) -> float:
    """From the nearest solid that is not the object's."""
    least = inf
    for solid in solids:
        if not solid[OF_OBJECT]:
            least = min(least, distance_to(solid, point)[0])
    return least
