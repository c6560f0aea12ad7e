"""Opening the zip files that users bring, recordings and models alike, in bounded memory."""

import io
import zipfile
import zlib
from pathlib import Path

from msgs import UserError

MAX_RATIO = 50
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)

_SMALL_BYTES = 64 << 20  # Up to here any ratio will do.
_MAX_INDEX_BYTES = 96 << 20
_ENTRY_MAGIC, _SHORTEST_ENTRY = b"PK\1\2", 46


class ZipRefused(UserError):
    """The zip is sound, but past a limit or of a kind that is not read."""


def open_zip(path: Path, most_files: int) -> zipfile.ZipFile:
    file = _GuardedFile(path, most_files)
    try:
        archive = zipfile.ZipFile(file)
    except ValueError as error:
        raise zipfile.BadZipFile(error) from error
    file.most_files = None
    members = archive.infolist()
    size = sum(member.file_size for member in members)
    if size > max(_SMALL_BYTES, MAX_RATIO * path.stat().st_size):
        raise ZipRefused(
            f"{path} would unpack to {size >> 20:,} MB, over the limit of {MAX_RATIO} times its size."
        )
    if any(member.flag_bits & 1 for member in members):
        raise ZipRefused(f"{path} needs a password.")
    # zipfile cannot bound the memory that the other methods take.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise ZipRefused(f"{path} is compressed by an unusual method.")
    return archive


class _GuardedFile(io.FileIO):
    """zipfile takes the index in one read, then builds an object for each entry. This refuses in between."""

    def __init__(self, path: Path, most_files: int) -> None:
        super().__init__(path)
        self.most_files: int | None = most_files  # None once the index is read.

    def read(self, size: int | None = -1, /) -> bytes:
        if self.most_files is None:
            return super().read(size)
        if size is None or size <= _MAX_INDEX_BYTES:
            data = super().read(size)
            if len(data) < self.most_files * _SHORTEST_ENTRY or data.count(_ENTRY_MAGIC) <= self.most_files:
                return data
        raise ZipRefused(f"{self.name} lists over the limit of {self.most_files:,} files.")

    def __del__(self) -> None:
        self.close()  # zipfile closes only the files that it opened itself.
