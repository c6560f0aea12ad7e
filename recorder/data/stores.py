"""A folder or a zip as a set of files, named with forward slashes."""

import atexit
import contextlib
import functools
import io
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from msgs import UserError
from nodes.zip_file import ZIP_ERRORS, ZipRefused, open_zip
from recorder.data.marks import SUFFIX
from recorder.data.pictures import MAX_PICTURE_BYTES

MAX_DEPTH = 6
MAX_FILES = 500_000


def _hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def names(self, under: str = "", pictures: bool = False) -> Iterator[str]:
        """The files in and below it. Only with `pictures` does that include those in `IMG` folders."""
        pending, seen, count = [under], set(), 0
        while pending and count < MAX_FILES:
            folder = pending.pop()
            if (real := (self.path / folder).resolve()) in seen:
                continue
            seen.add(real)
            with contextlib.suppress(PermissionError), os.scandir(real) as entries:
                for entry in entries:
                    count += 1
                    if _hidden(entry.name):
                        continue
                    if not entry.is_dir():
                        yield folder + entry.name
                    elif folder.count("/") < MAX_DEPTH and (pictures or entry.name != "IMG"):
                        pending.append(f"{folder}{entry.name}/")
        if pending and not pictures:
            raise UserError(f"{self.path} holds over {MAX_FILES:,} files. Name the recordings in it.")

    def may_hold(self, name: str) -> bool:
        return os.path.exists(self.path / name)  # noqa: PTH110 (Path.exists raises on overlong names.)

    def open(self, name: str) -> IO[bytes]:
        return (self.path / name).open("rb")

    def read_picture(self, name: str) -> bytes | None:
        """None if it is missing. Of an oversized file, just enough to show that it is."""
        path = os.path.join(self.path, name)  # noqa: PTH118 (pathlib would double the time for a recording.)
        try:
            size = min(os.stat(path).st_size, MAX_PICTURE_BYTES + 1)  # noqa: PTH116
            if not size:  # Also a pipe or a device, which could block.
                return b""
            with io.FileIO(path) as file:
                return file.read(size)
        except (OSError, ValueError):
            return None

    def on_disk(self, name: str) -> Path:
        return self.path / name

    def marks_path(self, name: str) -> Path:
        return self.path / (name + SUFFIX)


class Zip:
    """Read in place, and opened again by each process that it is sent to."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __reduce__(self) -> tuple[Any, ...]:
        return Zip, (self.path,)

    def names(self, under: str = "", pictures: bool = False) -> Iterator[str]:
        return (n for n in self._members if n.startswith(under) and not any(map(_hidden, n.split("/"))))

    def may_hold(self, name: str) -> bool:
        return name in self._members or not name or name.endswith("/")

    def open(self, name: str) -> IO[bytes]:
        return self._archive.open(self._members[name])

    def read_picture(self, name: str) -> bytes | None:
        if name not in self._members:
            return None
        try:
            with self.open(name) as file:
                return file.read(MAX_PICTURE_BYTES + 1)
        except ZIP_ERRORS:
            return b""

    def on_disk(self, name: str) -> Path:
        """A copy that lasts as long as this process, for a file that is read in random order."""
        folder = tempfile.mkdtemp(prefix="tiller-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        return Path(self._archive.extract(self._members[name], folder))

    def marks_path(self, name: str) -> Path:
        return self.path.with_name(f"{self.path.name}.{name.replace('/', '+')}{SUFFIX}")

    @functools.cached_property
    def _members(self) -> dict[str, zipfile.ZipInfo]:
        named = ((member.filename.replace("\\", "/"), member) for member in self._archive.infolist())
        return {name.removeprefix("./").lstrip("/"): member for name, member in named if name[-1:] != "/"}

    @functools.cached_property
    def _archive(self) -> zipfile.ZipFile:
        try:
            return open_zip(self.path, MAX_FILES)
        except ZipRefused as error:
            raise UserError(f"{error} If it is a recording, unpack it first.") from error


Store = Folder | Zip
