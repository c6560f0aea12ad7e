"""Finding the splits in a folder, whichever way it is laid out."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from msgs import UserError
from nodes.signs.names import NAMES
from recorder.signs.data.photos import SUFFIXES
from recorder.signs.data.pickles import read_pickle
from recorder.signs.data.split import Split, class_number
from recorder.signs.data.tables import read_table

Part = Literal["training", "validation", "test"]

MOST_FILES = 2_000_000
_DEPTH = 4
_ALIASES: dict[Part, tuple[str, ...]] = {
    "training": ("train", "training", "final_training"),
    "validation": ("valid", "val", "validation"),
    "test": ("test", "testing", "final_test"),
}
_FILLER = re.compile(r"[-_ ]?(images|imgs|data|set)$")  # As in `train_images`.
_PICKLES = (".p", ".pkl", ".pickle")
_OFFICIAL_LABELS = "GT-final_test.csv"
_GTSRB_FRAME = re.compile(r"((?:\d{5}_)?\d{5})_\d{5}")


class Dataset:
    """A folder in any of the layouts, or one pickle or table."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise UserError(f"{path} does not exist.")
        self.path = path

    def split(self, part: Part) -> Split | None:
        found = self._find(part)
        return self._read(found) if found else None

    def split_or_all(self, part: Part) -> Split:
        """The part or, of data that is not divided into parts, everything."""
        if split := self.split(part):
            return split
        if any(map(self._find, _ALIASES)):
            alias = _ALIASES[part][0]
            raise UserError(
                f"{self.path} has no {part} split: no {alias}.p, no {alias.title()}.csv, "
                f"and no folder {alias} with a folder for each class."
            )
        return self._read(self.path)

    def _find(self, part: Part) -> Path | None:
        """The shallowest, so that another data set further down does not take its place."""
        found = [
            path
            for suffix in (*_PICKLES, ".csv", "")
            for alias in _ALIASES[part]
            # A folder of nothing but pictures is a class, even if it is called `train`.
            if (path := self._entries.get(alias + suffix)) and (suffix or any(path.glob("[!.]*/")))
        ]
        return min(found, key=lambda path: len(path.parts), default=None)

    @cached_property
    def _entries(self) -> dict[str, Path]:
        """What lies near the top, but for pictures, by its name in lower case. The shallowest wins."""
        entries = sorted(_walk(self.path, pictures=False), key=lambda path: len(path.parts), reverse=True)
        return {_FILLER.sub("", path.name.lower()): path for path in entries}

    def _read(self, path: Path) -> Split:
        if path.is_file():
            if path.suffix.lower() in _PICKLES:
                return read_pickle(path)
            if path.suffix.lower() == ".csv":
                return _split(read_table(path, path.parent), NAMES)
            raise UserError(
                f"{path} is not a folder, a pickle or a CSV table. If it is an archive, unpack it."
            )
        if path.name.lower().startswith("final_") and (path / "Images").is_dir():
            path /= "Images"
        if path.parent.name.lower() == "final_test":
            return _split(read_table(self._official_labels(), path), NAMES)
        return _class_folders(path)

    def _official_labels(self) -> Path:
        above = (folder / _OFFICIAL_LABELS for folder in self.path.resolve().parents[:3])
        path = self._entries.get(_OFFICIAL_LABELS.lower()) or next(filter(Path.is_file, above), None)
        if path is None:
            raise UserError(
                f"The test pictures have no classes: unpack {_OFFICIAL_LABELS} from GTSRB_Final_Test_GT.zip "
                f"into {self.path}."
            )
        return path


def _class_folders(root: Path) -> Split:
    inside = {path: path.relative_to(root).parts for path in _walk(root, pictures=True)}
    folders = {path: parts[0] for path, parts in inside.items() if len(parts) > 1}
    if not folders:
        raise UserError(
            f"{root} holds no labelled signs: expected a folder of pictures for each class, "
            "GTSRB in the official or the Kaggle layout, or train.p and test.p."
        )
    names = tuple(sorted(set(folders.values())))
    gtsrb = {name: n for name in names if (n := class_number(name)) is not None and n < len(NAMES)}
    signs = {path: parts[1] for path, parts in inside.items() if len(parts) > 2}
    if len(names) == 1 and not gtsrb and signs:  # An archive's own top folder.
        return _class_folders(root / names[0])
    if len(gtsrb) == len(names):
        names, numbers = NAMES, gtsrb
    else:
        numbers = {name: number for number, name in enumerate(names)}
    return _split({path: numbers[folder] for path, folder in folders.items()}, names, signs)


def _split(
    classes: Mapping[Path, int], names: tuple[str, ...], signs: Mapping[Path, str] | None = None
) -> Split:
    """GTSRB's file names or `signs` name the physical sign. Any other picture is a sign of its own."""

    def sign(path: Path) -> tuple[int, str]:
        frame = _GTSRB_FRAME.fullmatch(path.stem)
        return classes[path], frame[1] if frame else (signs or {}).get(path, path.name)

    paths = sorted(classes, key=lambda path: (classes[path], path.name, str(path)))
    numbers: dict[tuple[int, str], int] = {}
    tracks = [numbers.setdefault(sign(path), len(numbers)) for path in paths]
    return Split(paths, np.array([classes[path] for path in paths]), np.array(tracks), names)


def _walk(root: Path, pictures: bool) -> Iterator[Path]:
    """Either the pictures or everything else, a few folders deep, without what file managers leave behind."""
    seen = 0
    for top, folders, files in os.walk(root, followlinks=True):
        if (seen := seen + len(folders) + len(files)) > MOST_FILES:
            raise UserError(f"{root} holds more than the limit of {MOST_FILES:,} files.")
        deeper = len(Path(top).relative_to(root).parts) < _DEPTH
        folders[:] = sorted(name for name in folders if deeper and not name.startswith((".", "__MACOSX")))
        for name in *folders, *files:
            if not name.startswith(".") and (name.lower().endswith(SUFFIXES)) == pictures:
                yield Path(top, name)
