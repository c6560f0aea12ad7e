"""All that a page can ask of the node. Anything else is refused."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Share = Annotated[float, Meta(ge=-1, le=1)]


class _Wish(Struct, tag=str.lower, forbid_unknown_fields=True):
    pass


class Look(_Wish):
    """Send one view. A page asks again once it has drawn it, so nothing queues up for a slow one."""


class Drive(_Wish):
    steering: Share | None = None
    pedal: Share | None = None
    mode: Literal["normal", "recovery"] = "normal"
    touched: bool = True  # False while the controls merely stay as they were left.


class Absent(_Wish):
    """Nobody has touched the controls for so long that what they said since was nobody's driving."""


class Record(_Wish):
    action: Literal["start", "pause", "discard", "restore"]


class Tune(_Wish):
    name: Literal["speed", "kp", "ki"]
    value: Annotated[float, Meta(ge=0, le=1000)]


class Switch(_Wish):
    model: str


class Leave(_Wish):
    pass


Wish = Look | Drive | Absent | Record | Tune | Switch | Leave
