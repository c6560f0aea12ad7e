"""Labelled pictures, which are read only when asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from launch.cli import progress
from msgs.errors import UserError, suggest
from nodes.signs.names import NAMES
from nodes.signs.preparation import resize
from recorder.signs.data.photos import read_photo


@dataclass(frozen=True)
class Split:
    sources: Sequence[Path | np.ndarray]
    labels: np.ndarray
    tracks: np.ndarray  # Pictures of one physical sign share a number.
    names: tuple[str, ...] = NAMES

    def __len__(self) -> int:
        return len(self.labels)

    def rows(self, mask: np.ndarray) -> "Split":
        sources = [self.sources[row] for row in np.flatnonzero(mask).tolist()]
        return Split(sources, self.labels[mask], self.tracks[mask], self.names)

    def numbered_as(self, names: tuple[str, ...], whose: str) -> "Split":
        """The same pictures, with labels that count through `names`."""
        known = {name.casefold(): number for number, name in enumerate(names)}
        numbers = np.zeros(len(self.names), int)
        for label in np.unique(self.labels):
            name = self.names[label]
            # Folders named 0, 1, 2 read as GTSRB's classes, unless the other side has classes of those names.
            number = known.get(name.casefold(), known.get(str(label)) if self.names == NAMES else None)
            if number is None:
                raise UserError(f"{whose} has no class '{name}'. {suggest(name, names)}")
            numbers[label] = number
        return replace(self, labels=numbers[self.labels], names=names)

    def picture(self, row: int) -> np.ndarray:
        source = self.sources[row]
        return read_photo(source) if isinstance(source, Path) else source

    def pictures(self, largest: int) -> Iterator[np.ndarray]:
        """Each in turn, with those over `largest` pixels shrunk to that square."""
        with progress() as bar:
            for row in bar.track(range(len(self)), description="Reading pictures"):
                picture = self.picture(row)
                yield resize(picture, largest) if max(picture.shape[:2]) > largest else picture
