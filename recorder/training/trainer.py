"""One training run, from recordings to a model file and its report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from launch.cli import note
from launch.offline import Preprocessor
from msgs import UserError
from msgs.paths import make_writable_folder
from nodes.model.card import Card
from nodes.model.file import read_card
from nodes.model.network import keras, load_network, save_model
from nodes.preprocessing import Preprocessing
from nodes.steering import contradiction
from recorder.data import Recording
from recorder.scoring.drivers import steering_model
from recorder.training import fitting
from recorder.training.examples import Examples, gather, row_needs
from recorder.training.frozen import FrozenFeatures, has_frozen_front
from recorder.training.judging import Judge
from recorder.training.networks import build_network, check_network
from recorder.training.optimisers import optimiser
from recorder.training.outputs import new_model_path, report_beside
from recorder.training.pipeline import Pipeline
from recorder.training.recipe import Recipe
from recorder.training.summary import write_summary


@dataclass
class Result:
    model: Path
    report: Path
    figures: fitting.Figures  # Of the epoch that was kept.
    history: fitting.History


def train(
    recordings: Sequence[Recording],
    recipe: Recipe,
    *,
    out: str | Path | None = None,
    seed: int = 0,
    init: str | Path | None = None,
    old: Sequence[Recording] = (),
    graph: str | Path = "drive.yaml",
    overrides: Sequence[str] = (),
    resumable: bool = True,
) -> Result:
    """Train a new network, or go on from the model `init`. `old` recordings are a share of the samples."""
    folder = new_model_path(recipe.name, out).parent
    if init is not None:
        init = steering_model(init)
        recipe = msgspec.structs.replace(recipe, preprocessing=_preprocessing_of(init))
    examples = gather(recordings, old, recipe)
    pipeline = Pipeline(examples, recipe, partial(Preprocessor, recipe.preprocessing, graph, overrides), seed)
    if init and (difference := contradiction(read_card(init).preprocessing, pipeline.stages)):
        raise UserError(f"The graph's preprocessing contradicts {init}: {difference}.")

    fitting.seed_everything(seed)
    network = load_network(init) if init else build_network(recipe.network, pipeline.tensor.shape)
    check_network(network, pipeline.tensor.shape)
    make_writable_folder(folder, "The model cannot be written into")
    _note_unused(examples, recipe)
    precision = fitting.choose_precision(recipe.fitting.precision)
    note(
        f"Training {init or recipe.name} ({network.count_params():,} parameters, {precision}) "
        f"on {examples.usable_counts.sum():,} rows, {pipeline.epoch_size:,} samples an epoch."
    )
    history, figures, checkpoint = _fit(network, pipeline, precision, folder if resumable else None)
    if pipeline.broken:
        note(f"{len(pipeline.broken):,} pictures were broken, and were left out.")

    origin = {
        "recipe": msgspec.to_builtins(recipe),
        "data": [{"name": recording.name, "rows": len(recording)} for recording in examples.recordings],
        "init": init.name if init else None,
        "seed": seed,
        "precision": precision,
        "parameters": network.count_params(),
        "epoch": history.best + 1,
        "figures": figures,
    }
    model = new_model_path(recipe.name, out)
    save_model(network, Card(preprocessing=pipeline.stages, origin=origin), model)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    write_summary(report := report_beside(model), pipeline, history, origin)
    return Result(model, report, figures, history)


def _note_unused(examples: Examples, recipe: Recipe) -> None:
    for recording, usable in zip(examples.recordings, examples.usable_counts, strict=True):
        if usable < len(recording) / 2:
            note(f"{recording.name}: only {usable:,} of {len(recording):,} rows have {row_needs(recipe)}.")


def _fit(
    network: keras.Model, pipeline: Pipeline, precision: str, folder: Path | None
) -> tuple[fitting.History, fitting.Figures, Path | None]:
    recipe, settings = pipeline.recipe, pipeline.recipe.fitting
    fitting.set_precision(network, precision)
    if has_frozen_front(network) and not recipe.augmentation.random:
        frozen = FrozenFeatures(network, pipeline)
        learner, jobs = frozen.head, frozen.jobs
        judge = Judge(pipeline, fitting.forward(learner), frozen.features)
    else:
        # A second model over the same layers, so that the saved one carries no optimiser.
        learner, jobs = keras.Sequential([keras.Input(pipeline.tensor.shape), network]), pipeline.jobs
        judge = Judge(pipeline, fitting.forward(learner))
    loss = _huber(settings.huber) if settings.huber else "mse"
    learner.compile(optimiser(settings, pipeline.epoch_size, settings.optimiser), loss, jit_compile=False)
    checkpoint = folder and fitting.checkpoint_path(folder, precision, *_identity(network, pipeline, judge))
    history = fitting.fit(
        learner,
        jobs,
        judge,
        epochs=settings.epochs,
        batch_size=settings.batch_size,
        checkpoint=checkpoint,
        rank=judge.rank,
        patience=settings.patience,
    )
    figures = history.epochs[history.best] | judge.baselines()
    fitting.set_precision(network, "float32")
    return history, figures, checkpoint


def _identity(network: keras.Model, pipeline: Pipeline, judge: Judge) -> list[object]:
    """What an unfinished run must share with this one, to be taken up."""
    data = pipeline.examples.training, pipeline.examples.chances, judge.inputs
    # An edit to the user's network may leave its first weights as they were. Layers' names are by chance.
    layers = [(type(layer), layer.get_config() | {"name": None}) for layer in fitting.leaves(network)]
    return [pipeline.recipe, pipeline.seed, *data, layers, *network.get_weights()]


def _huber(delta: float) -> Callable[..., Any]:
    """Doubled, so that small errors read the same as the squared error that validation reports."""
    return lambda labels, steering: 2 * keras.losses.huber(labels, steering, delta)


def _preprocessing_of(model: Path) -> Preprocessing:
    card = read_card(model)
    params = next((stage.params for stage in card.preprocessing if stage.type == "Preprocess"), {})
    return msgspec.convert(params, Preprocessing)
