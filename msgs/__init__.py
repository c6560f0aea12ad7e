"""Typed messages, their codec and the session file that holds them."""

from msgs.errors import BadMessage, UserError
from msgs.messages import (
    Command,
    Controls,
    Frame,
    Health,
    Link,
    Message,
    RecordControl,
    RecordStatus,
    Sign,
    Steering,
    Telemetry,
    Tensor,
    Throttle,
    Truth,
)

__all__ = [
    "BadMessage",
    "Command",
    "Controls",
    "Frame",
    "Health",
    "Link",
    "Message",
    "RecordControl",
    "RecordStatus",
    "Sign",
    "Steering",
    "Telemetry",
    "Tensor",
    "Throttle",
    "Truth",
    "UserError",
]
