"""Every choice that training the classifier makes, as a YAML file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from nodes.signs.preparation import Preparation
from recorder.signs.augmentation import Augmentation
from recorder.signs.network import Network
from recorder.training.recipe import Section, Share
from recorder.training.recipe_file import parse_change, read_recipe

RECIPES = Path(__file__).with_name("recipes")


class Data(Section, frozen=True):
    validation: Annotated[float, Meta(gt=0, le=0.5)] = 0.1  # The share of each class's physical signs.
    balance: Share = 0.0
    originals: bool = False  # An epoch also shows each picture unchanged.
    copies: Annotated[int, Meta(ge=1, le=20)] = 1  # Changed copies of each picture in an epoch.
    tracks: tuple[str, ...] = ()  # Built-in tracks, to cut scenery and drawn signs from.
    scenes: Annotated[float, Meta(gt=0, le=10)] = 0.07  # Patches of scenes in an epoch, for each picture.


class Fitting(Section, frozen=True):
    epochs: Annotated[int, Meta(ge=1, le=10_000)] = 10
    batch_size: Annotated[int, Meta(ge=1, le=4096)] = 64
    learning_rate: Annotated[float, Meta(gt=0, le=1)] = 0.001
    beta_2: Annotated[float, Meta(gt=0, lt=1)] = 0.999
    weight_decay: Share = 0.0
    schedule: Literal["constant", "cosine"] = "constant"
    label_smoothing: Share = 0.0
    choose: Literal["accuracy", "last"] = "accuracy"


class Recipe(Section, frozen=True, kw_only=True):
    name: str
    network: Network
    preparation: Preparation = Preparation()
    data: Data = Data()
    augmentation: Augmentation = Augmentation()
    fitting: Fitting = Fitting()

    def __post_init__(self) -> None:
        self.network.check(self.preparation.size)


def load_recipe(name: str | Path = "default", changes: Iterable[str] = ()) -> Recipe:
    """A shipped recipe or the user's file, with `changes` such as `fitting.epochs=3` on top."""
    return read_recipe(Recipe, RECIPES, name, dict(map(parse_change, changes)))
