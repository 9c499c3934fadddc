"""From takes to a model."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from math import isfinite
from multiprocessing.pool import ThreadPool
from os import cpu_count

from asvm_ros.demos.take import Take, check_alike
from asvm_ros.errors import DemoError, TrainingError
from asvm_ros.learning.closing import fit_closing
from asvm_ros.learning.correction import with_corrections
from asvm_ros.learning.dual import Solver
from asvm_ros.learning.guide import fit_guide
from asvm_ros.learning.ipopt import solve_ipopt
from asvm_ros.learning.paper import fit_paper_potential
from asvm_ros.learning.potential import Classes, bare_cone, evidence, fit_potential, levelled
from asvm_ros.learning.samples import Samples, sample_grasps
from asvm_ros.learning.seds import OBJECTIVES, fit_seds
from asvm_ros.learning.spread import fit_spread
from asvm_ros.learning.working_set import solve_working_set
from asvm_ros.motion.grasp import Certificate, Grasp, Guide, Potential, Seds
from asvm_ros.motion.model import Model
from asvm_ros.progress import Progress, silent

METHODS = ("default", "paper", "seds")
SOLVERS = {"working_set": solve_working_set, "ipopt": solve_ipopt}
Learned = tuple[Guide | Seds, Potential, Certificate | None]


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
    _check_takes(takes)
    takes = with_corrections(takes)
    grasps, dimension = sample_grasps(takes), takes[0].positions.shape[1]
    if method == "paper":
        learn = partial(_paper, grasps, dimension, objective, SOLVERS[solver], sigma, C)
    else:
        guides = [fit_guide(own) for own in grasps]
        classes = Classes([evidence(*pair, dimension) for pair in zip(guides, grasps, strict=True)], dimension)
        if method == "seds":
            learn = partial(_seds, grasps, classes, objective)
        else:
            learn = partial(_default, guides, classes, SOLVERS[solver], sigma, C)

    def fit(index: int) -> Grasp:
        own = grasps[index]
        try:
            nominal, h, certificate = learn(index)
        except TrainingError as error:
            raise TrainingError(f"grasp {own.name!r}: {error}") from error
        closing = fit_closing([take for take in takes if take.grasp == own.name])
        return Grasp(own.name, h, nominal, own.orientation, own.paths, certificate, closing, fit_spread(own))

    # Only the default method spends its time outside the GIL, and Ipopt is not safe in threads.
    # A ThreadPool's threads, unlike an executor's, do not hold up an exit on Ctrl-C.
    with ThreadPool(
        min(len(grasps), cpu_count() or 1) if (method, solver) == ("default", "working_set") else 1
    ) as threads:
        fitted, parts = threads.imap(fit, range(len(grasps))), []
        for index, own in enumerate(grasps):
            progress(f"learning {index + 1}/{len(grasps)}: {own.name}", index / len(grasps))
            parts.append(next(fitted))
    return Model(levelled(parts) if method == "default" else parts, dimension, takes[0].in_object_frame)


def _default(
    guides: list[Guide], classes: Classes, solve: Solver, sigma: float | None, price: float | None, index: int
) -> Learned:
    return guides[index], *fit_potential(classes, index, solve, sigma, price)


def _seds(grasps: list[Samples], classes: Classes, objective: str, index: int) -> Learned:
    return replace(fit_seds(grasps[index], classes.dimension, objective), min_climb=0.0), *bare_cone(classes, index)


def _paper(
    grasps: list[Samples],
    dimension: int,
    objective: str,
    solve: Solver,
    sigma: float | None,
    price: float | None,
    index: int,
) -> Learned:
    own, others = grasps[index], grasps[:index] + grasps[index + 1 :]
    return fit_seds(own, dimension, objective), fit_paper_potential(own, others, dimension, solve, sigma, price), None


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


def _check_takes(takes: list[Take]) -> None:
    if not takes:
        raise DemoError("no takes to train on")
    if not all(isinstance(take, Take) for take in takes):
        raise DemoError("train takes what read_demos returns, not a path or arrays")
    check_alike(takes)
