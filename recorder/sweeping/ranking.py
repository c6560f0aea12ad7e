"""Variants in order of merit, with the spread over their seeds."""

import itertools
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from recorder.sweeping.grid import Variant
from recorder.sweeping.plan import Trial

MEASURES = "interventions", "autonomy", "mean_offset", "steering_rate"


@dataclass
class Entry:
    variant: Variant
    trials: list[Trial]
    rank: int | None = None  # None if no trial finished.

    @property
    def finished(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.figures]

    def values(self, measure: str) -> list[float]:
        return [trial.figures[measure] for trial in self.finished]

    def row(self) -> dict[str, Any]:
        """Each measure's mean over seeds, and its sample standard deviation where there are several."""
        row: dict[str, Any] = {"rank": self.rank, "variant": self.variant.name}
        row |= {"finished": len(self.finished), "failed": len(self.trials) - len(self.finished)}
        for measure in MEASURES:
            values = self.values(measure)
            row[measure] = statistics.fmean(values) if values else None
            row[f"{measure}_sd"] = statistics.stdev(values) if len(values) > 1 else None
        counts = self.values("interventions")
        return row | {
            "fewest_interventions": min(counts, default=None),
            "most_interventions": max(counts, default=None),
        }


def rank(trials: Sequence[Trial]) -> list[Entry]:
    """By interventions, then by distance from the line. Autonomy would flatter a slow driver.

    A variant with a failed seed comes after all those without, since its other seeds may be its lucky ones.
    """

    def merit(entry: Entry) -> tuple[Any, ...]:
        row = entry.row()
        return not row["finished"], row["failed"] > 0, row["interventions"] or 0, row["mean_offset"] or 0

    groups = itertools.groupby(trials, lambda trial: trial.variant)
    entries = sorted((Entry(variant, list(own)) for variant, own in groups), key=merit)
    for place, entry in enumerate(entries, 1):
        entry.rank = place if entry.finished else None
    return entries
