"""Redraw the experiments of Shukla and Billard (2012) with the published method, on synthetic takes.

Usage: paper.py [FOLDER], docs/images by default. The numbers go to stdout.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import show
from matplotlib.figure import Figure
from paper_data import converging, eight_strokes, four_classes, four_field, opposed, pitcher_takes
from scipy.ndimage import label, maximum_filter
from scipy.optimize import minimize

from asvm_ros import Model, Take, train
from asvm_ros.arrays import Array, in_3d, lengths, unit
from asvm_ros.learning.constraints import HARD, Prior
from asvm_ros.learning.dual import joined
from asvm_ros.learning.paper import PRICE, fit_paper_potential
from asvm_ros.learning.samples import Samples, sample_grasps
from asvm_ros.learning.seds import fit_seds
from asvm_ros.learning.working_set import solve_working_set
from asvm_ros.motion.field import climbing, height, potential_at
from asvm_ros.motion.grasp import Grasp, Potential
from asvm_ros.motion.kernel import VALUE
from asvm_ros.motion.nominal import seds_velocity
from asvm_ros.view.plots import colour, draw_field, draw_support_vectors, draw_takes


def potentials(grasps: list[Samples], dimension: int, sigma: float, price: float = PRICE) -> list[Potential]:
    return [
        fit_paper_potential(own, [g for g in grasps if g is not own], dimension, solve_working_set, sigma, price)
        for own in grasps
    ]


def published(takes: list[Take], points_per_take: int, sigma: float) -> Model:
    grasps, dimension = sample_grasps(takes, points_per_take), takes[0].positions.shape[1]
    pairs = zip(grasps, potentials(grasps, dimension, sigma), strict=True)
    return Model([Grasp(own.name, h, fit_seds(own, dimension), None, own.paths) for own, h in pairs], dimension, False)


def support_vectors(model: Model) -> dict[str, float]:
    """α and β; the γ terms are not data points."""
    counts = [part.potential.terms.shape[1] - model.dimension for part in model.parts]
    return {"support_vectors_per_class": np.mean(counts), "support_vectors": sum(counts)}


def panels(rows: int, columns: int, size: float = 4.0) -> tuple[Figure, list]:
    figure = Figure(figsize=(size * columns, 0.9 * size * rows), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def naive_switching() -> Figure:
    """Fig. 2: a plain SVM picks the SEDS, against the A-SVM, from the same starts."""
    model, grasps = published(converging(), 30, 0.6), sample_grasps(converging(), 30)
    prior = Prior(grasps[0].attractor, 2, 0.6, 0.0, 1.0)
    dual = joined(
        *(prior.separation(g.points, np.full(len(g.points), y), HARD) for g, y in zip(grasps, (1.0, -1.0), strict=True))
    )
    svm = prior.potential(dual, solve_working_set(dual))

    def naive_side(x: Array) -> Array:
        return (potential_at(svm, in_3d(x)) < 0).astype(int)

    def naive_velocity(x: Array) -> Array:
        parts = [model.parts[side] for side in naive_side(x)]
        offsets = in_3d(x) - [part.potential.attractor for part in parts]
        return np.array(
            [seds_velocity(p.nominal.components, 5, tuple(o))[:2] for p, o in zip(parts, offsets, strict=True)]
        )

    figure, axes = panels(1, 3, 4.5)
    starts = np.random.default_rng(0).uniform([0.2, 0.2], [2.0, 2.3], (100, 2))
    grid = np.dstack(np.meshgrid(np.linspace(0, 2.2, 120), np.linspace(0, 2.5, 120)))
    ours = train(converging())
    systems = {
        "SVM switching": (naive_side, naive_velocity),
        "A-SVM, published": (model.select, model.velocity),
        "A-SVM, default": (ours.select, ours.velocity),
    }
    figure.suptitle("Orange paths cross over; red ones chatter")
    for panel, (name, (side, velocity)) in zip(axes, systems.items(), strict=True):
        paths = [starts]
        for _ in range(1500):
            paths.append(paths[-1] + 0.005 * velocity(paths[-1]))
        switches = np.count_nonzero(np.diff(side(np.array(paths)), axis=0), axis=0)
        for path, count in zip(np.swapaxes(paths, 0, 1), switches, strict=True):
            panel.plot(*path.T, color="0.75" if not count else "red" if count > 4 else "orange", linewidth=0.7)
        panel.contour(*grid.T, side(grid).T, [0.5], colors="black")
        draw_takes(panel, model)
        panel.set_title(name)
        show(f"fig. 2, {name}", starts=len(starts), cross_over=(switches > 0).sum(), chatter=(switches > 4).sum())
    return figure


def terms_one_by_one() -> Figure:
    """Fig. 5: one class's h and flow, as its terms are added."""
    model = published(opposed(), 30, 0.6)
    part = model.parts[0]
    terms = part.potential.terms
    alpha, beta = np.flatnonzero(terms[VALUE]), np.flatnonzero(terms[VALUE] == 0)[:-2]
    order = np.concatenate([alpha, beta, terms.shape[1] - np.array([2, 1])])
    stages = [
        (len(alpha) + round(share * len(beta)), f"α and {round(share * len(beta))} β") for share in (0, 1 / 3, 2 / 3, 1)
    ]
    figure, axes = panels(2, 3)
    grid = np.dstack(np.meshgrid(np.linspace(-0.3, 2.4, 200), np.linspace(-0.3, 2.7, 200)))
    for panel, (count, title) in zip(
        axes, [*stages, (len(order) - 1, "α, β and γ₁"), (len(order), "α, β, γ₁ and γ₂")], strict=True
    ):
        partial = Model(
            [replace(part, potential=replace(part.potential, terms=terms.take(order[:count], axis=1)))], 2, False
        )
        values, flow = partial.h(grid)[..., 0], partial.velocity(grid)
        peak = grid[np.unravel_index(values.argmax(), values.shape)]
        panel.contourf(*grid.T, values.T, 20, cmap="Greys_r", alpha=0.5)
        panel.streamplot(
            grid[0, :, 0], grid[:, 0, 1], flow[..., 0], flow[..., 1], color="0.2", linewidth=0.4, density=0.8
        )
        panel.plot(*peak, "rx", markersize=10, zorder=6)
        draw_takes(panel, partial)
        draw_support_vectors(panel, partial)
        panel.set_title(f"{title} (× is the maximum)")
        show(f"fig. 5, {title}", peak_to_attractor=lengths(peak - partial.attractors[0]))
    return figure


