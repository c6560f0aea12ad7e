"""Whole runs on a few frames. One process, since TensorFlow takes longer to import than these to run."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from launch.offline import Pilot, Preprocessor
from msgs import Frame, Telemetry, UserError
from nodes.camera import BONNET_ROW
from nodes.model.file import read_card
from nodes.model.network import keras, load_network
from recorder.data import open_recordings
from recorder.training import judging
from recorder.training.examples import gather
from recorder.training.pipeline import Pipeline
from recorder.training.recipe import load_recipe
from recorder.training.trainer import train
from tests.recorder.training.drives import write_log

BRIEF = {"fitting.epochs": 1, "fitting.samples": 256, "fitting.optimiser": "adam"}

OWN_NODES = """
import cv2, numpy as np
from msgs import Frame, Tensor
from nodes import Input, Node, Output

class Thumbnail(Node):
    frame = Input(Frame)
    tensor = Output(Tensor)
    side: int = 12

    def on_frame(self, frame):
        grey = cv2.imdecode(np.frombuffer(frame.jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)
        small = cv2.resize(grey, (self.side, self.side))
        self.tensor.publish(Tensor(data=small[..., None] / np.float32(255)))

class Remembering(Thumbnail):
    stateful = True

class Blank(Thumbnail):
    def on_frame(self, frame):
        self.tensor.publish(Tensor(data=np.full((8, 8, 1), np.nan, np.float32)))

class Flat(Thumbnail):
    def on_frame(self, frame):
        self.tensor.publish(Tensor(data=np.zeros((8, 8), np.float32)))
"""
OWN_NETWORKS = """
import keras
from keras import layers

def linear(shape):
    return keras.Sequential([keras.Input(shape), layers.Flatten(), layers.Dense(1)])

def transfer(shape, width):
    front = keras.Sequential([keras.Input(shape), layers.Rescaling(1 / 255), layers.Conv2D(width, 8, 8)])
    front.trainable = False
    head = layers.Flatten(), layers.Dropout(0.1), layers.Dense(1)
    return keras.Sequential([keras.Input(shape), front, *head])
"""


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return write_log(tmp_path_factory.mktemp("data") / "läke", 60)


@pytest.fixture(autouse=True)
def own_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(OWN_NODES)
    (tmp_path / "recipes").mkdir()
    (tmp_path / "recipes" / "nets.py").write_text(OWN_NETWORKS)


def weights(result):
    return np.concatenate([array.ravel() for array in load_network(result.model).get_weights()])


def own_recipe(tmp_path, text):
    (path := tmp_path / "recipes" / "own.yaml").write_text(text)
    return load_recipe(path)


def test_an_interrupted_run_resumes_to_the_very_same_model(log, tmp_path, monkeypatch, capsys):
    recordings = open_recordings([log])
    recipe = load_recipe("default", {"fitting.epochs": 3, "fitting.samples": 256})
    whole, judge = train(recordings, recipe, seed=5), judging.Judge.__call__

    def interrupted(self, epoch):
        if epoch == 1:
            raise KeyboardInterrupt
        return judge(self, epoch)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(judging.Judge, "__call__", interrupted)
        train(recordings, recipe, seed=5)
    assert "Run the same command again" in capsys.readouterr().err
    resumed = train(recordings, recipe, seed=5)
    said = capsys.readouterr().err
    assert "Resuming after epoch 1" in said and "Epoch 1/3" not in said
    assert resumed.model != whole.model and np.array_equal(weights(resumed), weights(whole))
    assert "interventions" in resumed.figures
    assert sorted(path.suffix for path in (tmp_path / "models").iterdir()) == [".html"] * 2 + [".keras"] * 2


def test_fine_tuning_keeps_the_preprocessing_and_starts_from_the_weights(log, tmp_path, capsys):
    broken = shutil.copytree(log, tmp_path / "broken")
    new, old = open_recordings([broken]), open_recordings([log])
    for picture in sorted(broken.glob("IMG/left*"))[:20]:
        picture.write_bytes(picture.read_bytes()[:200])
    first = train(old, load_recipe("default", BRIEF | {"preprocessing.colour": "grey"}), seed=1)
    gentle = load_recipe("default", BRIEF | {"fitting.learning_rate": 1e-5, "fitting.precision": "bfloat16"})
    tuned = train(new, gentle, init=first.model, old=old)
    assert 0 < np.abs(weights(tuned) - weights(first)).max() < 1e-3
    card = read_card(tuned.model)
    assert card.preprocessing == read_card(first.model).preprocessing
    assert [data["name"] for data in card.origin["data"]] == ["broken", "läke"]
    assert {layer.compute_dtype for layer in load_network(tuned.model).layers} == {"float32"}
    assert "pictures were broken" in capsys.readouterr().err
    with pytest.raises(UserError, match="colour rgb, but the model was trained with grey"):
        train(new, gentle, init=first.model, overrides=["preprocess.colour:=rgb"])


def test_a_users_node_and_network_are_trained_and_then_drive(log, tmp_path):
    (tmp_path / "own.yaml").write_text(
        "include: [drive.yaml]\nnodes: {preprocess: {type: 'mine.py:Thumbnail'}}"
    )
    recipe = own_recipe(tmp_path, "network: {type: 'nets.py:linear'}\nfitting: {epochs: 1}")
    (recording,) = open_recordings([log])
    model = train([recording], recipe, graph="own.yaml").model
    assert [(stage.type, stage.params) for stage in read_card(model).preprocessing] == [
        ("Thumbnail", {"side": 12})
    ]
    assert load_network(model).count_params() == 12 * 12 + 1
    with Pilot("own.yaml") as pilot:
        steering, _ = pilot(Frame(jpeg=recording.jpeg(0), frame_id=1), Telemetry(speed=9, frame_id=1))
    assert steering != 0
    with pytest.raises(UserError, match="Thumbnail"):
        Pilot("drive.yaml")


@pytest.mark.parametrize(
    ("node", "message"), [("Remembering", "remembers earlier frames"), ("Blank", "NaN"), ("Flat", "channels")]
)
def test_a_node_that_nothing_can_learn_from_is_refused(log, node, message):
    with pytest.raises(UserError, match=message):
        train(open_recordings([log]), load_recipe(), overrides=[f"preprocess.type:=mine.py:{node}"])


def test_an_edited_network_does_not_take_up_the_old_ones_run(log, tmp_path, monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    text = "network: {type: 'nets.py:transfer', options: {width: 2}}\npreprocessing: {size: [32, 16]}"
    recipe, recordings = own_recipe(tmp_path, text + "\nfitting: {epochs: 1}"), open_recordings([log])
    monkeypatch.setattr(judging.Judge, "baselines", interrupt)
    with pytest.raises(KeyboardInterrupt):
        train(recordings, recipe)
    dropout = keras.layers.Dropout
    monkeypatch.setattr(keras.layers, "Dropout", lambda _: dropout(0.5))
    with pytest.raises(KeyboardInterrupt):
        train(recordings, recipe)
    said = capsys.readouterr().err
    assert "Starting afresh" in said and "Resuming" not in said


def test_crawling_is_not_reported_as_a_perfect_drive_and_idle_data_is_named(log, capsys):
    (recording,) = open_recordings([log])
    crawling, parked = (replace(recording, name=f"{mph} mph", speed=np.full(60, mph)) for mph in (2.5, 0.0))
    result = train([crawling, parked], load_recipe("default", BRIEF), init="shipped")
    assert "interventions" not in result.figures
    said = capsys.readouterr().err
    assert "0.0 mph: only 0 of 60 rows" in said and "on 60 rows" in said
    page = result.report.read_text("utf-8")
    assert "Fine-tuned from steering.keras" in page and "network.type" not in page


def test_a_frozen_front_sees_each_picture_once(log, tmp_path, monkeypatch):
    (recording,) = open_recordings([log])
    reads, read = [], type(recording).jpeg
    monkeypatch.setattr(type(recording), "jpeg", lambda *given: reads.append(given) or read(*given))
    network = "network: {type: 'nets.py:transfer', options: {width: 2}}\npreprocessing: {size: [32, 16]}\n"
    result = train([recording], own_recipe(tmp_path, network + "fitting: {epochs: 40, choose: loss}"))
    assert len(reads) < 8 * len(recording)  # The first few epochs are made side by side.
    losses = [epoch["validation_loss"] for epoch in result.history.epochs]
    assert result.figures["validation_loss"] == min(losses) < losses[0]


def test_a_network_that_sees_the_bonnet_cannot_tell_the_cameras_apart_by_it(log):
    recipe = load_recipe("default", {"preprocessing.rows": [54, 160]})
    examples = gather(open_recordings([log]), [], recipe)
    pipeline = Pipeline(examples, recipe, lambda: Preprocessor(recipe.preprocessing), 0)
    centre, left = (pipeline.picture(0, 5, camera) for camera in (0, 1))
    assert np.array_equal(centre[BONNET_ROW:], left[BONNET_ROW:]) and not np.array_equal(centre, left)
