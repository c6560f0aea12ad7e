"""The node that turns frames into tensors."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from msgs import Frame, Tensor, UserError
from nodes import Input, Node, Output
from nodes.model.card import Stage
from nodes.model.file import default_model, read_card
from nodes.parameters import plain
from nodes.preprocessing import Colour, Interpolation, Preprocessing, Side


class Preprocess(Node):
    """Crops, recolours, resizes, blurs and scales each frame. What is not given comes from the model."""

    frame = Input(Frame)
    tensor = Output(Tensor)

    model: Path | None = None
    rows: tuple[int, int] | None = None
    columns: tuple[int, int] | None = None
    colour: Colour | None = None
    size: tuple[Side, Side] | None = None
    interpolation: Interpolation | None = None
    blur: int | None = None
    scale: float | None = None
    offset: float | None = None

    def prepare(self, upstream: Sequence[Node]) -> None:
        if len(self._given()) < len(Preprocessing.__struct_fields__):
            card = read_card(self.model or default_model())
            ours = [stage.params for stage in card.preprocessing if stage.type == type(self).__name__]
            position = sum(type(node) is type(self) for node in upstream)
            try:
                self.settle(msgspec.convert(ours[position] if position < len(ours) else {}, Preprocessing))
            except msgspec.ValidationError as error:
                raise UserError(f"the model's stored preprocessing is broken: {error}.") from error
        self.steps = Preprocessing(**self._given())

    def settle(self, defaults: Preprocessing) -> None:
        """Fill in the parameters that the graph left open."""
        steps = msgspec.structs.replace(defaults, **self._given())
        vars(self).update(msgspec.structs.asdict(steps), size=steps.shape[1::-1])

    def setup(self) -> None:
        import cv2

        cv2.setNumThreads(0)  # A picture this small is done before a second thread wakes.
        self.prepare(())

    def on_frame(self, frame: Frame) -> None:
        self.tensor.publish(Tensor(data=self.steps.apply(frame.image())))

    def _given(self) -> dict:
        values = {name: getattr(self, name) for name in Preprocessing.__struct_fields__}
        return {name: value for name, value in values.items() if value is not None}


def stage_of(node: Node) -> Stage:
    """What a model's card records of a node on the way from frame to tensor."""
    # Paths differ from one machine to the next, so a file counts by its name.
    parameters = {
        name: value.name if isinstance(value, Path) else value
        for name, value in node.parameters().items()
        if not (name == "model" and isinstance(node, Preprocess))
    }
    return Stage(type(node).__name__, plain(parameters))
