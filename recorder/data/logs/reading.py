"""A log and its pictures as a recording."""

import posixpath
from array import array

import numpy as np

from nodes.camera import Camera
from recorder.data.logs.files import PictureFinder, time_in
from recorder.data.logs.rows import Log, Row
from recorder.data.pictures import picture_fault
from recorder.data.recording import CAMERAS, NO_PICTURE, USUAL_RATE, Recording
from recorder.data.stores import Store

LOG_NAME = "driving_log.csv"


class LogPictures:
    """A key is the offset of a name in one packed string, which is a fifth of the size of a list."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._names = bytearray()

    def add(self, name: str) -> int:
        key = len(self._names)
        self._names += name.encode(errors="surrogatepass") + b"\0"
        return key

    def read(self, key: int, camera: Camera) -> bytes:
        name = self._names[key : self._names.index(0, key)].decode(errors="surrogatepass")
        with self._store.open(name) as file:
            return file.read()


def read_log(store: Store, name: str) -> Recording:
    """Rows without a sound centre picture are left out, unless the log has come without any picture."""
    path = store.path / name
    log = Log(str(path), lambda: store.open(name))
    gatherer = _Gatherer(store, posixpath.dirname(name))
    values, keys = array("d"), array("q")
    stamp, untimed = 0.0, 0
    for row in log:
        named = time_in(next(filter(None, row.pictures), ""))
        untimed += named is None
        stamp = round(stamp + 1 / USUAL_RATE, 3) if named is None else named
        values.extend((stamp, *row.values))
        keys.extend(gatherer.keys(row))
    if untimed:
        log.notes.append(
            f"{untimed:,} pictures have no time in their names; {USUAL_RATE} a second is assumed"
        )
    time, steering, throttle, brake, speed = np.frombuffer(values).reshape(-1, 5).T
    if gatherer.found:
        log.skipped += gatherer.skipped
        log.notes += gatherer.notes
    whole = Recording(
        name=path.parent.name.removesuffix(".zip") if path.name.lower() == LOG_NAME else path.stem,
        path=path,
        marks_path=store.marks_path(name),
        origin=float(time.min()),
        time=time,
        steering=steering,
        label=steering,
        throttle=throttle,
        brake=brake,
        speed=speed,
        recovery=np.zeros(len(time), bool),
        excluded=np.zeros(len(time), bool),
        keys=np.frombuffer(keys, np.int64).reshape(-1, len(CAMERAS)),
        pictures=gatherer.pictures,
        skipped=tuple(f"line {line} {problem}" for line, problem in sorted(log.skipped)),
        notes=tuple(log.notes),
    )
    return whole.rows(whole.keys[:, 0] != NO_PICTURE) if gatherer.found else whole


class _Gatherer:
    """Finds and checks each row's pictures."""

    def __init__(self, store: Store, folder: str) -> None:
        self._finder = PictureFinder(store, folder)
        self.pictures = LogPictures(store)
        self.found: set[Camera] = set()
        self.skipped: list[tuple[int, str]] = []
        self._sides: dict[Camera, list[str]] = {camera: [] for camera in CAMERAS[1:]}

    def keys(self, row: Row) -> list[int]:
        keys = [NO_PICTURE] * len(CAMERAS)
        if not row.pictures[0]:
            self.skipped.append((row.line, "names no centre picture"))
            return keys
        for column, (camera, path) in enumerate(zip(CAMERAS, row.pictures, strict=True)):
            if not path:
                continue
            fault: str | None = "is missing"
            if found := self._finder.find(path):
                self.found.add(camera)
                (data, name), *rivals = found.items()
                fault = f"could be {name} or {rivals[0][1]}, which differ" if rivals else picture_fault(data)
                if fault is None:
                    keys[column] = self.pictures.add(name)
                    continue
            problem = f"{posixpath.basename(path)} {fault}"
            if camera == "center":
                self.skipped.append((row.line, f"has no picture: {problem}"))
                break
            self._sides[camera].append(f"line {row.line} has no {camera} picture: {problem}")
        return keys

    @property
    def notes(self) -> list[str]:
        notes = []
        for camera, problems in self._sides.items():
            absent = problems and camera not in self.found
            notes += [f"all {len(problems):,} {camera} pictures are missing"] if absent else problems
        return notes
