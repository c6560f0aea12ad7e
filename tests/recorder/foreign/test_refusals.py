"""Files that cannot be converted get one message that names the cause, and leave nothing behind."""

import json
import random

import h5py
import numpy as np
import pytest

from msgs import UserError
from recorder.foreign.source import open_source
from tests.recorder.foreign.legacy import SIZE, code, conv, dense, graph, layer, linear, sequential, write

KERNEL = "model_weights/dense/dense/kernel:0"


def changed(entry, **config):
    return entry | {"config": entry["config"] | config}


def two_inputs():
    model = graph("model", [(layer("InputLayer", "speed"),)], ("frame", 0))
    model["config"]["input_layers"].append(["speed", 0, 0])
    return model


def doubling(depth):
    inner = doubling(depth - 1) if depth else layer("Activation", "level-0", activation="linear")
    name = inner["config"]["name"]
    return graph(f"level-{depth + 1}", [(inner, [("frame", 0)], [(name, 0)])], (name, 1))


MODELS = {
    r"not supported: 'memory' \(LSTM\), 'mine' \(MyLayer\)": linear(
        layer("LSTM", "memory"), layer("MyLayer", "mine")
    ),
    "'conv' .* activation 'atan_layer'": linear(conv("conv", 3, 3, activation="atan_layer")),
    "'dense' .* needs weights of shapes": linear(inputs=7),
    r"\(576, 50000000\)": sequential(layer("Flatten", "f"), changed(dense("dense", 576), units=50_000_000)),
    "'up' .* more than 67,108,864 values": linear(layer("UpSampling2D", "up", size=[9999, 9999])),
    "'pad' .* 'padding' is missing": linear(layer("ZeroPadding2D", "pad")),
    "ordering 'TH' is unknown": linear(conv("conv", 3, 3, dim_ordering="TH")),
    "2 values .* --output": linear(units=2),
    "has several inputs": two_inputs(),
    "only the frame": linear(layer("Merge", "merge", mode="concat", concat_axis=-1, layers=[])),
    "not one grey or colour frame": sequential(layer("Flatten", "flatten"), shape=[5, 12, 16, 3]),
    "do not join up": graph("loop", [(layer("Add", "add"), [("frame", 0), ("add", 0)])], ("add", 0)),
    "more than 2,000 layers": doubling(12),
    r"'a' \(Lambda\), 'b' \(Lambda\).*2 needed, 0 given": linear(code("a"), code("b")),
    "--size 200x66 --colour grey": sequential(layer("Flatten", "flatten"), shape=[66, 200, 1]),
}


@pytest.mark.parametrize("cause", MODELS)
def test_a_model_that_cannot_be_rebuilt(convert, tmp_path, cause):
    source = write(MODELS[cause], tmp_path / "model.h5")
    with pytest.raises(UserError, match=cause):
        convert(source, *SIZE)
    assert list(tmp_path.iterdir()) == [source]


def external_link(file, other):
    file[KERNEL] = h5py.ExternalLink(other, KERNEL)


def external_storage(file, other):
    file.create_dataset(KERNEL, (576, 1), "f4", external=[(other, 0, 2304)])


def virtual_dataset(file, other):
    layout = h5py.VirtualLayout((576, 1), "f4")
    layout[:] = h5py.VirtualSource(other, KERNEL, (576, 1))
    file.create_virtual_dataset(KERNEL, layout)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (external_link, "link to somewhere else"),
        (external_storage, "in another file"),
        (virtual_dataset, "in another file"),
        (lambda file, _: file.create_dataset(KERNEL, (10**6, 10**6), "f4", chunks=(9, 9)), "too large"),
        (lambda file, _: file.create_dataset(KERNEL, (10**4, 10**4), "f4"), "claims 400,"),
        (
            lambda file, _: file.create_dataset(KERNEL, (1,), "f4", maxshape=(None,), chunks=(10**8,)),
            "claims",
        ),
        (lambda file, _: file.create_dataset(KERNEL, data=np.full((576, 1), np.nan)), "not all finite"),
        (lambda file, _: file.create_dataset(KERNEL, data=["text"]), "other than numbers"),
        (lambda file, _: file.create_group("a/" * 100), "nested more than 64"),
        (lambda file, _: None, "damaged"),
    ],
)
def test_weights_that_are_not_what_they_claim(convert, tmp_path, damage, cause):
    source, other = (write(linear(), tmp_path / name) for name in ("model.h5", "other.h5"))
    with h5py.File(source, "a") as file:
        del file[KERNEL]
        damage(file, str(other))
    with pytest.raises(UserError, match=cause):
        convert(source, *SIZE)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("model.json", "[" * 100_000, "nested more than 64"),
        ("model.json", "[" * 65 + "]" * 65, "nested more than 64"),
        ("model.json", " " * 9 * 2**20, "too large"),
        ("model.json", '{"class_name": "Seq', "broken JSON"),
        ("model.json", "[1, 2]", "does not describe a Keras model"),
        ("model.json", '{"class_name": "Net", "config": {}}', "holds a Net"),
        ("lonely.json", json.dumps({"class_name": "Sequential", "config": []}), "--weights"),
        ("model.h5", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("model.h5", "<!DOCTYPE html>", "is damaged or is not a Keras model"),
        ("model.h5", "", "is damaged or is not a Keras model"),
    ],
    ids=range(10),
)
def test_a_file_that_is_no_model(convert, tmp_path, name, content, cause):
    write(linear(), tmp_path / "model.json")
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(UserError, match=cause):
        convert(tmp_path / name, *SIZE)


def test_weights_of_another_network(convert, tmp_path):
    other = write(linear(conv("conv", 3, 3)), tmp_path / "other.h5")
    with pytest.raises(UserError, match="do not belong together"):
        convert(write(linear(), tmp_path / "model.json"), *SIZE, "--weights", other)


def test_a_file_cut_anywhere(tmp_path):
    source = write(linear(), tmp_path / "model.h5")
    whole = source.read_bytes()
    for length in random.Random(0).sample(range(len(whole)), 40):
        source.write_bytes(whole[:length])
        with pytest.raises(UserError, match="damaged"):
            open_source(source).read_weights()