def velocity_errors(model: Model, index: int, points: Array) -> tuple[float, float]:
    """In per cent: of modulating the true velocity, and of modulating SEDS's."""
    true = four_field(index, points)
    uphill = unit(np.array([height(*model.field[:2], index, tuple(x))[1] for x in in_3d(points)]))
    bent = np.array(
        [
            climbing(tuple(v), tuple(up), model.parts[index].nominal.min_climb)[:2]
            for v, up in zip(in_3d(true), uphill, strict=True)
        ]
    )
    return tuple(100 * np.mean(lengths(v - true) / lengths(true)) for v in (bent, model.velocity(points, index)))


def four_attractors() -> Figure:
    """Fig. 6: ten takes of 16 points per class; each of five folds trains on four takes and tests on six."""
    takes, sigmas, errors = four_classes(), np.geomspace(0.2, 20, 13), []
    for fold in range(5):
        trained = [(number - 2 * fold) % 10 < 4 for number in range(len(takes))]
        grasps = sample_grasps([take for take, used in zip(takes, trained, strict=True) if used], 16)
        unseen = sample_grasps([take for take, used in zip(takes, trained, strict=True) if not used], 16)
        nominals = [fit_seds(own, 2) for own in grasps]
        for sigma in sigmas:
            parts = zip(grasps, potentials(grasps, 2, sigma), nominals, strict=True)
            model = Model([Grasp(own.name, h, f, None, own.paths) for own, h, f in parts], 2, False)
            errors.append([velocity_errors(model, index, own.points[:, :2]) for index, own in enumerate(unseen)])
    errors = np.reshape(errors, (5, len(sigmas), 4, 2))
    best = errors.mean(axis=0).min(axis=0).max(axis=0)
    sigma = sigmas[errors[..., 0].mean(axis=(0, 2)).argmin()]
    model = published(takes, 16, sigma)
    show("fig. 6", sigma=sigma, modulation_error_percent=best[0], with_seds_percent=best[1], **support_vectors(model))
    figure, (flow, *curves) = panels(1, 3, 4.5)
    draw_field(flow, model)
    draw_takes(flow, model)
    for kind, (panel, title) in enumerate(zip(curves, ("true velocity, modulated", "SEDS, modulated"), strict=True)):
        for index in range(4):
            own = errors[:, :, index, kind]
            panel.errorbar(sigmas, own.mean(axis=0), own.std(axis=0), color=colour(index), capsize=2)
        panel.set(
            xscale="log",
            xticks=[0.2, 1, 5, 20],
            xticklabels=[0.2, 1, 5, 20],
            xlabel="σ",
            ylabel="test error, %",
            title=title,
        )
    return figure


