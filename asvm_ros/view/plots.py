"""Plots of a model, on Matplotlib's axes."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap

from asvm_ros.arrays import Array, unit
from asvm_ros.motion.kernel import CENTRE, VALUE
from asvm_ros.motion.model import Model
from asvm_ros.view.colours import grasp_colour

GRID, SEED_EVERY = 160, 13  # points a side; between the starts of two streamlines
STEPS, STEP = 120, 0.025  # of a streamline; of the border
BORDER = 0.25  # of the takes' extent


def colour(index: int) -> Array:
    return np.array(grasp_colour(index)) / 255


def draw_field(axes: Any, model: Model, plane: tuple[int, int] = (0, 1), through: Array | None = None) -> None:
    """Regions and streamlines on a plane of two axes. A 3-D field is cut through a point, and projected."""
    cloud = np.vstack([part.takes.reshape(-1, 3) for part in model.parts])[:, plane]
    border = BORDER * np.ptp(cloud, axis=0).max()
    across, up = (np.linspace(values.min() - border, values.max() + border, GRID) for values in cloud.T)
    points = np.tile(model.attractors.mean(axis=0) if through is None else through, (GRID, GRID, 1))
    points[..., plane] = np.dstack(np.meshgrid(across, up))
    count = len(model.grasps)
    shades = ListedColormap([0.8 + 0.2 * colour(index) for index in range(count)])
    extent = across[0], across[-1], up[0], up[-1]
    axes.imshow(
        model.select(points),
        cmap=shades,
        vmin=-0.5,
        vmax=count - 0.5,
        extent=extent,
        origin="lower",
        interpolation="nearest",
    )
    _draw_streamlines(axes, model, points[SEED_EVERY // 2 :: SEED_EVERY, SEED_EVERY // 2 :: SEED_EVERY], plane, border)
    axes.set(xlim=extent[:2], ylim=extent[2:])


def _draw_streamlines(axes: Any, model: Model, seeds: Array, plane: tuple[int, int], border: float) -> None:
    """All at once, in the field itself. Matplotlib's streamplot would take half a second a plot."""
    lines, within = [seeds.reshape(-1, model.dimension)], np.isin(range(model.dimension), plane)
    for _ in range(STEPS):
        lines.append(lines[-1] + STEP * border * unit(model.velocity(lines[-1]) * within))
    points = np.stack(lines, axis=1)[..., plane]
    axes.add_collection(LineCollection(list(points), colors="0.5", linewidths=0.4))
    arrows = {"angles": "xy", "pivot": "tip", "scale": 70, "width": 0.002, "headwidth": 6, "headlength": 8}
    axes.quiver(*points[:, 3].T, *unit(points[:, 3] - points[:, 2]).T, color="0.45", headaxislength=7, **arrows)


def draw_takes(axes: Any, model: Model, plane: tuple[int, int] = (0, 1)) -> None:
    for index, part in enumerate(model.parts):
        draw_lines(axes, part.takes, index, plane)
        axes.plot(
            *part.potential.attractor[list(plane)],
            "*",
            color=colour(index),
            markeredgecolor="black",
            markersize=14,
            zorder=5,
        )


def draw_lines(axes: Any, paths: Array, index: int, plane: tuple[int, int]) -> None:
    axes.plot(paths[..., plane[0]].T, paths[..., plane[1]].T, color=colour(index), linewidth=1.2)
    axes.set(aspect="equal", xlabel=f"{'xyz'[plane[0]]}, m", ylabel=f"{'xyz'[plane[1]]}, m")


def draw_paths(axes: Any, model: Model, plane: tuple[int, int] = (0, 1)) -> None:
    """The model's path from the start of each take."""
    for index, part in enumerate(model.parts):
        for take in part.takes:
            axes.plot(
                *model.path(take[0, : model.dimension], index)[:, plane].T, "--", color="black", linewidth=0.7, zorder=3
            )


def draw_support_vectors(axes: Any, model: Model, plane: tuple[int, int] = (0, 1)) -> None:
    """α as circles; β and γ as triangles."""
    for index, part in enumerate(model.parts):
        terms = part.potential.terms
        for marker, chosen in (("o", terms[VALUE] != 0), ("^", terms[VALUE] == 0)):
            x, y = terms[CENTRE:VALUE][list(plane)][:, chosen]
            axes.plot(
                x, y, marker, markersize=5, markerfacecolor="white", markeredgecolor=0.7 * colour(index), zorder=4
            )
