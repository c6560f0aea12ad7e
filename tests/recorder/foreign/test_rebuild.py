"""Converted models compute what their sources computed."""

import json

import h5py
import numpy as np
import pytest

from msgs import UserError
from nodes.model.inference import load_predictor
from nodes.model.network import keras
from tests.recorder.foreign import reference
from tests.recorder.foreign.legacy import (
    SHAPE,
    SIZE,
    code,
    conv,
    dense,
    graph,
    layer,
    linear,
    sequential,
    write,
)

PICTURE = np.random.default_rng(0).integers(0, 256, SHAPE, np.uint8)
NORMALISE = "--lambda", "x/255-0.5"


def normalise(x):
    return x / 255 - 0.5


def assert_steers(model, expected):
    assert abs(expected[0]) > 1e-3, "the comparison would be too easy"
    np.testing.assert_allclose(load_predictor(model)(PICTURE), expected, rtol=1e-5, atol=1e-5)


def keras_1_model(ordering, mode):
    def old_conv(name, rows, columns, inputs, filters, **config):
        shape = (filters, inputs, rows, columns) if ordering == "th" else (rows, columns, inputs, filters)
        config |= {"nb_filter": filters, "nb_row": rows, "nb_col": columns, "dim_ordering": ordering}
        return layer("Convolution2D", name, {"W": shape, "b": (filters,)}, **config)

    pooling = {"pool_size": [2, 2], "strides": [1, 1], "border_mode": "valid", "dim_ordering": ordering}
    statistics = dict.fromkeys(("gamma", "beta", "running_mean", "running_std"), (4,))
    return sequential(
        code(),
        layer("Cropping2D", "crop", cropping=[[2, 1], [0, 1]]),
        layer("ZeroPadding2D", "pad", padding=[1, 0, 0, 1]),
        old_conv("first", 3, 4, 3, 4, subsample=[2, 2], border_mode="same", activation="hard_sigmoid"),
        layer(
            "BatchNormalization",
            "bn",
            statistics,
            axis=1 if ordering == "th" else -1,
            mode=mode,
            epsilon=1e-5,
        ),
        layer("MaxPooling2D", "pool", **pooling),
        layer("LeakyReLU", "leaky", alpha=0.1),
        old_conv("second", 2, 3, 4, 2, subsample=[1, 1], border_mode="valid", activation="linear"),
        layer("Flatten", "flatten"),
        layer("PReLU", "prelu", {"alphas": (30,)}),
        layer("Dropout", "dropout", p=0.5),
        layer("Dense", "dense", {"W": (30, 1), "b": (1,)}, output_dim=1, activation="tanh"),
        shape=[3, 12, 16] if ordering == "th" else SHAPE,
        keras_1=True,
    )


@pytest.mark.parametrize(
    ("ordering", "theano", "mode"), [("tf", False, 2), ("th", False, 0), ("tf", True, 0), ("th", True, 2)]
)
def test_keras_1_on_either_backend_in_either_ordering(convert, tmp_path, ordering, theano, mode):
    source = write(keras_1_model(ordering, mode), tmp_path / "model.json", theano)
    picture = np.moveaxis(PICTURE, -1, 0) if ordering == "th" else PICTURE
    expected = reference.forward(reference.read(source), picture, normalise, theano)
    assert_steers(convert(source, *SIZE, *NORMALISE), expected)


@pytest.mark.parametrize("theano", [False, True])
def test_keras_2(convert, tmp_path, theano):
    model = linear(
        code(),
        conv("conv", 3, 4, strides=[2, 2]),
        layer("ELU", "elu", alpha=0.7),
        layer("AveragePooling2D", "pool", pool_size=[2, 2], strides=[2, 2], padding="valid"),
        layer("ThresholdedReLU", "threshold", theta=0.02),
        inputs=48,
    )
    source = write(model, tmp_path / "model.h5", theano)
    expected = reference.forward(reference.read(source), PICTURE, normalise, theano)
    assert_steers(convert(source, *SIZE, *NORMALISE), expected)


@pytest.mark.parametrize("rename", [str, "{}_1".format, "other_{}".format], ids=["same", "numbered", "other"])
def test_a_nested_partly_frozen_model_that_is_called_twice(convert, tmp_path, rename):
    statistics = dict.fromkeys(("gamma", "beta", "moving_mean", "moving_variance"), (3,))
    normalisation = layer("BatchNormalization", "bn", statistics, axis=3, epsilon=1e-3)
    parts = conv("frozen", 3, 3, trainable=False), normalisation, conv("free", 3, 3)
    inner = graph(
        "inner",
        [(parts[0], [("frame", 0)]), (parts[1], [("frozen", 0)]), (parts[2], [("bn", 0)])],
        ("free", 0),
    )
    last = dense("dense", 12 * 16 * 3)
    layers = [
        (code(), [("frame", 0)]),
        (inner, [("lambda_1", 0)], [("inner", 1)]),
        (layer("Merge", "merge", mode="sum", concat_axis=-1), [("inner", 1), ("inner", 2)]),
        (layer("Flatten", "flatten"), [("merge", 0)]),
        (last, [("flatten", 0)]),
    ]
    source = write(graph("outer", layers, ("dense", 0)), tmp_path / "model.h5", rename=rename)

    def forward(entries, x):
        return reference.forward(
            [(e["class_name"], e["config"], [*e["weights"].values()]) for e in entries], x
        )

    once = forward(parts, normalise(PICTURE))
    assert_steers(convert(source, *SIZE, *NORMALISE), forward([last], (once + forward(parts, once)).ravel()))


