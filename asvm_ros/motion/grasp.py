"""What a model holds for each grasp."""

import zlib
from dataclasses import dataclass

import numpy as np

from asvm_ros.arrays import Array


@dataclass(frozen=True, eq=False)
class Potential:
    """h(x): a support-vector sum, a cone and a bias. The grasp with the greatest h owns x, and motion climbs its h."""

    terms: Array  # (7, S), laid out as in motion.kernel, with the multipliers folded in
    sigma: float  # m
    bias: float
    attractor: Array  # (3,) m
    steepness: float  # κ, 1/m; zero in the paper's method
    tip: float  # s, m: the cone is rounded within this distance

    @property
    def fingerprint(self) -> float:
        return float(zlib.crc32(np.hstack([np.ravel(value) for value in vars(self).values()]).astype("<f8").tobytes()))


@dataclass(frozen=True, eq=False)
class Certificate:
    """Proof that an h has no maximum but its attractor."""

    region: Array  # (2, 3) m: corners of the box that branch and bound cleared; outside it, the cone decides
    cubes: float  # examined
    repairs: float  # rounds of them
    fingerprint: float  # of the h that it is for


@dataclass(frozen=True, eq=False)
class Guide:
    """Nominal dynamics by local regression of the takes' direction and speed."""

    nodes: Array  # (8, K), laid out as in motion.nominal
    width: float  # m, of the regression kernel
    reach: float  # m from the takes, where their say equals that of ∇h
    lookahead: float  # m of travel along a straight stretch in which an offset from the takes shrinks by 1/e
    cruise_speed: float  # m/s, away from the takes
    final_gain: float  # 1/s, of the linear law at the attractor


@dataclass(frozen=True, eq=False)
class Seds:
    """Nominal dynamics f(x) = Σ h_k(x) A_k (x − x*) (Khansari-Zadeh and Billard, 2011)."""

    components: Array  # (22, K), laid out as in motion.nominal
    min_climb: float  # ε of the A-SVM paper's eq. 1, m/s


@dataclass(frozen=True, eq=False)
class Grasp:
    name: str
    potential: Potential
    nominal: Guide | Seds
    orientation: Array | None  # (4,) in ROS order
    takes: Array  # (takes, points, 3) m, evenly spaced along each path, for display
    certificate: Certificate | None = None
    closing: Array | None = None  # (2, K): m from the grasp, and finger positions; the first column is the final grip
    spread: Array | None = None  # a mixture over the distance from the grasp and the takes' velocity

    @property
    def pose(self) -> Array:
        """(7,); the quaternion is NaN where the takes had none."""
        return np.append(self.potential.attractor, [np.nan] * 4 if self.orientation is None else self.orientation)
