import json
import os
import random
import shutil
import subprocess
import sys
import zipfile

import h5py
import numpy as np
import pytest

from msgs import UserError
from nodes.model import inference
from nodes.model.archive import CARD, CONFIG, LITERT, METADATA, WEIGHTS, new_file
from nodes.model.card import Card, Stage
from nodes.model.file import SHIPPED_MODEL, default_model, read_card
from nodes.model.inference import load_predictor
from nodes.model.network import keras, load_network, save_model
from nodes.preprocessing import Preprocessing
from tests.commands import ENVIRONMENT

FRAME = np.random.default_rng(0).integers(0, 256, (160, 320, 3), np.uint8)
STORED_CARD = Card(preprocessing=[Stage.of(Preprocessing(colour="yuv"))], origin={"seed": 3})


def network(*first, shape=FRAME.shape, outputs=1):
    keras.utils.set_random_seed(0)
    last = keras.layers.AveragePooling2D(40), keras.layers.Flatten(), keras.layers.Dense(outputs)
    return keras.Sequential([keras.Input(shape), keras.layers.Rescaling(1 / 255), *first, *last])


def assert_agree(path, original):
    expected = original(FRAME[None].astype(np.float32))[0]
    np.testing.assert_allclose(load_predictor(path)(FRAME), expected, atol=1e-4)


