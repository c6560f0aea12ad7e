"""What a sign model's card holds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from msgs import UserError
from nodes.model.card import Card, Stage
from nodes.model.file import default_model, read_card
from nodes.signs.names import NAMES
from nodes.signs.preparation import Preparation

TASK = "signs"
SHIPPED_MODEL = Path(__file__).with_name("signs.keras")


class Description(msgspec.Struct, frozen=True):
    preparation: Preparation
    names: tuple[str, ...]
    rejects: bool  # The network has one more output than there are names, for what is not a sign.


def default_sign_model() -> Path:
    return default_model(TASK, SHIPPED_MODEL)


def check_can_drive(model: Path) -> None:
    description = describe(model)
    if description.names != NAMES:
        raise UserError(f"{model} has classes of its own, and driving needs GTSRB's.")
    if not description.rejects:
        raise UserError(f"{model} takes everything for a sign. To drive, train it with --background.")


def new_card(preparation: Preparation, names: Sequence[str], rejects: bool, origin: dict[str, Any]) -> Card:
    stage = Stage("Preparation", msgspec.to_builtins(preparation))
    return Card(task=TASK, preprocessing=[stage], origin=origin | {"names": names, "rejects": rejects})


def describe(model: Path) -> Description:
    card = read_card(model)
    if card.task != TASK:
        raise UserError(f"{model} is a model for {card.task}, not for signs.")
    try:
        (stage,) = card.preprocessing
        return msgspec.convert(card.origin | {"preparation": stage.params}, Description)
    except ValueError as error:
        raise UserError(f"The card in {model} is damaged ({error}).") from None