def eight_attractors() -> Figure:
    """Fig. 1."""
    model = published(eight_strokes(), 25, 0.4)
    ends = [(model.path(take[0, :2])[-1], part) for part in model.parts for take in part.takes]
    show(
        "fig. 1",
        takes=len(ends),
        arrive=sum(lengths(end - part.potential.attractor[:2]) < 0.02 for end, part in ends),
        **support_vectors(model),
    )
    figure, [panel] = panels(1, 1, 6.5)
    draw_field(panel, model)
    draw_takes(panel, model)
    return figure


def attraction(h: Potential, grid: Array) -> tuple[float, float, Array, Array]:
    """r_ROA; the lowest level whose contour round x* holds no other maximum; h on the grid; and those maxima."""
    values = potential_at(h, grid)
    home = np.unravel_index(lengths(grid - h.attractor).argmin(), values.shape)
    spurious = (values == maximum_filter(values, 3)) & (values > 0) & (lengths(grid - h.attractor) > 0.1)
    for cell in np.argwhere(spurious):  # a grid finds false peaks along a ridge
        peak = minimize(lambda x: -potential_at(h, in_3d(x)), grid[tuple(cell)][:2], method="Nelder-Mead").x
        spurious[tuple(cell)] = lengths(in_3d(peak) - h.attractor) > 0.1
    level = values[home]
    for lower in np.linspace(values[home], 0, 101):
        regions = label(values >= lower)[0]
        if (spurious & (regions == regions[home])).any():
            break
        level = lower
    return 1 - level / values[home], level, values, grid[spurious]


def regions_of_attraction() -> Figure:
    """Figs. 7 and 9: class 1 of fig. 6, with the classes moved apart or together."""
    grid = in_3d(np.dstack(np.meshgrid(*[np.linspace(-5, 4, 181)] * 2)))
    sigmas, prices = np.linspace(0.2, 2.0, 10), np.linspace(200, 1400, 4)
    figure, (example, *maps) = panels(1, 3, 4.5)
    for panel, distance in zip(maps, (1.0, 0.2), strict=True):
        own, *others = sample_grasps(four_classes(distance), 16)
        fits = [
            [attraction(fit_paper_potential(own, others, 2, solve_working_set, s, c), grid) for s in sigmas]
            for c in prices
        ]
        ratios = np.array([[fit[0] for fit in row] for row in fits])
        figure.colorbar(panel.pcolormesh(sigmas, prices, ratios, vmin=0, vmax=1), label="r_ROA")
        panel.set(xlabel="σ", ylabel="C", title=f"attractors {distance} apart")
        show(f"fig. 9, distance {distance}", best=ratios.max(), share_above_half=(ratios > 0.5).mean())
        if distance == 1.0:
            ratio, level, values, spurious = min(fits[0], key=lambda fit: abs(fit[0] - 0.4))
            example.contour(
                grid[..., 0],
                grid[..., 1],
                values,
                [0, max(level, 1e-3)],
                colors="black",
                linestyles=["dotted", "solid"],
            )
            example.plot(*own.paths[..., :2].T, color=colour(0), linewidth=0.8)
            example.plot(*spurious[:, :2].T, "rx", *own.attractor[:2], "k*")
            example.set(aspect="equal", title=f"r_ROA = {ratio:.2f}; × is spurious", xlim=(-4.5, 1), ylim=(-4.5, 1))
    return figure


def pitcher() -> Figure:
    """Fig. 8: three classes of 75 points."""
    model = published(pitcher_takes(), 25, 0.3)
    starts = np.random.default_rng(0).uniform([-0.6, -0.4, -0.1], [0.6, 0.4, 0.7], (200, 3))
    paths = [model.path(start) for start in starts]
    arrived = np.mean([lengths(path[-1] - model.attractors).min() < 0.005 for path in paths])
    show("fig. 8", points=3 * 75, arrive=arrived, **support_vectors(model))
    figure, (cut, flow) = panels(1, 2, 5.0)
    draw_field(cut, model, (0, 2))
    for path in paths:
        flow.plot(*path[:, [0, 2]].T, color=colour(int(model.select(path[-1]))), linewidth=0.4, alpha=0.6)
    for panel in (cut, flow):
        draw_takes(panel, model, (0, 2))
    draw_support_vectors(cut, model, (0, 2))
    return figure


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1] / "docs" / "images"
    folder.mkdir(parents=True, exist_ok=True)
    for draw in (naive_switching, terms_one_by_one, four_attractors, eight_attractors, regions_of_attraction, pitcher):
        draw().savefig(folder / f"{draw.__name__}.png", dpi=72)