def rewritten(source, path, changes):
    """A copy with members replaced, or left out where the change is None."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w") as new:
        for name, content in ({name: old.read(name) for name in old.namelist()} | changes).items():
            if content is not None:
                new.writestr(name, content)
    return path


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "modèle.keras"
    assert save_model(network(), STORED_CARD, path)
    return path


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")


def test_a_saved_model_keeps_its_card_and_opens_in_plain_keras(saved):
    assert read_card(saved) == STORED_CARD
    assert_agree(saved, keras.models.load_model(saved))
    assert_agree(saved, load_network(shutil.copy(saved, "renamed.zip")))
    assert list(saved.parent.iterdir()) == [saved]


def test_driving_imports_no_tensorflow_and_prints_nothing(saved):
    script = (
        "import sys; from nodes.model.inference import load_predictor; load_predictor(sys.argv[1]);"
        "sys.exit(any(name in sys.modules for name in ('tensorflow', 'keras', 'h5py')))"
    )
    result = subprocess.run([sys.executable, "-c", script, saved], env=ENVIRONMENT, capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")


def test_a_tensor_of_another_shape_is_refused(saved):
    with pytest.raises(UserError, match=r"takes tensors of 160 x 320 x 3.* 160 x 320 x 1"):
        load_predictor(saved)(FRAME[..., :1])


def test_a_network_that_litert_cannot_run_still_drives(tmp_path):
    frame = keras.Input(FRAME.shape)
    original = keras.Model(frame, network()(keras.ops.image.rgb_to_hsv(frame)))
    assert not save_model(original, STORED_CARD, tmp_path / "hsv.keras")
    assert_agree(tmp_path / "hsv.keras", original)


def test_a_file_that_appears_during_a_save_is_not_overwritten(tmp_path):
    path = tmp_path / "model.keras"
    with pytest.raises(UserError, match="already exists"), new_file(path) as draft:
        draft.write_bytes(b"ours")
        path.write_bytes(b"theirs")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"theirs"]


def test_a_plain_model_drives_unchanged_and_is_converted_once(tmp_path):
    original, path = network(), tmp_path / "plain.keras"
    original.save(path)
    before = path.read_bytes()
    assert read_card(path).preprocessing == [Stage.of(Preprocessing())]
    assert_agree(path, original)
    cached = inference.cache_path(path)
    os.utime(cached, (1, 1))
    assert_agree(path, original)
    assert (cached.stat().st_mtime, path.read_bytes()) == (1, before)

    cached.write_bytes(b"damaged")
    assert_agree(path, original)
    assert cached.read_bytes() != b"damaged"


class Mine(keras.layers.Identity):
    pass


@pytest.mark.parametrize(
    ("make", "name", "advice"),
    [
        (lambda: network(keras.layers.Lambda(lambda x: x - 0.5)), "my model.keras", "--lambda"),
        (lambda: network(shape=(66, 200, 3)), "small.keras", "--size"),
        (lambda: network(outputs=2), "two.keras", "--output"),
        (network, "old.h5", "older Keras format"),
    ],
)
def test_a_plain_model_that_needs_facts_shows_the_command(make, name, advice):
    make().save(name)
    with pytest.raises(UserError, match=rf"{advice}.*\n  python -m recorder.convert .?{name}.? --out "):
        load_predictor(name)


def test_a_custom_layer_is_named():
    network(Mine()).save("custom.keras")
    with pytest.raises(UserError, match="not supported: Mine"):
        read_card("custom.keras")


def test_the_default_is_the_newest_model_for_the_task(saved, tmp_path):
    assert default_model() == SHIPPED_MODEL
    (tmp_path / "models").mkdir()
    signs = json.dumps({"task": "signs", "preprocessing": []})
    for time, (name, changes) in enumerate([("z", {}), ("a", {}), ("signs", {CARD: signs})]):
        os.utime(rewritten(saved, f"models/{name}.keras", changes), (time, time))
    (tmp_path / "models" / "._a.keras").write_bytes(b"macOS leaves these")
    assert (default_model().name, default_model("signs").name) == ("a.keras", "signs.keras")


def test_a_broken_newest_model_is_never_passed_over(saved, tmp_path):
    (tmp_path / "models").mkdir()
    os.utime(shutil.copy(saved, "models/good.keras"), (9, 9))
    broken = tmp_path / "models" / "cut.keras"
    broken.write_bytes(saved.read_bytes()[:1000])
    with pytest.raises(UserError, match=r"newest model cannot be used.*cut.keras is damaged"):
        default_model()
    os.utime(broken, (1, 1))
    assert default_model().name == "good.keras"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({CARD: '{"version": 2}'}, "format 2 .* upgrade Tiller"),
        ({CARD: '{"preprocessing": 1}'}, "card .* is damaged"),
        ({CARD: "[" * 100_000}, "nested more than 64"),
        ({CARD: " " * 9 * 2**20}, "too large"),
        ({LITERT: b"not a flatbuffer"}, "LiteRT form .* does not load"),
        ({WEIGHTS: None}, "not a Keras model"),
        ({CARD: None, CONFIG: "[]"}, "does not describe"),
        ({CARD: None, METADATA: '{"keras_version": "2.15.0"}'}, "older Keras format"),
        ({CARD: None, WEIGHTS: b"?" * 5000}, "damaged"),
        ({f"{number}": "" for number in range(1000)}, "limit of 1,000 files"),
    ],
)
def test_a_bad_archive(saved, changes, cause):
    with pytest.raises(UserError, match=cause):
        load_predictor(rewritten(saved, "bad.keras", changes))


def test_an_archive_that_would_unpack_to_gigabytes(saved):
    with zipfile.ZipFile(shutil.copy(saved, "bomb.keras"), "a") as archive:
        archive.writestr("padding", bytes(30 * 2**20))
        archive.getinfo("padding").file_size = 1200 * 2**20
    with pytest.raises(UserError, match="too large: 1,200 MB"):
        read_card("bomb.keras")


def stock(kind, **config):
    return {"module": "keras.layers", "class_name": kind, "config": config}


@pytest.mark.parametrize(
    ("layers", "cause"),
    [
        ([stock("Dense", units=10**10)], "far more than it holds"),
        ([stock("UpSampling2D", size=[999, 999])], "more than 67,108,864 values"),
        ([stock("Identity")] * 2001, "more than 2,000 layers"),
        ([stock("TFSMLayer", filepath="elsewhere")], "not supported: TFSMLayer"),
        ([stock("Lambda", function={"class_name": "__lambda__", "config": {}})], "not supported: Lambda"),
    ],
)
def test_a_description_that_asks_for_too_much_is_refused_before_keras_obeys_it(saved, layers, cause):
    with zipfile.ZipFile(saved) as archive:
        config = json.loads(archive.read(CONFIG))
    config["config"]["layers"][1:] = layers
    with pytest.raises(UserError, match=cause):
        load_network(rewritten(saved, "bad.keras", {CONFIG: json.dumps(config)}))


def test_weights_in_another_file_are_not_read(saved, tmp_path):
    with zipfile.ZipFile(saved) as archive:
        archive.extract(WEIGHTS)
    with h5py.File("linked.h5", "w") as file:
        file["layers"] = h5py.ExternalLink(str(tmp_path / WEIGHTS), "layers")
    with pytest.raises(UserError, match="link to somewhere else"):
        load_network(rewritten(saved, "bad.keras", {WEIGHTS: (tmp_path / "linked.h5").read_bytes()}))


def test_a_damaged_byte_never_changes_the_steering(saved, tmp_path):
    whole, expected, chance = saved.read_bytes(), load_predictor(saved)(FRAME), random.Random(0)
    directory = range(len(whole) - 400, len(whole))
    for position in [*chance.sample(range(len(whole)), 100), *directory]:
        damaged = bytearray(whole)
        damaged[position] ^= chance.randrange(1, 256)
        (tmp_path / "bad.keras").write_bytes(damaged)
        try:
            assert read_card("bad.keras") == STORED_CARD
            assert load_predictor("bad.keras")(FRAME) == pytest.approx(expected, abs=1e-4)
        except UserError as error:
            assert "bad.keras" in str(error)
