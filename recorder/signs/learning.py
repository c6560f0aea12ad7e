"""Fitting the classifier. This is the only part of the command that needs TensorFlow."""

from pathlib import Path

import numpy as np

from launch.cli import note
from nodes.model.network import keras, tf
from recorder.signs.data.split import Split
from recorder.signs.feed import Feed
from recorder.training import fitting
from recorder.training.optimisers import optimiser


def learn(feed: Feed, validation: Split, folder: Path) -> tuple[keras.Model, fitting.History, Path]:
    """The fitted network, its figures by epoch, and the checkpoint to delete once it is saved."""
    recipe, settings, size = feed.recipe, feed.recipe.fitting, feed.recipe.preparation.size
    fitting.seed_everything(feed.seed)
    if recipe.network.activation == "leaky_relu":
        # TensorFlow tries to fuse it with the layer before, fails harmlessly, and prints an alarming error.
        tf.config.optimizer.set_experimental_options({"remapping": False})
    network = recipe.network.build(size, feed.outputs)
    note(f"Training {recipe.name} ({network.count_params():,} parameters) on {feed.signs:,} pictures.")
    # A second model over the same layers, so that the saved one carries no optimiser.
    learner = keras.Sequential([keras.Input((size, size, 3)), network])
    loss = keras.losses.CategoricalCrossentropy(label_smoothing=settings.label_smoothing)
    learner.compile(optimiser(settings, feed.epoch_size), loss, metrics=["accuracy"], jit_compile=False)
    inputs = np.stack([recipe.preparation(picture) for picture in validation.pictures(size)])
    forward = fitting.forward(learner)

    def judge(epoch: int) -> fitting.Figures:
        scores = forward(inputs)
        right = scores[np.arange(len(scores)), validation.labels]
        return {
            "validation_loss": float(-np.log(np.maximum(right, 1e-7)).mean()),
            "validation_accuracy": float(
                np.mean(scores[:, : feed.classes].argmax(axis=1) == validation.labels)
            ),
        }

    checkpoint = fitting.checkpoint_path(folder, recipe, feed.seed, feed.labels, inputs, *feed.pictures)
    history = fitting.fit(
        learner,
        feed.jobs,
        judge,
        epochs=settings.epochs,
        batch_size=settings.batch_size,
        checkpoint=checkpoint,
        rank=lambda figures: -figures["validation_accuracy"] if settings.choose == "accuracy" else 0,
    )
    return network, history, checkpoint
