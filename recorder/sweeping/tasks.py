"""What a trial does: train a model, and score a driver. A task is sent whole to where it runs."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from recorder.data import Recording
from recorder.scoring.courses import RecordingCourse, TrackCourse
from recorder.scoring.drivers import find_driver
from recorder.scoring.jobs import score_all
from recorder.scoring.page import write_page
from recorder.scoring.rows import figures, row_of
from recorder.scoring.score import Score
from recorder.training.recipe import Recipe

MODEL, REPORT = "model.keras", "report.html"


@dataclass(frozen=True, kw_only=True)
class Task:
    key: str  # The folder for its results, named by a digest of all that they depend on.
    name: str
    graph: str
    overrides: list[str]
    recordings: list[Recording]
    files: set[str]
    cores: int
    time_limit: float | None
    gpus: float = 0.0

    def perform(self, folder: Path) -> dict[str, Any]:
        """Do the work, leave any files in `folder`, and return the figures."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Training(Task):
    recipe: Recipe
    seed: int
    init: str | None
    new: int  # How many of the recordings are new; the rest are old data, to be mixed in.

    def perform(self, folder: Path) -> dict[str, Any]:
        from recorder.training.trainer import train

        result = train(
            self.recordings[: self.new],
            self.recipe,
            old=self.recordings[self.new :],
            out=folder / MODEL,
            seed=self.seed,
            init=self.init,
            graph=self.graph,
            overrides=self.overrides,
        )
        result.report.rename(folder / REPORT)
        return dict(result.figures)


@dataclass(frozen=True, kw_only=True)
class Scoring(Task):
    model: str | None
    tracks: list[TrackCourse]

    def perform(self, folder: Path) -> dict[str, Any]:
        driver = replace(find_driver(self.model, self.graph, self.overrides), name=self.name)
        recordings = [RecordingCourse(recording.name, recording) for recording in self.recordings]
        results = score_all([driver], [*self.tracks, *recordings], self.cores)
        write_page(folder / REPORT, results, "One trial of a sweep.")
        total = Score.total(result.score for result in results)
        sources = [
            {key: value for key, value in row_of(result).items() if key != "model"} for result in results
        ]
        return {**figures(total), "sources": sources}
