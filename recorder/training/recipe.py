"""A recipe is every choice that training makes, as a YAML file."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from msgs import UserError
from nodes.preprocessing import Preprocessing
from recorder.training.network_source import locate_network
from recorder.training.recipe_file import read_recipe, recipe_names

RECIPES = Path(__file__).with_name("recipes")

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=1, le=10_000_000)]
Metres = Annotated[float, Meta(ge=2, le=50)]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Network(Section, frozen=True):
    type: str  # A shipped network, or FILE.py:FUNCTION.
    options: dict[str, Any] = {}


class Labels(Section, frozen=True):
    source: Literal["path", "steering"] = "steering"
    lookahead: tuple[Metres, Metres] = (10.0, 10.0)  # The least and the most.
    lookahead_seconds: Annotated[float, Meta(ge=0, le=10)] = 1.0
    side_correction: Share | None = None  # None works it out from where the camera sits.

    def __post_init__(self) -> None:
        if self.lookahead[0] > self.lookahead[1]:
            raise ValueError("lookahead gives the least distance first")


class Data(Section, frozen=True):
    side_cameras: bool = False
    min_speed: Annotated[float, Meta(ge=0, le=100)] = 0.0
    balance: Share = 0.0
    old_share: Annotated[float, Meta(gt=0, lt=1)] = 0.4
    validation: Annotated[float, Meta(gt=0, le=0.5)] = 0.1
    test: Annotated[float, Meta(ge=0, le=0.4)] = 0.0


class Augmentation(Section, frozen=True):
    """Each number is the most that a picture is changed by, and everything is off unless it is set."""

    mirror: Literal["none", "center", "all"] = "none"
    shift: Annotated[float, Meta(ge=0, le=4)] = 0.0  # Metres beyond the outermost camera.
    yaw: Annotated[float, Meta(ge=0, le=30)] = 0.0  # Degrees.
    pitch: Annotated[int, Meta(ge=0, le=30)] = 0  # Rows.
    smear: Share = 0.0
    shadows: Share = 0.0
    brightness: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    colour: Share = 0.0

    @property
    def random(self) -> bool:
        return self != Augmentation(mirror=self.mirror)


class Fitting(Section, frozen=True):
    epochs: Annotated[int, Meta(ge=1, le=10_000)] = 10
    samples: Count | None = None  # Drawn at random for each epoch; None takes every example once.
    views: Annotated[int, Meta(ge=1, le=64)] = 1  # Samples made from each picture that is drawn.
    batch_size: Annotated[int, Meta(ge=1, le=4096)] = 32
    huber: Annotated[float, Meta(gt=0, le=2)] | None = None  # Larger errors count linearly, not squared.
    optimiser: Literal["adam", "muon"] = "adam"
    learning_rate: Annotated[float, Meta(gt=0, le=1)] = 0.001
    beta_2: Annotated[float, Meta(gt=0, lt=1)] = 0.999
    weight_decay: Share = 0.0
    schedule: Literal["constant", "cosine"] = "constant"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    patience: Count | None = None
    choose: Literal["driving", "loss", "last"] = "driving"


class Recipe(Section, frozen=True, kw_only=True):
    name: str
    network: Network
    preprocessing: Preprocessing = Preprocessing()
    labels: Labels = Labels()
    data: Data = Data()
    augmentation: Augmentation = Augmentation()
    fitting: Fitting = Fitting()

    def __post_init__(self) -> None:
        if not math.isfinite(self.preprocessing.scale + self.preprocessing.offset):
            raise ValueError("preprocessing's scale and offset must be finite")
        if not self.fitting.samples and (self.data.balance or self.fitting.views > 1):
            raise ValueError("data.balance and fitting.views shape a random draw, so set fitting.samples")


def load_recipe(name: str | Path = "default", changes: Mapping[str, Any] | None = None) -> Recipe:
    """A shipped recipe or the user's file, with `changes` such as `{"fitting.epochs": 3}` on top."""
    recipe = read_recipe(Recipe, RECIPES, name, changes)
    locate_network(recipe.network.type, recipe.network.options)
    return recipe


def refuse_new_shape(changes: Iterable[str]) -> None:
    """For a run that goes on from a model, which brings its own network and preprocessing."""
    for key in changes:
        if (section := key.partition(".")[0]) in ("network", "preprocessing"):
            raise UserError(f"'{key}' cannot be set, because a model that is fine-tuned keeps its {section}.")


def shipped_recipes() -> list[str]:
    return recipe_names(RECIPES)
