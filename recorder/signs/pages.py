"""The reports of training, evaluating and predicting."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
import yaml
from markupsafe import Markup

from recorder import report
from recorder.signs import prediction, scoring
from recorder.signs.data import Split
from recorder.training.outputs import curves

if TYPE_CHECKING:
    from recorder.signs.feed import Feed
    from recorder.training.fitting import History

_THUMBNAIL = 112
_PHOTO = 360
_CHANGED = (4, 16)  # Rows and columns of changed pictures.
_PANELS = {"Loss": ("loss", "validation_loss"), "Accuracy": ("accuracy", "validation_accuracy")}


def write_training(
    path: Path, splits: Mapping[str, Split], feed: "Feed", history: "History", origin: Mapping[str, Any]
) -> None:
    training, kept = splits["training"], history.epochs[history.best]
    labels, counts = np.unique(training.labels, return_counts=True)
    samples = [
        _thumbnail(
            training.picture(np.flatnonzero(training.labels == label)[count // 2]),
            f"{label}: {training.names[label]}",
        )
        for label, count in zip(labels, counts, strict=True)
    ]
    sizes = [
        (name.capitalize(), f"{len(split):,}", len(np.unique(split.labels))) for name, split in splits.items()
    ]
    settings = yaml.safe_dump(origin["recipe"], default_flow_style=True, sort_keys=False)
    blocks = [
        report.paragraph(
            f"{origin['parameters']:,} parameters, trained on {origin['data']['name']}, seed {feed.seed}. "
            f"Epoch {history.best + 1} was kept: validation accuracy {kept['validation_accuracy']:.2%}."
        ),
        report.table(("Split", "Images", "Classes"), sizes),
        report.heading("Curves"),
        curves(history.epochs, history.best, _PANELS),
        report.paragraph(
            "Training figures are taken on changed pictures and with dropout, so may look worse."
        ),
        report.heading("Images in each class"),
        _histograms(splits),
        report.heading("One of each class"),
        report.gallery(samples),
        report.heading("As the network sees them in training"),
        _changed(feed),
        report.section("Recipe", [report.paragraph(settings)], folded=True),
    ]
    report.write_report(path, f"Sign training: {feed.recipe.name}", blocks)


def write_evaluation(path: Path, score: scoring.Score, split: Split, model: Path, data: Path) -> None:
    mistakes = [
        _thumbnail(split.picture(each.row), f"{each.truth}, read as {each.answer} ({each.probability:.0%})")
        for each in score.mistakes
    ]
    blocks = [
        report.paragraph(f"{model.name} on {data}. {scoring.headline(score)}"),
        report.heading("The most confident mistakes"),
        report.gallery(mistakes) if mistakes else report.paragraph("There are none."),
        report.heading("Confusion"),
        _confusion(np.array(score.confusion)),
        report.heading("By class"),
        report.table(("Number", "Class", "Images", "Precision", "Recall"), scoring.class_rows(score)),
    ]
    report.write_report(path, "Sign evaluation", blocks)


def prediction_blocks(answer: prediction.Prediction, photo: np.ndarray) -> list[Markup]:
    scale = _PHOTO / max(photo.shape[:2])
    size = np.maximum(np.round(np.array(photo.shape[1::-1]) * scale).astype(int), 1).tolist()
    shown = cv2.resize(photo, size, interpolation=cv2.INTER_AREA)
    cv2.rectangle(shown, np.round(np.array(answer.box) * (size * 2)).astype(int).tolist(), (255, 200, 0), 2)
    figure = report.new_figure(5.6, 2.2)
    axes = figure.subplots()
    bars = axes.barh(range(len(answer.top)), [guess.probability for guess in answer.top])
    axes.bar_label(bars, fmt="{:.1%}", padding=3)
    axes.set_yticks(
        range(len(answer.top)), [guess.name for guess in answer.top], parse_math=False, fontsize=8
    )
    axes.set(xlim=(0, 1.25), xticks=[], ylim=(len(answer.top) - 0.4, -0.6))
    pictures = report.picture(shown), report.plot(figure)
    return [report.heading(prediction.title(answer), 3), report.gallery(pictures)]


def write_predictions(path: Path, blocks: Iterable[Markup]) -> None:
    report.write_report(
        path, "Signs in photos", [report.paragraph("The frame marks what was read."), *blocks]
    )


def _thumbnail(picture: np.ndarray, caption: str) -> Markup:
    return report.picture(
        cv2.resize(picture, (_THUMBNAIL, _THUMBNAIL), interpolation=cv2.INTER_AREA), caption
    )


def _histograms(splits: Mapping[str, Split]) -> Markup:
    figure = report.new_figure(height=1.7 * len(splits))
    for axes, (name, split) in zip(figure.subplots(len(splits), sharex=True), splits.items(), strict=True):
        axes.bar(range(len(split.names)), np.bincount(split.labels, minlength=len(split.names)))
        axes.set_ylabel(name.capitalize())
        axes.locator_params(integer=True)
    axes.set_xlabel("Class")
    return report.plot(figure)


def _changed(feed: "Feed") -> Markup:
    rows = np.random.default_rng(feed.seed).integers(len(feed.labels), size=np.prod(_CHANGED))
    inputs, _ = feed.chunk(rows, np.ones(len(rows), bool), feed.seed)
    sheet = np.vstack([np.hstack(list(row)) for row in inputs.reshape(*_CHANGED, *inputs.shape[1:])])
    low, high = np.percentile(sheet, (0.5, 99.5))
    levels = np.clip((sheet - low) / max(high - low, 1e-6) * 255, 0, 255).astype(np.uint8)
    scale = 1024 / levels.shape[1]
    return report.picture(cv2.resize(levels, None, fx=scale, fy=scale))


def _confusion(confusion: np.ndarray) -> Markup:
    figure = report.new_figure(9, 9)
    axes = figure.subplots()
    # On a scale of logarithms, a single mistake still shows beside hundreds of right answers.
    shades = np.log1p(confusion) / np.log1p(confusion.max())
    axes.imshow(shades, cmap="Blues", vmin=0)
    if len(confusion) <= 60:
        for truth, answer in np.argwhere(confusion):
            ink = "white" if shades[truth, answer] > 0.6 else "darkred" if truth != answer else "black"
            count = confusion[truth, answer]
            axes.text(answer, truth, count, ha="center", va="center", fontsize=6, color=ink)
        axes.set(xticks=range(len(confusion)), yticks=range(len(confusion)))
    axes.tick_params(labelsize=7)
    axes.set(xlabel="Answer", ylabel="True class")
    return report.plot(figure)
