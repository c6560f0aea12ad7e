"""The classifier's shape, as a recipe describes it."""

from typing import TYPE_CHECKING, Annotated, Literal

import msgspec

from msgs import UserError

if TYPE_CHECKING:
    import keras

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

    def build(self, size: int, classes: int) -> "keras.Model":
        """A network from a prepared picture to probabilities. Keras starts every layer with Xavier's weights."""
        import keras
        from keras import layers

        values = picture = keras.Input((size, size, 3))
        for each in self.convolutions:
            values = layers.Conv2D(each.filters, each.kernel, each.stride, each.padding, use_bias=not self.batch_norm)(values)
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
