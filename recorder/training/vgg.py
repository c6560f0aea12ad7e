"""VGG16 (Simonyan and Zisserman 2015) with its ImageNet weights, as a steering network."""

from pathlib import Path

import numpy as np

from launch.cli import note
from msgs import UserError
from nodes.model.network import keras

HUB_NAME = "timm/vgg16.tv_in1k"
WEIGHTS_FILE = "model.safetensors"
IMAGENET_MEAN, IMAGENET_DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
_BLOCKS = (64, 64), (128, 128), (256, 256, 256), (512, 512, 512), (512, 512, 512)
layers = keras.layers


def vgg16(shape: tuple[int, ...], weights: str | None = HUB_NAME, l2: float = 1e-5) -> keras.Model:
    """`weights` is the Hugging Face name, a folder with that file, or None for random ones."""
    features = []
    for block, widths in enumerate(_BLOCKS, 1):
        for number, width in enumerate(widths, 1):
            name = f"block{block}_conv{number}"
            features.append(layers.Conv2D(width, 3, padding="same", activation="relu", name=name))
        features.append(layers.MaxPooling2D())
    standardise = layers.Rescaling(
        (1 / 255 / IMAGENET_DEVIATION).tolist(), (-IMAGENET_MEAN / IMAGENET_DEVIATION).tolist()
    )
    frozen = keras.Sequential([keras.Input(shape), standardise, *features[:-3]], name="frozen")
    frozen.trainable = False
    decay = {"kernel_regularizer": keras.regularizers.L2(l2)}
    network = keras.Sequential(
        [
            keras.Input(shape),
            frozen,
            *features[-3:-1],
            layers.AveragePooling2D(2),
            layers.Dropout(0.5),
            layers.BatchNormalization(momentum=0.9),
            layers.Dropout(0.5),
            layers.Flatten(),
            layers.Dense(4096, "elu", **decay),
            layers.Dropout(0.5),
            layers.Dense(2048, "elu", **decay),
            layers.Dense(2048, "elu", **decay),
            layers.Dense(1, kernel_initializer="zeros"),
        ]
    )
    if weights is not None:
        _load([layer for layer in features if isinstance(layer, layers.Conv2D)], weights)
    return network


def _load(convolutions: list[keras.Layer], source: str) -> None:
    try:
        from safetensors import SafetensorError, safe_open

        path = _download() if source == HUB_NAME else Path(source, WEIGHTS_FILE)
    except ImportError as error:
        raise UserError(f"VGG16's weights need {error.name}: install Tiller with its 'vgg' extra.") from error
    if not path.is_file():
        raise UserError(f"VGG16's weights must be {HUB_NAME} or a folder with {WEIGHTS_FILE}, not {source}.")
    # PyTorch numbers the activations and the pooling too.
    numbers = 0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28
    try:
        with safe_open(path, "numpy") as file:
            for layer, number in zip(convolutions, numbers, strict=True):
                kernel, bias = (file.get_tensor(f"features.{number}.{part}") for part in ("weight", "bias"))
                layer.set_weights([kernel.transpose(2, 3, 1, 0), bias])
    except (SafetensorError, ValueError) as error:
        raise UserError(f"{path} does not hold VGG16's weights ({error}).") from error


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    note(f"Taking {HUB_NAME} from Hugging Face: 553 MB, the first time.")
    try:
        return Path(hf_hub_download(HUB_NAME, WEIGHTS_FILE))
    except OSError as error:
        raise UserError(
            f"{HUB_NAME} could not be downloaded; name a folder with {WEIGHTS_FILE} as the recipe's weights."
        ) from error
