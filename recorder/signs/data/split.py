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

_NUMBERS = {name.casefold(): number for number, name in enumerate(NAMES)}


def class_number(name: str) -> int | None:
    """The number that a folder's name gives, in digits or as one of GTSRB's names."""
    return int(name) if name.isdecimal() else _NUMBERS.get(name.casefold())


def _meaning(name: str) -> str | int:
    return name.casefold() if (number := class_number(name)) is None else number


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
        # A folder may give a class by its number, and one side may be read as GTSRB's and the other not.
        known: dict[str | int, int] = {_meaning(name): number for number, name in enumerate(names)}
        known |= {name: number for number, name in enumerate(names)}
        numbers = np.zeros(len(self.names), int)
        for label in np.unique(self.labels):
            name = self.names[label]
            if (number := known.get(name, known.get(_meaning(name)))) is None:
                hint = f"Name each folder by its GTSRB number, from 0 to {len(NAMES) - 1}."
                raise UserError(
                    f"{whose} has no class '{name}'. {hint if names == NAMES else suggest(name, names)}"
                )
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
