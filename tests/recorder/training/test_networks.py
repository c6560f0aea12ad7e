import numpy as np
import pytest
from safetensors.numpy import save_file

from msgs import UserError
from nodes.model.network import keras
from recorder.training.fitting import leaves
from recorder.training.networks import build_network, check_network
from recorder.training.recipe import Network, load_recipe


def network_of(name, changes=None):
    recipe = load_recipe(name, changes)
    network = build_network(recipe.network, recipe.preprocessing.shape)
    check_network(network, recipe.preprocessing.shape)
    return network


def test_pilotnet_is_the_usual_one():
    network = network_of("pilotnet")
    assert network.count_params() == 981_819
    assert len(network.losses) == 9


@pytest.mark.parametrize(("name", "count"), [("lenet", 2_822_201), ("comma", 6_621_809)])
def test_the_other_classics_keep_their_sizes(name, count):
    assert network_of(name).count_params() == count


def test_vgg16_takes_pytorch_weights_from_a_folder(tmp_path):
    rng, tensors = np.random.default_rng(0), {}
    widths = [3, 64, 64, 128, 128, 256, 256, 256, *[512] * 6]
    for layer, number in enumerate([0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28]):
        tensors[f"features.{number}.weight"] = rng.random(
            (widths[layer + 1], widths[layer], 3, 3), np.float32
        )
        tensors[f"features.{number}.bias"] = rng.random(widths[layer + 1], np.float32)
    save_file(tensors, tmp_path / "model.safetensors")
    network = network_of("vgg16", {"network.options.weights": str(tmp_path)})
    assert network.count_params() == 35_698_497
    standardise, first, *rest = leaves(network)
    assert [layer.name for layer in rest if "conv" in layer.name and layer.trainable] == [
        "block5_conv2",
        "block5_conv3",
    ]
    picture = rng.uniform(0, 255, (1, 80, 80, 3)).astype(np.float32)
    patch = (picture[0, 4:7, 8:11] / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    as_pytorch = np.einsum("oiyx,yxi->o", tensors["features.0.weight"], patch) + tensors["features.0.bias"]
    assert first(standardise(picture)).numpy()[0, 5, 9] == pytest.approx(as_pytorch.clip(0), abs=1e-3)


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (Network("pilotnt"), "no network 'pilotnt'.*pilotnet"),
        (Network("missing.py:build"), "does not exist"),
        (Network("compact", {"width": 3}), "width"),
        (Network("pilotnet"), "cannot be built for"),
    ],
)
def test_a_network_that_cannot_be_built_is_explained(network, message):
    with pytest.raises(UserError, match=message):
        build_network(network, (16, 16, 3))


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([keras.layers.Dense(2)], r"give \(None, 1\)"),
        ([keras.layers.Lambda(lambda x: x), keras.layers.Dense(1)], "is code"),
        ([keras.layers.Dense(1, activation=lambda x: x)], "'lambda' in the network is code"),
        ([keras.layers.Dense(1, activation=network_of)], "'network_of' in the network is code"),
        ([keras.layers.Dense(1, trainable=False)], "no weights that can be trained"),
    ],
)
def test_a_network_that_could_not_drive_is_refused_before_training(layers, message):
    with pytest.raises(UserError, match=message):
        check_network(keras.Sequential([keras.Input((4,)), *layers]), (4,))


def test_a_users_file_imports_its_neighbours_and_a_slip_in_it_gets_its_line(tmp_path):
    (tmp_path / "network_sizes.py").write_text("WIDTH = 2")
    (tmp_path / "slip.py").write_text(
        "from network_sizes import WIDTH\ndef build(shape):\n    return Dense(WIDTH)"
    )
    with pytest.raises(UserError, match=r"slip.py, line 3\): name 'Dense'"):
        build_network(Network(f"{tmp_path}/slip.py:build"), (4,))
