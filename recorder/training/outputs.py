"""Where a newly trained model and its report go, and its curves. For any task, and without TensorFlow."""

import itertools
import re
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from markupsafe import Markup

from msgs.paths import user_path
from nodes.model.archive import check_new_model
from nodes.model.file import MODELS_FOLDER
from recorder import report


def new_model_path(stem: str, out: str | Path | None = None) -> Path:
    """`out` if it is free, else an unused name such as `models/STEM-20270102-183000.keras`."""
    if out is not None:
        check_new_model(path := user_path(out))
        return path
    name = re.sub(r"[^\w-]+", "-", stem) + time.strftime("-%Y%m%d-%H%M%S")
    paths = (MODELS_FOLDER / (f"{name}-{n}.keras" if n > 1 else f"{name}.keras") for n in itertools.count(1))
    return next(path for path in paths if not path.exists())


def report_beside(model: Path) -> Path:
    path = model.with_suffix(".html")
    return report.new_report_path(model.stem, model.parent) if path.exists() else path


def curves(epochs: Sequence[Mapping[str, float]], best: int, panels: Mapping[str, Sequence[str]]) -> Markup:
    """One plot for each title in `panels`, with a line for each figure that it names."""
    figure = report.new_figure()
    for axes, (title, names) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True
    ):
        for name in names:
            points = {number: epoch[name] for number, epoch in enumerate(epochs, 1) if name in epoch}
            axes.plot(list(points), list(points.values()), ".-", label=name.replace("_", " "))
        axes.axvline(best + 1, color="grey", linestyle=":", label="kept")
        axes.set(title=title, xlabel="Epoch", xlim=(0.5, len(epochs) + 0.5))
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        axes.legend()
    return report.plot(figure)
