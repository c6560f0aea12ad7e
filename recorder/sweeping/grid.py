"""A sweep file, and the variants that its grids unfold into."""

import itertools
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from msgs.errors import UserError, suggest
from nodes.yaml_file import read_yaml
from recorder.scoring.courses import TRACK_OPTIONS, check_pace
from recorder.scoring.drivers import STRAIGHT

Settings = dict[str, Any]  # A grid's groups are flattened into keys such as `set.fitting.epochs`.

MAX_TRIALS = 2000
GROUPS = ("set", "overrides")
TRAINING_KEYS = ("recipe", "data", "old", "init", "set")
GRID_KEYS = ("name", *TRAINING_KEYS, "model", "graph", "overrides")
_BARE = re.compile(r"name|recipe|model|graph|overrides\..*\.type")  # Their values speak for themselves.


class Sweep(Struct, frozen=True, kw_only=True):
    version: Literal[1] = 1
    grid: Annotated[tuple[dict[str, Any], ...], Meta(min_length=1)]
    seeds: Annotated[tuple[Annotated[int, Meta(ge=0, lt=2**32)], ...], Meta(min_length=1)] = (0,)
    tracks: tuple[str, ...] = ()
    recordings: tuple[str, ...] = ()
    direction: Literal["forward", "reverse", "both"] = "forward"
    laps: Annotated[int, Meta(ge=1, le=1000)] = 1
    speed: Annotated[float, Meta(ge=2, le=30)] | None = None
    delay: Annotated[float, Meta(ge=0, le=2)] = 0.0
    files: tuple[str, ...] = ()  # Whatever nodes or networks open by themselves.
    cores: Annotated[int, Meta(ge=1, le=60)] = 1
    gpus: Annotated[float, Meta(ge=0, le=1)] = 0.0
    time_limit: Annotated[float, Meta(gt=0, le=1e6)] | None = None


@dataclass
class Variant:
    """One point of a grid."""

    name: str
    settings: Settings

    @property
    def trains(self) -> bool:
        return any(key.partition(".")[0] in TRAINING_KEYS for key in self.settings)

    def group(self, name: str) -> Settings:
        prefix = f"{name}."
        return {
            key.removeprefix(prefix): value for key, value in self.settings.items() if key.startswith(prefix)
        }


def read_sweep(path: Path) -> tuple[Sweep, list[Variant]]:
    content = {key: value for key, value in read_yaml(path).items() if value is not None}
    try:
        _refuse_unknown(content, Sweep.__struct_fields__)
        for key in content.keys() & {"grid", "tracks", "recordings", "files"}:
            content[key] = as_list(content[key])
        sweep = msgspec.convert(content, Sweep, strict=False)
        variants = _variants(sweep)
        options = [key for key in TRACK_OPTIONS if key in content]
        overrides = [key for variant in variants for key in variant.group("overrides")]
        check_pace(options, overrides, bool(sweep.tracks), bool(sweep.recordings))
        return sweep, variants
    except (msgspec.ValidationError, UserError) as error:
        reason = re.sub(r"(.*) - at `\$\.(.*)`", r"'\2' is wrong: \1.", str(error))
        raise UserError(f"{path}: {reason}") from error


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def as_text(value: Any) -> str:
    """As it would be typed after `:=`."""
    if value is None or isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return str(value)


def _variants(sweep: Sweep) -> list[Variant]:
    grids = [_axes(grid) for grid in sweep.grid]
    seeds = [len(sweep.seeds) if Variant("", axes).trains else 1 for axes in grids]
    trials = sum(count * math.prod(map(len, axes.values())) for count, axes in zip(seeds, grids, strict=True))
    if trials > MAX_TRIALS:
        raise UserError(f"its grids make {trials:,} trials, and the limit is {MAX_TRIALS:,}.")
    found = {}
    for axes in [*grids, {"model": [STRAIGHT]}]:
        for values in itertools.product(*axes.values()):
            point = dict(zip(axes, values, strict=True))
            telling = [
                key for key in axes if len(axes[key]) > 1 or ("name" not in axes and _BARE.fullmatch(key))
            ]
            identity = frozenset((key, as_text(value)) for key, value in point.items())
            found[identity] = Variant(_name(point, telling), point)
    uses = Counter(variant.name for variant in found.values())
    for variant in found.values():
        if not variant.name or uses[variant.name] > 1:
            variant.name = _name(variant.settings, variant.settings) or "drive.yaml"
    return list(found.values())


def _axes(grid: dict[str, Any]) -> dict[str, list[Any]]:
    """Each setting with its alternatives."""
    _refuse_unknown(grid, GRID_KEYS)
    axes: dict[str, list[Any]] = {}
    for key, value in grid.items():
        if key in GROUPS and not isinstance(value, dict | None):
            raise UserError(f"'{key}' must hold 'key: value' lines.")
        if value is not None:
            axes |= {name: as_list(values) for name, values in _flattened(key, value)}
    for key, values in axes.items():
        if not values or (key in ("data", "old") and [] in values):
            raise UserError(f"'{key}' has an empty list.")
        if (key in GRID_KEYS and "" in values) or (key == "data" and None in values):
            raise UserError(f"'{key}' has an empty value.")
    if "overrides.model" in axes:
        raise UserError("give 'model' beside 'overrides', not inside it.")
    if "model" in axes and Variant("", axes).trains:
        raise UserError(
            "a grid either trains or names a 'model'. To train on from a model, name it as 'init'."
        )
    return axes


def _flattened(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """`steering: {gain: 2}` means `steering.gain: 2`. A node's parameter may itself be a mapping."""
    group = key.partition(".")[0]
    if isinstance(value, dict) and (group == "set" or (group == "overrides" and key.count(".") < 2)):
        for inner in value:
            yield from _flattened(f"{key}.{inner}", value[inner])
    else:
        yield key, value


def _name(point: Settings, keys: Iterable[str]) -> str:
    """Such as `pilotnet fitting.epochs=3`."""
    words = []
    for key in dict.fromkeys(["name", *keys] if "name" in point else keys):
        label = "" if _BARE.fullmatch(key) else f"{key.partition('.')[2] or key}="
        words.append(label + as_text(point[key]))
    return " ".join(words)


def _refuse_unknown(content: dict[str, Any], known: tuple[str, ...]) -> None:
    for key in content:
        if key not in known:
            home = (
                "inside 'grid'"
                if key in GRID_KEYS
                else "at the top"
                if key in Sweep.__struct_fields__
                else None
            )
            raise UserError(
                f"'{key}' belongs {home}." if home else f"'{key}' is unknown. {suggest(key, known)}"
            )
