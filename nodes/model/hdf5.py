"""HDF5 files from anywhere: opened only if they keep to themselves and hold what they claim to."""

import math
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import h5py

from msgs import UserError
from nodes.model.archive import MAX_BYTES, MAX_DEPTH, WEIGHTS, check_size, damaged, open_archive

MAX_ENTRIES = 20_000
MAX_COMPRESSION = 20  # Trained weights barely compress at all.


@contextmanager
def open_hdf5(stream: IO[bytes], size: int, path: Path) -> Iterator[h5py.File]:
    """The checked contents of `stream`, which has `size` bytes. Damage becomes a `UserError`."""
    try:
        with h5py.File(stream, "r") as file:
            claimed = sum(_claimed_bytes(file[name], path) for name in _entries(file, path))
            check_size(claimed, MAX_BYTES, f"Unpacked, {path}")
            if claimed > size * MAX_COMPRESSION:
                raise UserError(f"{path} claims {claimed:,} bytes of weights, but has only {size:,} in all.")
            yield file
    except (OSError, KeyError, RuntimeError, TypeError, ValueError, OverflowError) as error:
        raise damaged(path, error) from None


def _entries(file: h5py.File, path: Path) -> list[str]:
    names: list[str] = []

    def problem(name: str, link: object) -> str | None:
        names.append(name)
        if not isinstance(link, h5py.HardLink):
            return f"has a link to somewhere else at '{name}', which is never followed"
        if name.count("/") >= MAX_DEPTH:
            return f"is nested more than {MAX_DEPTH} levels deep"
        return f"has more than {MAX_ENTRIES:,} entries" if len(names) > MAX_ENTRIES else None

    if found := file.visititems_links(problem):
        raise UserError(f"{path} {found}.")
    return names


def _claimed_bytes(entry: h5py.HLObject, path: Path) -> int:
    if not isinstance(entry, h5py.Dataset):
        return 0
    if entry.external or entry.is_virtual:
        raise UserError(f"{path} keeps '{entry.name}' in another file, which is never read.")
    if entry.dtype.hasobject:
        raise UserError(f"{path} holds something other than numbers at '{entry.name}'.")
    # A whole chunk is unpacked to read any part of it.
    return max(math.prod(entry.shape or ()), math.prod(entry.chunks or ())) * entry.dtype.itemsize


@contextmanager
def open_weights(path: Path) -> Iterator[h5py.File]:
    """The weights inside a `.keras` archive."""
    # HDF5 seeks a lot, and a zip member can only go back by being read again.
    with open_archive(path) as archive, archive.open(WEIGHTS) as member, TemporaryFile() as copy:
        shutil.copyfileobj(member, copy)
        with open_hdf5(copy, copy.tell(), path) as file:
            yield file
