"""Reports as one HTML file that needs no network. All text is escaped.

figure = new_figure()
figure.subplots().plot(losses)
write_report(path, "Training", [heading("Loss"), plot(figure, "Loss by epoch"), table(columns, rows)])
"""

import base64
import functools
import io
import itertools
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from markupsafe import Markup

from msgs.images import encode_image

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Line(NamedTuple):
    points: np.ndarray
    colour: str
    width: float


class Dot(NamedTuple):
    point: complex
    colour: str
    hint: str


class Label(NamedTuple):
    point: complex  # The middle of the text.
    text: str


Shape = Line | Dot | Label


def heading(text: str, level: int = 2) -> Markup:
    return _macros().heading(text, level)


def paragraph(text: str) -> Markup:
    return _macros().paragraph(text)


def link(target: str, text: str) -> Markup:
    """To a file, by its path from the report's folder."""
    return _macros().link(target, text)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    return _macros().table(columns, rows)


def picture(image: np.ndarray | bytes, caption: str = "", width: int | None = None) -> Markup:
    """RGB pixels or a JPEG, shown `width` pixels wide if that is given."""
    jpeg = image if isinstance(image, bytes) else encode_image(image)
    return _macros().figure(_inline(jpeg, "jpeg"), caption, width)


def gallery(pictures: Iterable[Markup]) -> Markup:
    """Pictures or plots side by side, wrapping as the window narrows."""
    return _macros().gallery(pictures)


def section(title: str, blocks: Iterable[Markup], folded: bool = False) -> Markup:
    """A part that the reader can fold away."""
    return _macros().section(title, blocks, folded)


def new_figure(width: float = 9.0, height: float = 3.0) -> "Figure":
    """A matplotlib figure, in inches, that needs no display."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def plot(figure: "Figure", caption: str = "") -> Markup:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110)
    return _macros().figure(_inline(png.getvalue(), "png"), caption, None)


def drawing(width: int, height: int, shapes: Iterable[Shape], caption: str) -> Markup:
    """Shapes whose points are `right + down * 1j` in pixels. Hundreds of these cost less than one plot."""
    return _macros().drawing(width, height, shapes, caption)


def write_report(path: Path, title: str, blocks: Iterable[Markup]) -> None:
    """Write a new page. An existing file is never replaced."""
    page = _macros().page(title, blocks)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", errors="replace") as file:
        file.write(page)


def new_report_path(stem: str, folder: Path = Path("reports"), suffix: str = ".html") -> Path:
    """An unused name such as `reports/STEM-20270102-183000.html`."""
    name = f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}"
    paths = (folder / (f"{name}-{n}{suffix}" if n > 1 else name + suffix) for n in itertools.count(1))
    return next(path for path in paths if not path.exists())


def _inline(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


@functools.cache
def _macros() -> Any:
    import jinja2

    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    return environment.get_template("report.html").module
