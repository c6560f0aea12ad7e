"""Running tasks on a Ray cluster, whose workers need share no files with this machine.

Ray places the tasks, and runs one again if its worker dies. Files travel through its object store.
"""

import contextlib
import functools
import logging
import os
import pickle
import socket
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any, cast
from urllib.parse import urlsplit

import numpy as np

from launch.cli import note
from msgs import UserError
from nodes.camera import Camera
from recorder.data.recording import NO_PICTURE, Recording
from recorder.sweeping.digests import pictures_of, recording_digest, tiller_digest
from recorder.sweeping.local import Submit
from recorder.sweeping.process import Outcome, run_task
from recorder.sweeping.tasks import Task

Parcel = list[Any]  # References to the pieces of one file.

_PIECE_BYTES = 16 << 20
_RETRIES = 3
_CONNECT_SECONDS = 10


@contextlib.contextmanager
def ray_cluster(address: str) -> Iterator[Submit]:
    _check_address(address)
    try:
        import ray
    except ImportError:
        raise UserError(
            "--address needs Ray: install Tiller with its `ray` extra, pip install '.[ray]'."
        ) from None
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise UserError(f"Could not join the Ray cluster at {address}: {error}") from error
    try:
        note(f"The cluster has {ray.cluster_resources().get('CPU', 0):g} cores now.")
        yield functools.partial(_submit, ray.remote(max_retries=_RETRIES)(_work))
    finally:
        ray.shutdown()


def _check_address(address: str) -> None:
    """Given `local`, Ray would start a cluster open to the network. A dead address it tries for minutes."""
    if address == "auto":
        return
    try:
        place = urlsplit("//" + address.removeprefix("ray://"))
        if not (place.hostname and place.port):
            raise ValueError
        socket.create_connection((place.hostname, place.port), _CONNECT_SECONDS).close()
    except ValueError:
        raise UserError(f"--address takes HOST:PORT, ray://HOST:PORT or auto, not '{address}'.") from None
    except OSError as error:
        raise UserError(f"No Ray cluster answers at {address}: {error.strerror or error}.") from error


def _submit(work: Any, task: Task) -> Future[Outcome]:
    parcels = {name: _send_file(name) for name in task.files}
    recordings = []
    for recording in task.recordings:
        packed, name, parcels[name] = _send_recording(recording)
        recordings.append(packed)
    content = pickle.dumps(replace(task, recordings=recordings))
    sized = work.options(num_cpus=task.cores, num_gpus=task.gpus)
    return sized.remote(tiller_digest(), content, Path.cwd().parts[1:], parcels).future()


def _work(tiller: str, content: bytes, folders: tuple[str, ...], parcels: dict[str, Parcel]) -> Outcome:
    """On a worker: lay the files out as they are around the sweep's folder, and run the task there."""
    import ray

    if tiller != tiller_digest():
        return Outcome(
            f"The worker on {socket.gethostname()} has another version of Tiller. Install the same one."
        )
    with tempfile.TemporaryDirectory(prefix="tiller-files-") as root:
        (home := Path(root, *folders)).mkdir(parents=True, exist_ok=True)
        for name, parcel in parcels.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            with (home / name).open("wb") as file:
                file.writelines(map(ray.get, parcel))
        lifeline, held = os.pipe()
        try:
            return run_task(pickle.loads(content), home, lifeline)
        finally:
            os.close(held)
            os.close(lifeline)


@dataclass
class PackedPictures:
    """Pictures one after another in a file."""

    file: str
    offsets: np.ndarray

    def read(self, key: int, camera: Camera) -> bytes:
        with Path(self.file).open("rb") as file:
            file.seek(self.offsets[key])
            return file.read(self.offsets[key + 1] - self.offsets[key])


@functools.cache
def _send_recording(recording: Recording) -> tuple[Recording, str, Parcel]:
    """Only the rows in use, as they were read here, whatever layout or archive they came from."""

    def measured() -> Iterator[bytes]:
        for picture in pictures_of(recording):
            sizes.append(len(picture))
            yield picture

    sizes = [0]
    parcel, name = _send(measured()), f".pictures/{recording_digest(recording)}"
    keys = np.arange(recording.keys.size).reshape(recording.keys.shape)
    path = cast(Path, PurePosixPath(recording.path.as_posix()))  # A Windows path cannot be made on Linux.
    packed = replace(
        recording,
        path=path,
        marks_path=path,
        keys=np.where(recording.keys == NO_PICTURE, NO_PICTURE, keys),
        pictures=PackedPictures(name, np.cumsum(sizes)),
    )
    return packed, name, parcel


@functools.cache
def _send_file(name: str) -> Parcel:
    if Path(name).is_absolute():
        raise UserError(f"{name} must be on the same drive as the sweep's file to reach the workers.")
    with Path(name).open("rb") as file:
        return _send(iter(lambda: file.read(_PIECE_BYTES), b""))


def _send(blocks: Iterable[bytes]) -> Parcel:
    import ray

    parcel, piece = [], bytearray()
    for block in blocks:
        piece += block
        if len(piece) >= _PIECE_BYTES:
            parcel.append(ray.put(bytes(piece)))
            piece.clear()
    return [*parcel, ray.put(bytes(piece))]
