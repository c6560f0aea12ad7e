"""The report that is written beside a steering model."""

from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup

from recorder import report
from recorder.data import CAMERAS
from recorder.training.augmentation import Changes
from recorder.training.fitting import History
from recorder.training.outputs import curves
from recorder.training.pipeline import Pipeline

_SHOWN = 12


def write_summary(path: Path, pipeline: Pipeline, history: History, origin: dict[str, Any]) -> None:
    panels = {"Squared error": ["loss", "validation_loss"]}
    if "interventions" in history.epochs[history.best]:
        panels["Driving the held-out blocks"] = ["mean_offset", "interventions"]
    settings = [
        (f"{section}.{key}", value)
        for section, values in origin["recipe"].items()
        if isinstance(values, dict)
        for key, value in values.items()
    ]
    blocks = [
        report.paragraph(
            f"Recipe {pipeline.recipe.name}, seed {origin['seed']}, {origin['parameters']:,} parameters, "
            f"{origin['precision']}. Epoch {history.best + 1} of {len(history.epochs)} was kept."
        ),
        report.table(["Recording", "Rows"], [(data["name"], data["rows"]) for data in origin["data"]]),
        report.heading("Held out"),
        report.table(
            ["Figure", "Value"], [(k.replace("_", " "), f"{v:.4g}") for k, v in origin["figures"].items()]
        ),
        curves(history.epochs, history.best, panels),
        report.paragraph("Training loss is on augmented pictures and validation loss on plain ones."),
        report.heading("Steering"),
        _histogram(pipeline),
        report.heading("Augmented samples"),
        report.gallery(_samples(pipeline)),
        report.section("Recipe", [report.table(["Setting", "Value"], settings)], folded=True),
    ]
    report.write_report(path, f"Training of {path.stem}", blocks)


def _drawn(pipeline: Pipeline, step: int = 1) -> Changes:
    examples = pipeline.examples.training[np.concatenate(pipeline.plan(0))[::step]]
    return Changes(examples, pipeline.recipe.augmentation, np.random.default_rng(pipeline.seed))


def _histogram(pipeline: Pipeline) -> Markup:
    recorded = np.concatenate([recording.label for recording in pipeline.examples.recordings])
    series = {
        "As recorded": recorded[np.isfinite(recorded)],
        "As trained on": _drawn(pipeline).labels(pipeline.recipe.labels),
    }
    figure = report.new_figure()
    for axes, (title, values) in zip(figure.subplots(1, 2), series.items(), strict=True):
        axes.hist(values, bins=51, range=(-1, 1))
        axes.set(title=title, xlabel="Steering, left to right")
    return report.plot(figure)


def _samples(pipeline: Pipeline) -> list[Markup]:
    changes = _drawn(pipeline, max(1, pipeline.epoch_size // _SHOWN))
    labels, pictures = changes.labels(pipeline.recipe.labels), []
    for index, (recording, row, camera) in enumerate(
        changes.examples[["recording", "row", "camera"]][:_SHOWN].tolist()
    ):
        if (image := pipeline.picture(recording, row, camera)) is not None:
            caption = (
                f"{CAMERAS[camera]}, {changes.shift[index]:+.1f} m, {np.degrees(changes.yaw[index]):+.0f}°"
                f"{', mirrored' if changes.examples['mirrored'][index] else ''}: steer {labels[index]:+.2f}"
            )
            pictures.append(
                report.picture(changes.picture(index, image, pipeline.rows)[slice(*pipeline.rows)], caption)
            )
    return pictures
