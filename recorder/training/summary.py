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
    panels = {"Loss": ["loss", "validation_loss"]}
    if "interventions" in history.epochs[history.best]:
        panels["Driving the held-out blocks"] = ["mean_offset", "interventions"]
    start = f"Fine-tuned from {origin['init']} by recipe" if origin["init"] else "Recipe"
    held_out = [
        (name.replace("_", " "), f"{v:.4g}") for name, v in origin["figures"].items() if name != "loss"
    ]
    counts = zip(pipeline.examples.recordings, pipeline.examples.usable_counts.tolist(), strict=True)
    blocks = [
        report.paragraph(
            f"{start} {pipeline.recipe.name}, seed {origin['seed']}, {origin['parameters']:,} parameters, "
            f"{origin['precision']}. Epoch {history.best + 1} of {len(history.epochs)} was kept."
        ),
        report.table(["Recording", "Rows", "Usable"], [(data.name, len(data), n) for data, n in counts]),
        report.heading("Held out"),
        report.table(["Figure", "Value"], held_out),
        curves(history.epochs, history.best, panels),
        report.paragraph(
            "Validation loss is the squared error on plain pictures. Training loss is on augmented ones, "
            "and follows the recipe's Huber limit and the network's weight penalties."
        ),
        report.heading("Steering"),
        _histogram(pipeline),
        report.heading("Augmented samples"),
        report.gallery(_samples(pipeline)),
        report.section(
            "Recipe", [report.table(["Setting", "Value"], _settings(pipeline, origin))], folded=True
        ),
    ]
    report.write_report(path, f"Training of {path.stem}", blocks)


def _settings(pipeline: Pipeline, origin: dict[str, Any]) -> list[tuple[str, Any]]:
    """As they took effect: the graph has the last word on preprocessing, and a first model on the network."""
    idle = ["name", "preprocessing", *(["network"] if origin["init"] else [])]
    sections = [(stage.type, stage.params) for stage in pipeline.stages]
    sections += [(name, values) for name, values in origin["recipe"].items() if name not in idle]
    return [(f"{name}.{key}", value) for name, values in sections for key, value in values.items()]


def _drawn(pipeline: Pipeline, step: int = 1) -> Changes:
    examples = pipeline.examples.training[np.concatenate(pipeline.plan(0))[::step]]
    return Changes(examples, pipeline.recipe.augmentation, np.random.default_rng(pipeline.seed))


def _histogram(pipeline: Pipeline) -> Markup:
    series = {
        "As recorded": np.concatenate([data.label[data.trainable] for data in pipeline.examples.recordings]),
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
