"""Loading and saving Keras networks. Import this before `keras`, and TensorFlow starts without noise."""

import logging
import os
import platform
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import numpy as np

from msgs import UserError
from nodes.model.archive import (
    CARD,
    CONFIG,
    LITERT,
    WEIGHTS,
    check_new_model,
    check_tensor,
    new_file,
    open_archive,
    parse_json,
    read_member,
)
from nodes.model.card import Card
from nodes.model.config import check_layers, network_part
from nodes.model.file import read_card
from nodes.model.hdf5 import open_weights
from nodes.model.litert import Predictor, litert_predictor, wrong_shape
from nodes.model.quiet import quiet

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
if platform.machine().lower() in ("x86_64", "amd64"):
    # TensorFlow leaves oneDNN off on plain AVX2 processors, where it trains a third faster too.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
with quiet():
    import keras
    import tensorflow as tf

    tf.config.list_physical_devices()  # The search for a GPU has its own complaints.
for logger in "tensorflow", "absl":
    logging.getLogger(logger).setLevel(logging.ERROR)

TOLERANCE = 1e-4


def load_network(path: str | Path) -> keras.Model:
    read_card(path)
    return load_keras(Path(path))


def load_keras(path: Path) -> keras.Model:
    """Keras allocates whatever a description asks for, so the network is first built empty, and measured."""
    with open_archive(path) as archive:
        description = network_part(parse_json(read_member(archive, CONFIG), path), path)
        stored_bytes = archive.getinfo(WEIGHTS).file_size
    check_layers(description, path)
    with open_weights(path):  # Opening them checks them.
        pass
    try:
        with deferred_weights():
            empty = keras.saving.deserialize_keras_object(description, safe_mode=True)
            if empty.count_params() > stored_bytes:
                raise UserError(f"it describes {empty.count_params():,} weights, far more than it holds.")
            _check_tensors(empty)
        # Keras goes by the name's ending, where Tiller goes by the contents.
        with TemporaryDirectory() as folder:
            named = path if path.suffix == ".keras" else shutil.copyfile(path, Path(folder, "model.keras"))
            return keras.models.load_model(named, compile=False, safe_mode=True)
    except Exception as error:  # Keras has no one type for a bad file.
        raise UserError(f"Keras cannot load {path}: {first_line(error)}") from None


def _check_tensors(operation: keras.Operation) -> None:
    for tensor in keras.tree.flatten(getattr(operation, "output", [])):
        check_tensor(tensor.shape)
    for inner in getattr(operation, "operations", None) or getattr(operation, "layers", []):
        _check_tensors(inner)


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


@contextmanager
def deferred_weights() -> Iterator[None]:
    """Weights made inside have a shape but take no memory until the end, and never if there is an error."""
    try:
        with keras.StatelessScope(initialize_variables=False) as scope:
            yield
            scope.initialize_variables = True
    except Exception:
        keras.backend.clear_session(free_memory=False)  # Or the next scope would allocate them.
        raise


def save_model(network: keras.Model, card: Card, path: str | Path) -> bool:
    """Write the network, its card and its LiteRT form as one new file. False if it has no such form."""
    path = Path(path)
    check_new_model(path)
    with new_file(path) as draft:
        network.save(draft)
        with zipfile.ZipFile(draft, "a") as archive:
            archive.writestr(CARD, msgspec.json.format(msgspec.json.encode(card, enc_hook=_plain_value)))
            if (content := to_litert(network)) is not None:
                archive.writestr(LITERT, content)
    return content is not None


def _plain_value(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else os.fspath(value)


def never_alone(batch: np.ndarray) -> np.ndarray:
    """As float32, with a lone input doubled: oneDNN convolves a batch of one 30 to 200 times slower."""
    return (np.repeat(batch, 2, axis=0) if len(batch) == 1 else batch).astype(np.float32)


def _one_frame_function(network: keras.Model, copies: int = 1) -> Any:
    def forward(batch: tf.Tensor) -> tf.Tensor:
        outputs = keras.tree.flatten(network(batch, training=False))
        return tf.concat(
            [tf.reshape(tf.cast(output, tf.float32), [copies, -1]) for output in outputs], axis=1
        )

    batch = tf.TensorSpec((copies, *network.inputs[0].shape[1:]), tf.float32)
    return tf.function(forward, autograph=False).get_concrete_function(batch)


def keras_predictor(network: keras.Model) -> Predictor:
    """The slower way, for a network that LiteRT cannot run."""
    forward, shape = _one_frame_function(network, 2), tuple(network.inputs[0].shape[1:])

    def predict(tensor: np.ndarray) -> np.ndarray:
        if tensor.shape != shape:
            raise wrong_shape(tensor.shape, shape)
        return forward(tf.constant(never_alone(tensor[None]))).numpy()[0]

    predict(np.zeros(shape, np.uint8))
    return predict


def to_litert(network: keras.Model) -> bytes | None:
    """The network's LiteRT form, or None if it does not convert or then disagrees with Keras."""
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    reference = keras_predictor(network)
    try:
        with quiet():
            frozen = convert_variables_to_constants_v2(_one_frame_function(network))
            content = tf.lite.TFLiteConverter.from_concrete_functions([frozen]).convert()
        converted = litert_predictor(content)
    except Exception:  # The converter's errors have no public type.
        return None
    noise = np.random.default_rng(0).random(network.inputs[0].shape[1:], np.float32)
    for probe in noise * 255, noise, noise * 2 - 1:  # The ranges that networks are given.
        expected = reference(probe)
        allowed = TOLERANCE * max(1, np.abs(expected).max())
        if not np.abs(converted(probe) - expected).max() <= allowed:
            return None
    return content