def test_json_in_a_string_is_found_from_its_weights(convert, tmp_path):
    source = write(linear(), tmp_path / "modèle.json")
    expected = reference.forward(reference.read(source), PICTURE)
    source.write_text(json.dumps(source.read_text("utf-8")), "utf-8-sig")
    assert_steers(convert(source.with_suffix(".h5"), *SIZE), expected)


def test_output_and_gain_choose_and_scale_the_steering(convert, tmp_path):
    source = write(linear(units=3), tmp_path / "model.h5")
    expected = reference.forward(reference.read(source), PICTURE)[1:2] / 25
    assert_steers(convert(source, *SIZE, "--output", 1, "--gain", "1/25"), expected)


def test_then_continues_the_preprocessing(convert, tmp_path):
    source = write(
        sequential(layer("Flatten", "flat"), dense("dense", 128), shape=[8, 16]), tmp_path / "a.h5"
    )
    expected = reference.forward(reference.read(source), PICTURE[4:, :, 1] / 255)
    assert_steers(convert(source, *SIZE, "--then", "x[:, 4:, :, 1] / 255"), expected)
    with pytest.raises(UserError, match=r"takes pictures of 16 x 8 x 1, .* makes 16 x 8 x 3"):
        convert(source, *SIZE, "--then", "x[:, 4:]")


def randomised(model):
    random = np.random.default_rng(0)
    model.set_weights([random.uniform(0.5, 1, w.shape) if w.ndim == 1 else w for w in model.get_weights()])
    return model


@pytest.mark.parametrize("name", ["model.keras", "model.h5", "model.json"])
def test_what_todays_keras_saves(convert, tmp_path, name):
    keras.utils.set_random_seed(0)
    layers = keras.layers
    inner = [
        layers.SeparableConv2D(3, 3, padding="same", activation="hard_sigmoid"),
        layers.BatchNormalization(),
        layers.DepthwiseConv2D(3, padding="same", activation=layers.LeakyReLU(0.1)),
    ]
    shared, frame = keras.Sequential([keras.Input(SHAPE), *inner]), keras.Input(SHAPE)
    x = layers.Normalization(mean=0.1, variance=2.0)(layers.Lambda(lambda x: x / 255 - 0.5)(frame))
    x = (adapted := layers.Normalization())(x)
    x = layers.GlobalAveragePooling2D()(layers.Concatenate()([shared(shared(x)), layers.ReLU(0.2)(x)]))
    model, source = randomised(keras.Model(frame, layers.Dense(1)(x))), tmp_path / name
    adapted.adapt(PICTURE[None] / 255)
    if source.suffix == ".json":
        source.write_text(model.to_json(), "utf-8")
        model.save_weights(tmp_path / "model.weights.h5")
    else:
        model.save(source)
    assert_steers(convert(source, *SIZE, *NORMALISE), model(PICTURE[None].astype(np.float32))[0])


def test_a_keras_3_file_without_code_may_have_any_stock_layer(convert, tmp_path):
    keras.utils.set_random_seed(0)
    frame = keras.Input(SHAPE)
    adapted = keras.layers.Normalization()
    adapted.adapt(PICTURE[None] / 255)
    x = keras.layers.Flatten()(keras.layers.Conv2DTranspose(2, 3)(adapted(frame / 255)))
    model = keras.Model(frame, keras.layers.Dense(1)(x))
    model.save(tmp_path / "model.keras")
    assert_steers(convert(tmp_path / "model.keras", *SIZE), model(PICTURE[None].astype(np.float32))[0])


def test_a_kernel_that_a_custom_initialiser_left_unnamed(convert, tmp_path):
    last = layer("Dense", "dense_1", {"W": (576, 1), "b": (1,)}, output_dim=1)
    source = write(sequential(layer("Flatten", "flatten_1"), last, keras_1=True), tmp_path / "model.json")
    with h5py.File(source.with_suffix(".h5"), "a") as file:
        file["dense_1"].move("dense_1_W:0", "Variable:0")
        file["dense_1"].attrs["weight_names"] = [np.bytes_("Variable:0"), np.bytes_("dense_1_b:0")]
    expected = PICTURE.ravel() / 255 @ last["weights"]["W"] + last["weights"]["b"]
    assert_steers(convert(source, *SIZE, "--then", "x/255"), expected)
