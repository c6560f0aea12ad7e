"""The node that asks a network how to steer."""

import math
from collections.abc import Sequence
from pathlib import Path

from msgs import BadMessage, Steering, Tensor, UserError
from nodes import Input, Node, Output
from nodes.model.card import Stage
from nodes.model.file import SHIPPED_MODEL, default_model, read_steering_card
from nodes.preprocess import Preprocess, stage_of


class SteeringModel(Node):
    """Steers with a Keras model: by default the newest in `models/`, else the shipped one."""

    tensor = Input(Tensor)
    steering = Output(Steering)

    model: Path | None = None

    def prepare(self, upstream: Sequence[Node]) -> None:
        self.model = self.model or default_model()
        card = read_steering_card(self.model)
        if difference := contradiction(card.preprocessing, [stage_of(node) for node in upstream]):
            others = {node.model or default_model() for node in upstream if isinstance(node, Preprocess)}
            advice = " Set the argument `model`, which reaches both nodes." if others - {self.model} else ""
            raise UserError(f"the graph's preprocessing contradicts {self.model}: {difference}.{advice}")

    def setup(self) -> None:
        from nodes.model.inference import load_predictor

        path = self.model or default_model()
        self.predict = load_predictor(path)
        self.log.info("Driving with %s.", "the shipped model" if path == SHIPPED_MODEL else path)

    def on_tensor(self, tensor: Tensor) -> None:
        value = float(self.predict(tensor.data)[0])
        if not math.isfinite(value):
            raise BadMessage(f"the model answered {value}")
        self.steering.publish(Steering(value=min(max(value, -1.0), 1.0)))


def contradiction(trained: list[Stage], given: list[Stage]) -> str | None:
    """The first way in which a graph prepares frames differently from a model's training."""
    trained_names, given_names = (
        " then ".join(s.type for s in stages) or "nothing" for stages in (trained, given)
    )
    if trained_names != given_names:
        return f"the model was trained after {trained_names}, but the graph runs {given_names}"
    for theirs, ours in zip(trained, given, strict=True):
        for name in theirs.params | ours.params:
            if (wanted := theirs.params.get(name)) != (found := ours.params.get(name)):
                return f"{ours.type} has {name} {found}, but the model was trained with {wanted}"
    return None
