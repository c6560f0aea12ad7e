"""From a model file to a function that drives, without TensorFlow wherever that can be done."""

from contextlib import suppress
from pathlib import Path

from msgs import UserError
from nodes.model.archive import CARD, LITERT, new_file, open_archive, read_member
from nodes.model.file import needs_converting, read_card
from nodes.model.litert import Predictor, litert_predictor

__all__ = ["Predictor", "load_predictor"]


def load_predictor(path: str | Path) -> Predictor:
    """One tensor of any type, without a batch axis, to the network's outputs in one row."""
    path = Path(path)
    read_card(path)
    with open_archive(path) as archive:
        names = archive.namelist()
        content = read_member(archive, LITERT) if LITERT in names else None
    if CARD not in names:
        return _plain_predictor(path)
    if content is None:
        from nodes.model.network import keras_predictor, load_network

        return keras_predictor(load_network(path))
    try:
        return litert_predictor(content)
    except (ValueError, RuntimeError, UserError) as error:
        raise UserError(f"The LiteRT form in {path} does not load ({error}).") from None


def cache_path(path: Path) -> Path:
    import hashlib

    import platformdirs

    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return platformdirs.user_cache_path("tiller", appauthor=False) / "litert-1" / f"{digest}.tflite"


def _plain_predictor(path: Path) -> Predictor:
    """Somebody else's file is left as it is, so its LiteRT form lives in the user's cache."""
    cached = cache_path(path)
    with suppress(OSError, ValueError, RuntimeError):
        return litert_predictor(cached.read_bytes())

    from nodes.model.network import keras_predictor, load_network, to_litert

    network = load_network(path)
    if len(network.inputs) > 1:
        raise UserError(f"{path} has {len(network.inputs)} inputs, and a steering model has only the frame.")
    if len(network.outputs) > 1 or any(side != 1 for side in network.outputs[0].shape[1:]):
        raise needs_converting(path, "gives several values for a frame", "which is the steering (--output 0)")
    if (content := to_litert(network)) is None:
        return keras_predictor(network)
    with suppress(OSError, UserError):  # A cache that cannot be written only costs time.
        cached.unlink(missing_ok=True)
        with new_file(cached) as draft:
            draft.write_bytes(content)
    return litert_predictor(content)
