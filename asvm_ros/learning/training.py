"""From takes to a model."""

from collections import defaultdict
from collections.abc import Iterable
from math import isfinite

from asvm_ros.demos.take import Take
from asvm_ros.errors import DemoError, TrainingError
from asvm_ros.learning.guide import fit_guide
from asvm_ros.learning.ipopt import solve_ipopt
from asvm_ros.learning.paper import fit_paper_potential
from asvm_ros.learning.potential import Scene, evidence, fit_potential
from asvm_ros.learning.samples import sample
from asvm_ros.learning.working_set import solve_working_set
from asvm_ros.motion.grasp import Grasp, Guide, Seds
from asvm_ros.motion.model import Model
from asvm_ros.progress import Progress, silent

METHODS = ("default", "paper")
SOLVERS = {"working_set": solve_working_set, "ipopt": solve_ipopt}


def train(
    demos: Iterable[Take],
    *,
    method: str = "default",
    solver: str = "working_set",
    sigma: float | None = None,
    C: float | None = None,
    progress: Progress = silent,
) -> Model:
    """Learn one attractor per grasp. The kernel width sigma, in m, and the price of slack C come from the data."""
    _check_options(method, solver, sigma, C)
    takes = list(demos)
    _check_alike(takes)
    by_grasp = defaultdict(list)
    for take in takes:
        by_grasp[take.grasp].append(take)
    grasps = [sample(name, by_grasp[name]) for name in sorted(by_grasp)]
    dimension = takes[0].positions.shape[1]

    guides = [fit_guide(own) for own in grasps]
    scene = Scene([evidence(g, own.attractor, own.length) for g, own in zip(guides, grasps, strict=True)], dimension)
    parts = []
    for index, own in enumerate(grasps):
        progress(f"learning {index + 1}/{len(grasps)}: {own.name}", index / len(grasps))
        nominal: Guide | Seds = guides[index]
        try:
            if method == "paper":
                from asvm_ros.learning.seds import fit_seds  # scipy.optimize is slow to import

                nominal = fit_seds(own, dimension)
                h = fit_paper_potential(own, grasps[:index] + grasps[index + 1 :], dimension, SOLVERS[solver], sigma, C)
            else:
                h = fit_potential(scene, index, SOLVERS[solver], sigma, C)
        except TrainingError as error:
            raise TrainingError(f"grasp {own.name!r}: {error}") from error
        parts.append(Grasp(own.name, h, nominal, own.orientation, own.paths))
    return Model(parts, dimension, takes[0].in_object_frame)


def _check_options(method: str, solver: str, sigma: float | None, price: float | None) -> None:
    for name, choice, choices in (("method", method, METHODS), ("solver", solver, SOLVERS)):
        if choice not in choices:
            raise TrainingError(f"no {name} {choice!r}; choose from {', '.join(choices)}")
    for name, value in (("sigma", sigma), ("C", price)):
        if value is not None and not (isfinite(value) and value > 0):
            raise TrainingError(f"{name} is {value}; it must be positive")


def _check_alike(takes: list[Take]) -> None:
    if not takes:
        raise DemoError("no takes to train on")
    if not all(isinstance(take, Take) for take in takes):
        raise DemoError("train takes what read_demos returns, not a path or arrays")
    first = takes[0]
    for take in takes:
        if (own := take.positions.shape[1]) != first.positions.shape[1]:
            raise DemoError(f"{take.source}: is {own}-D, and {first.source} is {first.positions.shape[1]}-D")
        if take.in_object_frame != first.in_object_frame:
            has, lacks = (take, first) if take.in_object_frame else (first, take)
            raise DemoError(f"{lacks.source}: holds no object pose, while {has.source} does, so their frames differ")
