"""What a track file says: the road's layout, what lines it, and how it looks."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field
from msgspec.inspect import LiteralType, StructType, Type, VarTupleType, type_info

from msgs.errors import UserError, suggest
from nodes.sim.signs import GTSRB_CLASSES
from nodes.yaml_file import read_yaml

SHIPPED = Path(__file__).parent / "tracks"
NAMED_TRACKS = ("lake", "mountain", "jungle")

Byte = Annotated[int, Meta(ge=0, le=255)]
Colour = tuple[Byte, Byte, Byte]
Share = Annotated[float, Meta(ge=0, le=1)]
Band = Annotated[float, Meta(ge=0, le=4)]
Coordinate = Annotated[float, Meta(ge=-10_000, le=10_000)]
Distance = Annotated[float, Meta(ge=0, le=10_000)]
Barrier = Literal["wall", "blocks", "rail", "posts", "tyres"]
Feature = Literal["bridge", "kerb", "dirt", "water", "bank", "cliff", "drop", "shade", "lamps", Barrier]
Plant = Literal["pine", "broadleaf", "palm"]


class Part(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A mapping in a track file."""


class Corner(Part, frozen=True, kw_only=True):
    """The road runs straight from corner to corner, and rounds each with an arc."""

    x: Coordinate
    y: Coordinate
    radius: Annotated[float, Meta(ge=12, le=10_000)] = 30.0
    height: Annotated[float, Meta(ge=-500, le=500)] = 0.0


class Stretch(Part, frozen=True, kw_only=True):
    """A feature between two distances from the first corner. It may run on past the lap's end."""

    kind: Feature
    begin: Distance = field(name="from")
    end: Distance = field(name="to")
    side: Literal["left", "right", "both"] = "both"


class Signpost(Part, frozen=True, kw_only=True):
    """A sign at a distance from the first corner, on the right of the traffic that it faces."""

    kind: Literal[tuple(GTSRB_CLASSES)]  # type: ignore[valid-type]
    at: Distance
    facing: Literal["forward", "reverse"] = "forward"


class Look(Part, frozen=True, kw_only=True):
    """Colours are RGB in full sun, and widths are in metres. The defaults are the lake's."""

    road: Colour = (106, 106, 96)
    grain: Share = 0.6
    streaks: Share = 0.15
    sheen: Share = 0.6
    edge_line: Colour | None = (186, 164, 76)
    line_width: Annotated[float, Meta(ge=0.05, le=0.6)] = 0.13
    line_border: Share = 0.35
    centre_line: Literal["none", "dashed", "solid", "double"] = "none"
    centre_colour: Colour = (240, 240, 235)
    shoulder: Band = 1.2
    kerb: Colour = (236, 116, 102)
    verge: Colour = (236, 230, 204)
    verge_width: Band = 2.3
    verge_lean: Share = 1.0
    verge_litter: Share = 0.0
    cobbles: Colour = (152, 126, 110)
    wall: Colour = (8, 8, 8)
    grass: Colour = (158, 146, 58)
    dirt: Colour = (172, 138, 90)
    bare: Share = 0.3
    rock: Colour = (176, 168, 130)
    water: Colour = (150, 174, 192)
    hills: Annotated[float, Meta(ge=0, le=60)] = 14.0
    plant: Plant = "pine"
    leaves: Colour = (70, 76, 38)
    trees: Share = 0.5
    sky: Colour = (104, 134, 184)
    haze: Colour = (196, 216, 230)
    fog: Share = 0.65
    clouds: Share = 0.0
    sun_bearing: Annotated[float, Meta(ge=-360, le=360)] = 285.0
    sun_elevation: Annotated[float, Meta(ge=10, le=90)] = 45.0
    shadows: Share = 0.55
    brightness: Annotated[float, Meta(ge=0.2, le=1.5)] = 1.0
    bonnet: Colour = (158, 140, 112)


class Plan(Part, frozen=True, kw_only=True):
    corners: Annotated[tuple[Corner, ...], Meta(min_length=3, max_length=300)]
    version: Literal[1] = 1
    width: Annotated[float, Meta(ge=5, le=14)] = 7.8
    start: Distance = 0.0
    seed: Annotated[int, Meta(ge=0)] = 0
    stretches: Annotated[tuple[Stretch, ...], Meta(max_length=300)] = ()
    signs: Annotated[tuple[Signpost, ...], Meta(max_length=100)] = ()
    like: Literal["lake", "mountain", "jungle"] = "lake"
    look: Look = Look()


def named_plan(name: str) -> Plan:
    return read_plan(SHIPPED / f"{name}.yaml")


def read_plan(path: Path) -> Plan:
    if not path.is_file():
        raise UserError(f"There is no track file {path}.")
    content = read_yaml(path)
    _check_names(content, type_info(Plan), path)
    try:
        plan = msgspec.convert(content, Plan, strict=False)  # YAML takes 1e3 for text.
    except msgspec.ValidationError as error:
        raise UserError(f"{path}: {str(error).replace('$.', '')}.") from error
    if plan.like == "lake":
        return plan
    changes = {key: getattr(plan.look, key) for key in content.get("look", {})}
    return msgspec.structs.replace(plan, look=msgspec.structs.replace(named_plan(plan.like).look, **changes))


def _check_names(content: Any, kind: Type, path: Path, key: str = "") -> None:
    """Offer the nearest valid key or choice, which msgspec does not."""
    if isinstance(kind, VarTupleType) and isinstance(content, list):
        for item in content:
            _check_names(item, kind.item_type, path)
    elif isinstance(kind, StructType) and isinstance(content, dict):
        fields = {each.encode_name: each.type for each in kind.fields}
        for inner, value in content.items():
            if inner not in fields:
                raise UserError(f"{path} has the unknown key '{inner}'. {suggest(inner, fields)}")
            _check_names(value, fields[inner], path, inner)
    elif isinstance(kind, LiteralType) and content not in kind.values:
        raise UserError(f"{path}: '{key}' cannot be '{content}'. {suggest(content, map(str, kind.values))}")
