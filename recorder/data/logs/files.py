"""Finding a log's pictures, wherever its folder has moved."""

import functools
import posixpath
import re
from datetime import UTC, datetime, timedelta

from recorder.data.stores import Store

_STAMP = re.compile(r"(\d{4})_(\d\d)_(\d\d)_(\d\d)_(\d\d)_(\d\d)_(\d{3})")
_EPOCH = datetime.fromtimestamp(0, UTC)
_MOST_FOLDERS_UP = 6


def time_in(path: str) -> float | None:
    """The time in a picture's name. The simulator gives no time zone, so it is taken as UTC."""
    found = _STAMP.search(path, path.rfind("/") + 1)
    if found is None:
        return None
    year, month, day, hour, minute, second, milli = map(int, found.groups())
    try:
        return datetime(year, month, day, hour, minute, second, milli * 1000, UTC).timestamp()
    except ValueError:
        return None


def time_as_name(milliseconds: int) -> str:
    return f"{_EPOCH + timedelta(milliseconds=milliseconds):%Y_%m_%d_%H_%M_%S_%f}"[:-3]


class PictureFinder:
    """Tries the likely folders first, and lists all the files only when a picture is in none of them."""

    def __init__(self, store: Store, folder: str) -> None:
        self._store, self._folder = store, folder
        self._likely_folders = functools.lru_cache(256)(self._existing_folders)

    def find(self, path: str) -> dict[bytes, str]:
        """What the path in a log may mean: each different picture, with its name in the store."""
        written, _, name = path.rpartition("/")
        for folder in self._likely_folders(written):
            if (data := self._store.read_picture(folder + name)) is not None:
                return {data: folder + name}
        # A name without a time, such as 1.jpg, could belong to another recording.
        namesakes = self._everywhere.get(name.lower(), []) if time_in(name) is not None else []
        found: dict[bytes, str] = {}
        for namesake in namesakes:
            if len(found) < 2 and (data := self._store.read_picture(namesake)) is not None:
                found.setdefault(data, namesake)
        return found

    def _existing_folders(self, written: str) -> list[str]:
        parts = [part for part in written.split("/") if part and ":" not in part][-_MOST_FOLDERS_UP:]
        tails = ["/".join(parts[start:]) for start in range(len(parts))]
        near = [posixpath.join(self._folder, tail) for tail in (*tails, "IMG", ".", "../IMG")]
        if written and not written.startswith("//"):  # A log is not trusted to name a network share.
            near.append(written if re.match("[A-Za-z]:/", written) else posixpath.join(self._folder, written))
        folders = dict.fromkeys(f"{posixpath.normpath(folder)}/".removeprefix("./") for folder in near)
        return [folder for folder in folders if self._store.may_hold(folder)]

    @functools.cached_property
    def _everywhere(self) -> dict[str, list[str]]:
        namesakes: dict[str, list[str]] = {}
        for name in sorted(self._store.names(f"{self._folder}/".lstrip("/"), pictures=True)):
            namesakes.setdefault(posixpath.basename(name).lower(), []).append(name)
        return namesakes
