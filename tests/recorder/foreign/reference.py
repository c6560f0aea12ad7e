"""A forward pass over an old Sequential model in float64 numpy, sharing nothing with the converter."""

import json

import h5py
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

ACTIVATIONS = {
    "linear": lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "elu": lambda x: np.where(x > 0, x, np.expm1(np.minimum(x, 0))),
    "tanh": np.tanh,
    "hard_sigmoid": lambda x: np.clip(0.2 * x + 0.5, 0, 1),
}


def read(path):
    """Each layer's class, settings and weights."""
    with h5py.File(path.with_suffix(".h5")) as file:
        config = json.loads(path.read_text("utf-8") if path.suffix == ".json" else file.attrs["model_config"])
        config = (json.loads(config) if isinstance(config, str) else config)["config"]
        groups = file.get("model_weights", file)
        layers = []
        for layer in config if isinstance(config, list) else config["layers"]:
            group = groups[layer["config"]["name"]]
            weights = [group[name][()].astype(float) for name in group.attrs["weight_names"]]
            layers.append((layer["class_name"], layer["config"], weights))
    return layers


def forward(layers, x, function=None, theano=False):
    """`x` is one picture, laid out as the model takes it, and `function` stands for its Lambda layer."""
    x = x.astype(float)
    first = any(config.get("dim_ordering") == "th" for _, config, _ in layers)
    for kind, config, weights in layers:
        if kind == "Lambda":
            x = function(x)
        elif kind.endswith("2D"):
            x = image_layer(kind, config, weights, np.moveaxis(x, 0, -1) if first else x, theano)
            x = np.moveaxis(x, -1, 0) if first else x
        else:
            x = other_layer(kind, config, weights, x)
        x = ACTIVATIONS[config.get("activation", "linear")](x)
    return x


def image_layer(kind, config, weights, x, theano):
    if kind == "Cropping2D":
        (top, bottom), (left, right) = config["cropping"]
        return x[top : len(x) - bottom, left : x.shape[1] - right]
    if kind == "ZeroPadding2D":
        return np.pad(x, [*np.reshape(config["padding"], (2, 2)), (0, 0)])
    strides = config.get("strides") or config["subsample"]
    same = config.get("padding", config.get("border_mode")) == "same"
    if kind in ("MaxPooling2D", "AveragePooling2D"):
        pool = np.nanmax if kind == "MaxPooling2D" else np.nanmean
        return pool(windows(x, config["pool_size"], strides, same, np.nan, theano), axis=(3, 4))
    assert kind in ("Conv2D", "Convolution2D"), kind
    kernel, bias = weights
    if config.get("dim_ordering") == "th":
        kernel = np.einsum("ocij->ijco", kernel)
    patches = windows(x, kernel.shape[:2], strides, same, 0, theano)
    if theano:
        patches = np.flip(patches, (3, 4))
    return np.einsum("hwcij,ijco->hwo", patches, kernel, optimize=True) + bias


def windows(x, size, strides, same, fill, theano):
    counts = [-(-side // stride) for side, stride in zip(x.shape, strides, strict=False)]
    if same:
        padding = []
        for side, count, reach, stride in zip(x.shape, counts, size, strides, strict=False):
            total = max((count - 1) * stride + reach - side, 0)
            padding.append((reach // 2, reach // 2) if theano else (total // 2, total - total // 2))
        x = np.pad(x, [*padding, (0, 0)], constant_values=fill)
    return sliding_window_view(x, size, (0, 1))[:: strides[0], :: strides[1]][: counts[0], : counts[1]]


def other_layer(kind, config, weights, x):
    match kind:
        case "Dense":
            return x @ weights[0] + weights[1]
        case "Flatten":
            return x.ravel()
        case "ELU":
            return np.where(x > 0, x, config["alpha"] * ACTIVATIONS["elu"](x))
        case "LeakyReLU":
            return np.where(x > 0, x, config["alpha"] * x)
        case "PReLU":
            return np.where(x > 0, x, weights[0] * x)
        case "ThresholdedReLU":
            return x * (x > config["theta"])
        case "BatchNormalization":
            axis = config["axis"] - (config["axis"] > 0)
            x = np.moveaxis(x, axis, -1)
            gamma, beta, mean, variance = weights
            if config.get("mode") == 2:
                mean, variance = x.mean((0, 1)), x.var((0, 1))
            return np.moveaxis((x - mean) / np.sqrt(variance + config["epsilon"]) * gamma + beta, -1, axis)
    assert kind in ("Activation", "Dropout"), kind
    return x
