"""One HTML page about a model, with nothing outside it."""

import base64
import io
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from matplotlib.figure import Figure

from asvm_ros.arrays import Array
from asvm_ros.learning.audit import take_errors
from asvm_ros.motion.grasp import Grasp
from asvm_ros.motion.kernel import VALUE
from asvm_ros.motion.model import Model
from asvm_ros.view.picture import grasp_colour
from asvm_ros.view.plots import draw_field, draw_paths, draw_support_vectors, draw_takes

STYLE = """body{font:15px/1.5 system-ui,sans-serif;max-width:1200px;margin:2em auto;padding:0 1em;color:#222}
img{max-width:100%}table{border-collapse:collapse;margin-bottom:1em}
td,th{padding:.3em 1.2em .3em 0;text-align:left;border-bottom:1px solid #ddd}"""
Plane = tuple[int, int]


def report(model: Model, title: str) -> str:
    frame = "the object's frame" if model.in_object_frame else "a fixed frame"
    cuts = (
        "" if model.dimension == 2 else " Each row cuts through one grasp's attractor; takes and arrows are projected."
    )
    views = [None] if model.dimension == 2 else list(model.attractors)

    def fields(through: Array | None) -> str:
        return _figure(model, "regions", lambda axes, plane: draw_field(axes, model, plane, through))

    return f"""<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title><style>{STYLE}</style>
<h1>{escape(title)}</h1><p>{len(model.parts)} grasps, in {frame}.</p>
{_table(model, ["Takes", "Attractor, m", "σ, m", "α terms", "β and γ terms"], lambda index, part: _facts(model, part))}
<h2>Certificate</h2>
<p>It proves that each grasp's h has no maximum but its attractor: by branch and bound inside the region, and by the
mean function outside. It covers the field, not obstacles or joint limits.</p>
{_table(model, ["Result", "Region, m", "Cubes", "Repairs"], lambda index, part: _proof(model, part))}
<h2>Error per take</h2><p>The mean distance between each take (solid) and the model's path from its start (dashed).</p>
{_table(model, ["mm"], lambda index, part: ["  ".join(f"{1e3 * error:.1f}" for error in take_errors(model, index))])}
{_figure(model, "paths", lambda axes, plane: draw_paths(axes, model, plane))}
<h2>Regions and streamlines</h2><p>Stars are attractors.{cuts}</p>
{"".join(map(fields, views))}
<h2>Support vectors</h2><p>Circles are α, which separate the grasps. Triangles are β and γ, which shape the slope.</p>
{_figure(model, "support vectors", lambda axes, plane: draw_support_vectors(axes, model, plane))}
</html>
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
    rows = ["".join(f"<th>{heading}</th>" for heading in ["Grasp", *headings])]
    for index, part in enumerate(model.parts):
        name = f'<td><span style="color:rgb{grasp_colour(index)}">■</span> {escape(part.name)}</td>'
        rows.append(name + "".join(f"<td>{cell}</td>" for cell in cells(index, part)))
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _figure(model: Model, description: str, draw: Callable[[Any, Plane], None]) -> str:
    planes = [(0, 1)] if model.dimension == 2 else [(0, 1), (0, 2), (1, 2)]
    figure = Figure(figsize=(8, 7) if len(planes) == 1 else (13, 4.4), layout="constrained")
    for axes, plane in zip(figure.subplots(1, len(planes), squeeze=False)[0], planes, strict=True):
        draw(axes, plane)
        draw_takes(axes, model, plane)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=100)
    return f'<img alt="{description}" src="data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}">'
