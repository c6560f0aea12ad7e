"""One training run, from a folder of signs to a model file and its report."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from launch.cli import note
from msgs import UserError
from nodes.signs.card import new_card
from nodes.signs.names import NAMES
from recorder.data import open_recordings
from recorder.signs.data import Dataset, Split
from recorder.signs.feed import Feed
from recorder.signs.pages import write_training
from recorder.signs.recipe import Recipe
from recorder.signs.sampling import held_out
from recorder.signs.scenes import scene_patches
from recorder.training.outputs import new_model_path, report_beside


def train(
    data: Path, recipe: Recipe, background: Sequence[str] = (), out: Path | None = None, seed: int = 0
) -> tuple[Path, Path, dict[str, float]]:
    """The new model, its report, and the figures of the epoch that was kept."""
    if not 0 <= seed < 2**32:
        raise UserError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
    stem = f"signs-{recipe.name}"
    folder = new_model_path(stem, out).parent
    splits = divide(Dataset(data), recipe.data.validation, seed)
    training = splits["training"]
    note(describe_classes(training))
    if training.names != NAMES:  # Only of GTSRB's classes do we know what a mirror makes.
        recipe = msgspec.structs.replace(
            recipe, augmentation=msgspec.structs.replace(recipe.augmentation, mirror=0)
        )
    recordings = open_recordings(background) if background else []
    folder.mkdir(parents=True, exist_ok=True)
    # Half as large again as the input leaves detail to zoom in on.
    pictures = list(training.pictures(recipe.preparation.size * 3 // 2))
    patches = scene_patches(recordings, recipe.data.tracks, seed)
    patches = [patch for patch in patches if patch.number is None or training.names == NAMES]
    feed = Feed(pictures, training.labels, patches, len(training.names), recipe, seed)

    from nodes.model.network import save_model
    from recorder.signs.learning import learn

    network, history, checkpoint = learn(feed, splits["validation"], folder)
    origin = {
        "recipe": msgspec.to_builtins(recipe),
        "data": {
            "name": data.resolve().name,
            "training": len(training),
            "validation": len(splits["validation"]),
        },
        "background": [{"name": recording.name, "rows": len(recording)} for recording in recordings],
        "seed": seed,
        "parameters": network.count_params(),
        "epoch": history.best + 1,
        "figures": history.epochs[history.best],
    }
    model = new_model_path(stem, out)
    save_model(network, new_card(recipe.preparation, training.names, bool(patches), origin), model)
    checkpoint.unlink(missing_ok=True)
    write_training(report := report_beside(model), splits, feed, history, origin)
    return model, report, history.epochs[history.best]


def describe_classes(split: Split) -> str:
    """One stray folder changes what all the others mean, which is better known before training than after."""
    names = [split.names[label] for label in np.unique(split.labels)]
    shown = ", ".join(names if len(names) <= 8 else [*names[:4], "...", *names[-4:]])
    kind = "of the GTSRB classes" if split.names == NAMES else "classes of your own"
    return f"Found {len(names)} {kind}: {shown}."


def divide(dataset: Dataset, share: float, seed: int) -> dict[str, Split]:
    """The data's own splits. Without one for validation, whole physical signs are held out of training."""
    training = dataset.split_or_all("training")
    if len(np.unique(training.labels)) < 2:
        raise UserError(f"{dataset.path} has pictures of only one class, and training needs at least two.")
    if validation := dataset.split("validation"):
        validation = validation.numbered_as(training.names, "The training split")
    else:
        mask = held_out(training.labels, training.tracks, share, seed)
        if not mask.any():
            raise UserError(
                f"No class in {dataset.path} has a second physical sign to hold out for validation."
            )
        training, validation = training.rows(~mask), training.rows(mask)
    splits = {"training": training, "validation": validation}
    try:
        if test := dataset.split("test"):
            splits["test"] = test.numbered_as(training.names, "The training split")
    except UserError as error:  # Training only counts the test pictures, and can do without.
        note(f"The report leaves out the test split. {error}")
    return splits
