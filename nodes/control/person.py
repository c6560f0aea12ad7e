"""Knowing whether a person who holds a control is still there."""

_TIMEOUT = 0.3


class Presence:
    """Dates a person's messages by the frames that follow them, so that it needs no clock of its own."""

    def __init__(self) -> None:
        self._heard_at: float | None = None

    def hear(self) -> None:
        self._heard_at = None

    def is_fresh(self, stamp: float) -> bool:
        if self._heard_at is None:
            self._heard_at = stamp
        return stamp - self._heard_at < _TIMEOUT
