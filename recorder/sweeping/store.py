"""The folder in which a sweep keeps what its tasks made, so that none is done twice."""

import json
import os
import tempfile
import time
from pathlib import Path
from typing import Any

from msgs import UserError
from recorder.sweeping.process import FIGURES, LOG, Outcome


class Store:
    """A key holds a digest of Tiller itself, so nothing here is ever read by another version."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def has(self, key: str) -> bool:
        return (self.folder / key).is_dir()

    def figures(self, key: str) -> dict[str, Any]:
        try:
            return json.loads((self.folder / key / FIGURES).read_bytes())
        except (OSError, ValueError) as error:
            raise UserError(
                f"{self.folder / key} is damaged. Delete it, and its task will run again."
            ) from error

    def keep(self, key: str, outcome: Outcome) -> None:
        """The task's folder appears whole or not at all."""
        target = self.folder / key
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=self.folder) as partial:
            (draft := Path(partial, target.name)).mkdir()
            for name, content in outcome.files.items():
                with (draft / Path(name).name).open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
            if not self.has(key):  # Another run of this sweep may have been quicker.
                draft.rename(target)

    def keep_failure(self, key: str, outcome: Outcome) -> Path:
        """Add to the task's log of failures, and return its path."""
        path = self.folder / "failures" / f"{Path(key).name}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(f"{time.ctime()}: {outcome.error}\n".encode() + outcome.files.get(LOG, b"") + b"\n")
        return path
