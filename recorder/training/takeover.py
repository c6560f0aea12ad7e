"""DAgger (Ross et al. 2011): a model learns from the expert's rescues of its own driving."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from launch.cli import note
from msgs import UserError
from recorder.data import Recording, open_recordings
from recorder.data.sources import find_recordings
from recorder.scoring.courses import Direction, track_courses
from recorder.scoring.drivers import find_driver
from recorder.scoring.jobs import score_all
from recorder.scoring.score import Score
from recorder.training.examples import gather
from recorder.training.options import RECORDINGS
from recorder.training.recipe import Recipe

# Changed, these would send the takeovers elsewhere, or record something other than this model's rescues.
_SET_BY_THE_ROUND = "model", "driver", "sim", "record", "recordings", "recorder.folder", "recorder.enabled"


@dataclass
class Round:
    number: int  # 0 is the model as it came.
    model: Path
    frames: int  # Of takeovers, in all the rounds so far.
    score: Score


@dataclass
class Practice:
    """Where the model drives, and the changes to the graph that it drives with."""

    tracks: Sequence[str]
    direction: Direction
    laps: int
    overrides: Sequence[str] = ()

    def __post_init__(self) -> None:
        for override in self.overrides:
            if (name := override.partition(":=")[0]) in _SET_BY_THE_ROUND:
                advice = " Use --model instead." if name == "model" else ""
                raise UserError(f"'{override}' cannot be set, because each round sets it.{advice}")

    def score(self, model: Path) -> Score:
        driver = find_driver(str(model), overrides=self.overrides)
        courses = track_courses(self.tracks, self.direction, self.laps)
        return Score.total(result.score for result in score_all([driver], courses))

    def record(self, model: Path, folder: Path) -> list[Recording]:
        """What the expert had to drive, which may be nothing."""
        arguments = {
            "driver": "takeover",
            "model": model,
            "track": ",".join(self.tracks),
            "direction": self.direction,
            "laps": self.laps,
            "recordings": folder,
        }
        words = [f"{name}:={value}" for name, value in arguments.items()]
        command = [sys.executable, "-m", "launch", "record.yaml", *words, *self.overrides]
        with subprocess.Popen(command, stdout=sys.stderr) as launcher:
            if launcher.wait():
                raise UserError("Recording the takeovers failed, for the reason above.")
        return open_recordings([folder]) if find_recordings(folder) else []


def rounds(
    model: Path, old: Sequence[Recording], recipe: Recipe, practice: Practice, most: int, seed: int = 0
) -> Iterator[Round]:
    """The model as it came, then each round's. They end early once the expert is no longer needed."""
    gather(old, [], recipe)  # Data with nothing to learn from is refused before any driving.
    yield Round(0, model, 0, practice.score(model))
    takeovers: list[Recording] = []
    for number in range(1, most + 1):
        RECORDINGS.mkdir(exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=time.strftime("takeover-%Y%m%d-%H%M%S-"), dir=RECORDINGS))
        try:
            rescues = practice.record(model, folder)
        finally:
            with suppress(OSError):  # It is kept unless it is empty.
                folder.rmdir()
        if not rescues:
            note("The expert never had to take over, so these tracks have no more to teach.")
            return
        takeovers += rescues

        from recorder.training.trainer import train

        # A second run records its own takeovers, so it could never take up this training.
        model = train(
            takeovers, recipe, init=model, old=old, seed=seed, overrides=practice.overrides, resumable=False
        ).model
        yield Round(number, model, sum(map(len, takeovers)), practice.score(model))
