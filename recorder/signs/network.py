"""The classifier's shape, as a recipe describes it."""

import itertools
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec

if TYPE_CHECKING:
    import keras

MOST_PARAMETERS = 100_000_000

Width = Annotated[int, msgspec.Meta(ge=1, le=2048)]
Span = Annotated[int, msgspec.Meta(ge=1, le=11)]


class Convolution(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    filters: Width
    kernel: Span = 3
    stride: Span = 1
    padding: Literal["same", "valid"] = "same"
    pool: bool = False


class Network(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    convolutions: Annotated[tuple[Convolution, ...], msgspec.Meta(max_length=50)]
    dense: Annotated[tuple[Width, ...], msgspec.Meta(max_length=10)] = ()
    activation: Literal["relu", "leaky_relu"] = "relu"
    batch_norm: bool = False
    dropout: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0

    def check(self, size: int) -> None:
        """Raise ValueError if nothing is left of the picture, or the network would not fit in memory."""
        depth, weights = 3, 0
        for number, each in enumerate(self.convolutions, 1):
            size = (size - (each.kernel if each.padding == "valid" else 1)) // each.stride + 1
            if (size := size // 2 if each.pool else size) < 1:
                raise ValueError(f"convolution {number} leaves nothing of the picture")
            depth, weights = each.filters, weights + each.kernel**2 * depth * each.filters
        widths = size * size * depth, *self.dense
        if weights + sum(ins * outs for ins, outs in itertools.pairwise(widths)) > MOST_PARAMETERS:
            raise ValueError(f"the network has more than the limit of {MOST_PARAMETERS:,} parameters")

    def build(self, size: int, classes: int) -> "keras.Model":
        """From a prepared picture to probabilities. Keras starts every layer with Xavier's weights."""
        import keras
        from keras import layers

        values = picture = keras.Input((size, size, 3))
        for each in self.convolutions:
            values = layers.Conv2D(
                each.filters, each.kernel, each.stride, each.padding, use_bias=not self.batch_norm
            )(values)
            # Pooling first leaves a quarter of the values to normalise, which is the slow part on a CPU.
            if each.pool:
                values = layers.MaxPooling2D()(values)
            if self.batch_norm:
                values = layers.BatchNormalization(momentum=0.95)(values)
            values = layers.Activation(self.activation)(values)
        values = layers.Dropout(self.dropout)(layers.Flatten()(values))
        for width in self.dense:
            values = layers.Dropout(self.dropout)(layers.Dense(width, self.activation)(values))
        return keras.Model(picture, layers.Dense(classes, "softmax", dtype="float32")(values))
