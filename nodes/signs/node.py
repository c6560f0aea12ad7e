"""The node that reads traffic signs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from msgs import Frame, Sign
from nodes import Input, Node, Output


class SignReader(Node):
    """Finds and names traffic signs. It publishes a word on every frame that it reads."""

    stateful = True
    essential = False

    frame = Input(Frame)
    sign = Output(Sign)

    model: Path | None = None  # None is the shipped one.
    confidence: Annotated[float, Meta(gt=0, lt=1)] = 0.7  # The least probability that counts as a sighting.
    frames: Annotated[int, Meta(ge=1)] = 3  # Sightings running, before a sign is published.
    width: Annotated[float, Meta(gt=0)] = 1.5  # Of a sign, in metres, from which its distance follows.
    realtime: bool = True  # In lock-step, no frame is skipped.

    def prepare(self, upstream: Sequence[Node]) -> None:
        from nodes.signs.card import check_can_drive

        if self.model:
            check_can_drive(self.model)
        if not self.realtime:
            self.frame.queue = "all"

    def setup(self) -> None:
        import cv2

        from nodes.signs.card import SHIPPED_MODEL
        from nodes.signs.classifier import Classifier
        from nodes.signs.reader import Reader

        cv2.setNumThreads(0)
        self.read = Reader(Classifier(self.model or SHIPPED_MODEL), self.confidence, self.frames, self.width)

    def on_frame(self, frame: Frame) -> None:
        sign = Sign()
        try:
            sign = self.read(frame.image(), frame.stamp)
        finally:  # In lock-step, the speed node waits for a word on every frame, even a broken one.
            self.sign.publish(sign)
        if sign.name:
            self.host.status(f"last sign: {sign.name}")
