"""Cartesian impedance, as torques: τ = Jᵀ(Λẍ_d + K(x_d − x) + D(ẋ_d − ẋ)), critically damped."""

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import IDENTITY, STILL, displacement
from asvm_ros.motion.vectors import capped, column, store, vector_at
from asvm_ros.robot.clearance import point_velocity
from asvm_ros.robot.kinematics import Kinematics

TURN_STIFFNESS = 80.0  # N·m/rad
MAX_FORCE, MAX_TORQUE = 150.0, 20.0  # of the springs
# A spring that stiffens while it is stretched gains energy. The damper takes more out than that while K̇ ≼ 2αK, with α
# at most D/Λ. So log K rises no faster than twice the frequency of the softest spring, on the heaviest mass.
HEAVIEST, SOFTENING = 30.0, 10.0  # kg; 1/s, of log K
POSTURE_RATE = 3.0  # 1/s, of the elbow's return
LIMIT_MARGIN, LIMIT_RATE = 0.15, 15.0  # rad, 1/s
SPEED_SHARE, BRAKING_RATE = 0.8, 60.0  # of a joint's speed limit, from which it is braked; 1/s
# Most of the arm's inertia is its rotors', and that, not the soft spring, is what a bump meets. Feeding acceleration
# back cancels a share of it. The lag undamps a contact a little, so the share is modest.
CANCELLED, SMOOTHING, PERIOD = 0.55, 0.6, 0.001  # of the rotors' inertia; of each new difference; s between steps
MOBILITY_FLOOR = 2e-3  # 1/kg, which bounds Λ at a singularity


class Impedance:
    """The drives hold the arm's weight, and the base stands still."""

    def __init__(self, kinematics: Kinematics) -> None:
        self._kinematics, self._base = kinematics, len(kinematics.robot.base_joints)
        self._cancelled = np.diag(CANCELLED * kinematics.rotor_inertias[self._base :])
        q = np.array([0.0] * self._base + list(kinematics.robot.home))
        self.begin(q, np.zeros((3, 3)))
        self.torques(q, 0 * q, IDENTITY, IDENTITY, STILL, STILL)  # compiles now, not in the loop
        self.tend_to(np.zeros((3, 3)), 0.0)

    def begin(self, q: Array, log_stiffness: Array) -> None:
        kinematics, self.log_stiffness, self.load = self._kinematics, log_stiffness.copy(), np.zeros(6)
        self._joints = np.array([kinematics.lower, kinematics.upper, q, kinematics.speed_limits])[
            :, self._base :
        ].copy()
        self._smoothed: Array | None = None  # the joints' velocities

    def tend_to(self, log_stiffness: Array, interval: float) -> None:
        """The matrix logarithm of K in N/m, along the world's axes. Any symmetric one gives a positive definite K."""
        _tend(self.log_stiffness, log_stiffness, interval)

    def torques(
        self, q: Array, velocities: Array, tool: Array, pose: Array, twist: Array, acceleration: Array
    ) -> Array:
        """For a reference that has this pose, twist and acceleration. `load` is a wrench that is added."""
        base, twists = self._base, self._kinematics.joint_twists(q)
        inertia = self._kinematics.inertia(q)[base:, base:] - self._cancelled
        error = displacement(tool, pose)
        arm = twists[:, base:].copy(), inertia, self._joints, q[base:], velocities[base:]
        torques, self.spring = _torques(*arm, tool, error, twist, acceleration, self.log_stiffness, self.load)
        before = velocities[base:] if self._smoothed is None else self._smoothed
        change = SMOOTHING * (velocities[base:] - before)
        self._smoothed = before + change
        return np.array(torques + self._cancelled @ change / PERIOD)


@compiled
def _tend(logarithm: Array, goal: Array, interval: float) -> None:
    stiffening = 2 * np.sqrt(np.exp(np.linalg.eigh(logarithm)[0][0]) / HEAVIEST)
    values, axes = np.linalg.eigh(goal - logarithm)
    for k in range(3):
        change = min(max(values[k], -SOFTENING * interval), stiffening * interval)
        for i in range(3):
            for j in range(3):
                logarithm[i, j] += change * axes[i, k] * axes[j, k]


@compiled
def _torques(
    twists: Array,
    inertia: Array,
    joints: Array,
    q: Array,
    velocities: Array,
    tool: Array,
    error: Array,
    twist: Array,
    acceleration: Array,
    log_stiffness: Array,
    load: Array,
) -> tuple[Array, Array]:
    transposed, wanted, barrier = np.empty((len(q), 6)), np.empty(len(q)), np.zeros(len(q))
    for joint in range(len(q)):
        store(transposed[joint], 0, point_velocity(twists, joint, vector_at(tool, 0)))
        store(transposed[joint], 3, column(twists, 3, joint))
        wanted[joint] = POSTURE_RATE * (POSTURE_RATE * (joints[2, joint] - q[joint]) - 2 * velocities[joint])
        inside = min(max(q[joint], joints[0, joint] + LIMIT_MARGIN), joints[1, joint] - LIMIT_MARGIN)
        if inside != q[joint]:
            barrier[joint] = inertia[joint, joint] * LIMIT_RATE * (LIMIT_RATE * (inside - q[joint]) - velocities[joint])
        fastest = SPEED_SHARE * joints[3, joint]
        barrier[joint] += (
            inertia[joint, joint] * BRAKING_RATE * (min(max(velocities[joint], -fastest), fastest) - velocities[joint])
        )
    jacobian = transposed.T
    mobilities, axes = np.linalg.eigh(jacobian @ np.linalg.inv(inertia) @ transposed)
    root_mass, root_stiffness = axes / np.sqrt(mobilities + MOBILITY_FLOOR) @ axes.T, np.eye(6) * TURN_STIFFNESS**0.5
    logarithms, axes = np.linalg.eigh(log_stiffness)
    linear = axes * np.exp(logarithms / 2) @ axes.T
    for i in range(3):
        store(root_stiffness[i], 0, vector_at(linear[i], 0))
    spring = root_stiffness @ (root_stiffness @ error)
    store(spring, 0, capped(vector_at(spring, 0), MAX_FORCE))
    store(spring, 3, capped(vector_at(spring, 3), MAX_TORQUE))
    # D = 2(Λ^½KΛ^½)^½ in the coordinates in which Λ is one; unlike Λ^½K^½ + K^½Λ^½, it is always positive definite.
    inverse_root = np.linalg.inv(root_mass)
    rates, axes = np.linalg.eigh(inverse_root @ root_stiffness @ root_stiffness @ inverse_root)
    damping = 2 * root_mass @ (axes * np.sqrt(np.abs(rates)) @ axes.T) @ root_mass
    inertial = root_mass @ (root_mass @ (acceleration - jacobian @ wanted))
    wrench = spring + load + inertial + damping @ (twist - jacobian @ velocities)
    return transposed @ wrench + inertia @ wanted + barrier, spring
