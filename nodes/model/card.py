"""What a model file says about itself."""

from typing import Any

import msgspec

from nodes.parameters import plain
from nodes.preprocessing import Preprocessing

FORMAT_VERSION = 1


class Stage(msgspec.Struct):
    """One node on the way from frame to tensor: its class name and parameters, never its code."""

    type: str
    params: dict[str, Any]

    @classmethod
    def of(cls, preprocessing: Preprocessing) -> "Stage":
        """The stage that the built-in preprocessing node makes."""
        height, width, _ = preprocessing.shape
        return cls("Preprocess", plain(msgspec.structs.asdict(preprocessing) | {"size": (width, height)}))


class Card(msgspec.Struct, kw_only=True):
    version: int = FORMAT_VERSION
    task: str = "steering"
    preprocessing: list[Stage]
    origin: dict[str, Any] = {}
