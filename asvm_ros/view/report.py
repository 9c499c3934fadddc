"""One HTML page about a model, with nothing outside it."""

from collections.abc import Callable, Sequence
from typing import Any

from asvm_ros.arrays import Array
from asvm_ros.learning.audit import take_errors
from asvm_ros.motion.grasp import Grasp
from asvm_ros.motion.kernel import VALUE
from asvm_ros.motion.model import Model
from asvm_ros.skills.skill import Skill, labelled
from asvm_ros.view.colours import grasp_colour
from asvm_ros.view.page import Plane, page, table, views
from asvm_ros.view.plots import draw_field, draw_lines, draw_paths, draw_support_vectors, draw_takes


def report(model: Model | Skill, title: str) -> str:
    return page(title, _reaching(model) if isinstance(model, Model) else _skill(model))


def _skill(skill: Skill) -> str:
    def draw(axes: Any, plane: Plane) -> None:
        draw_lines(axes, skill.takes, 0, plane)
        axes.set_adjustable("datalim")  # or a straight path would leave a plot too narrow for its ticks

    facts = ((grasp_colour(0), row) for row in labelled(skill.facts()))
    return f"""<p>The skill {skill.name}, from {len(skill.takes)} takes, in a fixed frame.</p>
{table(["What was learned", ""], facts)}
{views(3, "takes", draw)}
"""


def _reaching(model: Model) -> str:
    frame = "the object's frame" if model.in_object_frame else "a fixed frame"
    cuts = (
        "" if model.dimension == 2 else " Each row cuts through one grasp's attractor; takes and arrows are projected."
    )
    centres = [None] if model.dimension == 2 else list(model.attractors)

    def fields(through: Array | None) -> str:
        return _figure(model, "regions", lambda axes, plane: draw_field(axes, model, plane, through))

    return f"""<p>{len(model.parts)} grasps, in {frame}.</p>
{_table(model, ["Takes", "Attractor, m", "σ, m", "α terms", "β and γ terms"], lambda index, part: _facts(model, part))}
<h2>Certificate</h2>
<p>It proves that each grasp's h has no maximum but its attractor: by branch and bound inside the region, and by the
mean function outside. It covers the field, not obstacles or joint limits.</p>
{_table(model, ["Result", "Region, m", "Cubes", "Repairs"], lambda index, part: _proof(model, part))}
<h2>Error per take</h2><p>The mean distance between each take (solid) and the model's path from its start (dashed),
in the order of the files' names.</p>
{_table(model, ["mm"], lambda index, part: ["  ".join(f"{1e3 * error:.1f}" for error in take_errors(model, index))])}
{_figure(model, "paths", lambda axes, plane: draw_paths(axes, model, plane))}
<h2>Regions and streamlines</h2><p>Stars are attractors.{cuts}</p>
{"".join(map(fields, centres))}
<h2>Support vectors</h2><p>Circles are α, which separate the grasps. Triangles are β and γ, which shape the slope.</p>
{_figure(model, "support vectors", lambda axes, plane: draw_support_vectors(axes, model, plane))}
"""


def _facts(model: Model, part: Grasp) -> list[object]:
    h, alphas = part.potential, int((part.potential.terms[VALUE] != 0).sum())
    return [len(part.takes), _point(h.attractor, model), f"{h.sigma:.3f}", alphas, h.terms.shape[1] - alphas]


def _proof(model: Model, part: Grasp) -> list[object]:
    if (proof := part.certificate) is None:
        return ["not certified", "", "", ""]
    return [
        "certified",
        " to ".join(_point(corner, model) for corner in proof.region),
        int(proof.cubes),
        int(proof.repairs),
    ]


def _point(point: Array, model: Model) -> str:
    return f"({', '.join(f'{value:.3f}' for value in point[: model.dimension])})"


def _table(model: Model, headings: list[str], cells: Callable[[int, Grasp], Sequence[object]]) -> str:
    rows = ((grasp_colour(index), [part.name, *cells(index, part)]) for index, part in enumerate(model.parts))
    return table(["Grasp", *headings], rows)


def _figure(model: Model, description: str, draw: Callable[[Any, Plane], None]) -> str:
    def with_takes(axes: Any, plane: Plane) -> None:
        draw(axes, plane)
        draw_takes(axes, model, plane)

    return views(model.dimension, description, with_takes)
