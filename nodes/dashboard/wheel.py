"""Which tab is driving."""

from collections.abc import Callable
from typing import Literal

from msgs import Controls
from nodes.api import Host

Seat = Literal["free", "yours", "taken"]

_SILENCE_SECONDS = 1.0


class Wheel:
    """The first tab to touch a control keeps them all until it lets go, leaves or falls silent.

    Nothing is repeated on a tab's behalf, so the graph notices a frozen page as it would a dead node.
    """

    def __init__(self, host: Host, publish: Callable[[Controls], None]) -> None:
        self._host, self._publish = host, publish
        self._holder: str | None = None

    def seat(self, tab: str) -> Seat:
        return "free" if self._holder is None else "yours" if self._holder == tab else "taken"

    def hold(self, tab: str, controls: Controls) -> None:
        if controls.steering is None and controls.pedal is None:
            self.let_go(tab)
        elif self.seat(tab) != "taken":
            self._holder = tab
            self._publish(controls)
            self._host.alarm(_SILENCE_SECONDS, self.release)

    def let_go(self, tab: str) -> None:
        if self.seat(tab) == "yours":
            self.release()

    def release(self) -> None:
        self._holder = None
        self._host.alarm(None, self.release)
        self._publish(Controls())
