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
from nodes.model.card import Card
from nodes.model.file import read_card
from nodes.model.network import keras, load_network, save_model
from nodes.preprocessing import Preprocessing
from nodes.steering import contradiction
from recorder.data import Recording
from recorder.training import fitting
from recorder.training.examples import gather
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
) -> Result:
    """Train a new network, or go on from the model `init`. `old` recordings are a share of the samples."""
    folder = new_model_path(recipe.name, out).parent
    folder.mkdir(parents=True, exist_ok=True)
    if init:
        recipe = msgspec.structs.replace(recipe, preprocessing=_preprocessing_of(init))
    examples = gather(recordings, old, recipe)
    pipeline = Pipeline(examples, recipe, partial(Preprocessor, recipe.preprocessing, graph, overrides), seed)
    if init and (difference := contradiction(read_card(init).preprocessing, pipeline.stages)):
        raise UserError(f"The graph's preprocessing contradicts {init}: {difference}.")

    fitting.seed_everything(seed)
    network = load_network(init) if init else build_network(recipe.network, pipeline.tensor.shape)
    check_network(network, pipeline.tensor.shape)
    precision = fitting.choose_precision(recipe.fitting.precision)
    note(
        f"Training {init or recipe.name} ({network.count_params():,} parameters, {precision}) "
        f"on {sum(map(len, examples.recordings)):,} rows, {pipeline.epoch_size:,} samples an epoch."
    )
    history, figures, checkpoint = _fit(network, pipeline, precision, folder)
    if pipeline.broken:
        note(f"{len(pipeline.broken):,} pictures were broken, and were left out.")

    origin = {
        "recipe": msgspec.to_builtins(recipe),
        "data": [{"name": recording.name, "rows": len(recording)} for recording in examples.recordings],
        "init": Path(init).name if init else None,
        "seed": seed,
        "precision": precision,
        "parameters": network.count_params(),
        "epoch": history.best + 1,
        "figures": figures,
    }
    model = new_model_path(recipe.name, out)
    save_model(network, Card(preprocessing=pipeline.stages, origin=origin), model)
    checkpoint.unlink(missing_ok=True)
    write_summary(report := report_beside(model), pipeline, history, origin)
    return Result(model, report, figures, history)


def _fit(
    network: keras.Model, pipeline: Pipeline, precision: str, folder: Path
) -> tuple[fitting.History, fitting.Figures, Path]:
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
    identity = recipe, pipeline.seed, precision, pipeline.examples.training, pipeline.examples.chances
    checkpoint = fitting.checkpoint_path(folder, *identity, judge.inputs, *learner.get_weights())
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


def _huber(delta: float) -> Callable[..., Any]:
    """Doubled, so that small errors read the same as the squared error that validation reports."""
    return lambda labels, steering: 2 * keras.losses.huber(labels, steering, delta)


def _preprocessing_of(model: str | Path) -> Preprocessing:
    card = read_card(model)
    if card.task != "steering":
        raise UserError(f"{model} is a model for {card.task}, not for steering.")
    params = next((stage.params for stage in card.preprocessing if stage.type == "Preprocess"), {})
    return msgspec.convert(params, Preprocessing)
