"""From takes to a model."""

from collections.abc import Iterable
from dataclasses import replace
from math import isfinite

from asvm_ros.demos.take import Take
from asvm_ros.errors import DemoError, TrainingError
from asvm_ros.learning.guide import fit_guide
from asvm_ros.learning.ipopt import solve_ipopt
from asvm_ros.learning.paper import fit_paper_potential
from asvm_ros.learning.potential import Classes, bare_cone, evidence, fit_potential
from asvm_ros.learning.samples import sample_grasps
from asvm_ros.learning.seds import OBJECTIVES, fit_seds
from asvm_ros.learning.working_set import solve_working_set
from asvm_ros.motion.grasp import Grasp, Guide, Seds
from asvm_ros.motion.model import Model
from asvm_ros.progress import Progress, silent

METHODS = ("default", "paper", "seds")
SOLVERS = {"working_set": solve_working_set, "ipopt": solve_ipopt}


def train(
    demos: Iterable[Take],
    *,
    method: str = "default",
    solver: str = "working_set",
    sigma: float | None = None,
    C: float | None = None,
    objective: str = "mse",
    progress: Progress = silent,
) -> Model:
    """Learn one attractor per grasp. The kernel width sigma, in m, and the price of slack C come from the data.

    `method="paper"` is A-SVM as published, over a SEDS per grasp; `"seds"` is SEDS alone, with the nearest attractor
    as the grasp. `objective` is SEDS's: "mse" or "likelihood".
    """
    _check_options(method, solver, objective, sigma, C)
    takes = list(demos)
    _check_alike(takes)
    grasps, dimension = sample_grasps(takes), takes[0].positions.shape[1]
    guides = [fit_guide(own) for own in grasps]
    classes = Classes([evidence(guide, own, dimension) for guide, own in zip(guides, grasps, strict=True)], dimension)
    parts = []
    for index, own in enumerate(grasps):
        progress(f"learning {index + 1}/{len(grasps)}: {own.name}", index / len(grasps))
        nominal: Guide | Seds
        try:
            if method == "default":
                nominal, (h, certificate) = guides[index], fit_potential(classes, index, SOLVERS[solver], sigma, C)
            elif method == "seds":
                nominal = replace(fit_seds(own, dimension, objective), min_climb=0.0)
                h, certificate = bare_cone(classes, index)
            else:
                nominal, certificate = fit_seds(own, dimension, objective), None
                h = fit_paper_potential(own, grasps[:index] + grasps[index + 1 :], dimension, SOLVERS[solver], sigma, C)
        except TrainingError as error:
            raise TrainingError(f"grasp {own.name!r}: {error}") from error
        parts.append(Grasp(own.name, h, nominal, own.orientation, own.paths, certificate))
    return Model(parts, dimension, takes[0].in_object_frame)


def _check_options(method: str, solver: str, objective: str, sigma: float | None, price: float | None) -> None:
    for name, choice, choices in (
        ("method", method, METHODS),
        ("solver", solver, SOLVERS),
        ("objective", objective, OBJECTIVES),
    ):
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
