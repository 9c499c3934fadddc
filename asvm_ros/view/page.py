"""HTML pages with nothing outside them."""

import base64
import io
from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from asvm_ros.errors import AsvmError
from asvm_ros.files import write_atomically

STYLE = """body{font:15px/1.5 system-ui,sans-serif;max-width:1200px;margin:2em auto;padding:0 1em;color:#222}
img{max-width:100%}table{border-collapse:collapse;margin-bottom:1em}
td,th{padding:.3em 1.2em .3em 0;text-align:left;border-bottom:1px solid #ddd}"""
Plane = tuple[int, int]


def page(title: str, body: str) -> str:
    head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title><style>{STYLE}</style>'
    return f"{head}\n<h1>{escape(title)}</h1>{body}</html>\n"


def write_page(path: Path, text: str) -> None:
    try:
        if path.exists() and path.suffix.lower() not in (".html", ".htm"):
            raise AsvmError(f"{path}: exists and is not an HTML file, so it is not replaced")
        write_atomically(path, text.encode(errors="replace"))
    except OSError as error:
        raise AsvmError(f"{path}: cannot be written ({error.strerror})") from error


def table(headings: Iterable[str], rows: Iterable[tuple[tuple[int, int, int], Iterable[object]]]) -> str:
    """Each row comes with the colour that stands for it in the plots."""
    lines = ["<th></th>" + "".join(f"<th>{heading}</th>" for heading in headings)]
    for colour, cells in rows:
        texts = "".join(f"<td>{escape(str(cell))}</td>" for cell in cells)
        lines.append(f'<td style="color:rgb{colour}">■</td>{texts}')
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def views(dimension: int, description: str, draw: Callable[[Any, Plane], None]) -> str:
    """One plot of a plane, or three of a space."""
    planes = [(0, 1)] if dimension == 2 else [(0, 1), (0, 2), (1, 2)]
    figure = Figure(figsize=(8, 7) if len(planes) == 1 else (13, 4.4))
    figure.subplots_adjust(left=0.1 if len(planes) == 1 else 0.06, right=0.99, bottom=0.11, top=0.98, wspace=0.25)
    for axes, plane in zip(figure.subplots(1, len(planes), squeeze=False)[0], planes, strict=True):
        draw(axes, plane)
    return image(figure, description)


def image(figure: Figure, description: str) -> str:
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=100)
    return f'<img alt="{description}" src="data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}">'
