"""A ranking for the terminal, as JSON, for a spreadsheet and as a page."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup

from recorder import report
from recorder.scoring.drawings import FAINT, PATH, ROAD
from recorder.scoring.rows import COLUMNS
from recorder.sweeping.grid import as_text
from recorder.sweeping.plan import Trial
from recorder.sweeping.ranking import MEASURES, Entry
from recorder.sweeping.tasks import MODEL, REPORT

_MEAN_FORMATS = {measure: COLUMNS[measure][1] for measure in MEASURES} | {"interventions": ".1f"}
_PLOT_WIDTH, _PLOT_MARGIN, _PLOT_ROW = 900, 60, 22


def ranking_table(entries: Sequence[Entry]) -> tuple[list[str], list[list[str]]]:
    def spread(row: dict[str, Any], measure: str) -> str:
        numbers = row[measure], row[f"{measure}_sd"]
        return " +- ".join(format(number, _MEAN_FORMATS[measure]) for number in numbers if number is not None)

    cells = []
    for row in map(Entry.row, entries):
        trials = f"{row['finished']}" + f", {row['failed']} failed" * (row["failed"] > 0)
        cells.append([str(row["rank"] or ""), row["variant"], trials, *(spread(row, m) for m in MEASURES)])
    return ["Rank", "Variant", "Trials", *(COLUMNS[measure][0] for measure in MEASURES)], cells


def ranking_json(entries: Sequence[Entry], folder: Path) -> list[dict[str, Any]]:
    def details(trial: Trial) -> dict[str, Any]:
        model = folder / trial.training.key / MODEL if trial.training else None
        return {
            "seed": trial.seed,
            "model": str(model) if model and model.exists() else None,
            "report": str(folder / trial.scoring.key / REPORT) if trial.figures else None,
            "error": trial.error,
            **trial.figures,
        }

    return [
        e.row() | {"settings": e.variant.settings, "trials": list(map(details, e.trials))} for e in entries
    ]


def write_csv(path: Path, entries: Sequence[Entry]) -> None:
    """The byte order mark tells a spreadsheet that the file is UTF-8."""
    settings = [key for entry in entries for key in entry.variant.settings if key != "name"]
    with path.open("x", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.DictWriter(
            file, list(dict.fromkeys([*entries[0].row(), *settings])), extrasaction="ignore"
        )
        writer.writeheader()
        for entry in entries:
            writer.writerow(
                {key: _cell(value) for key, value in (entry.variant.settings | entry.row()).items()}
            )


def _cell(value: Any) -> object:
    """After an apostrophe, a spreadsheet takes no text for a formula, a number or a date."""
    if value is None or type(value) in (int, float):
        return value
    text = as_text(value)
    return text if text[:1].isalpha() else f"'{text}"


def write_html(path: Path, title: str, entries: Sequence[Entry]) -> None:
    key = "Each figure is over all tracks and recordings: the mean over seeds, +- their standard deviation."
    blocks = [report.table(*ranking_table(entries)), report.paragraph(key)]
    if ranked := [entry for entry in entries if entry.rank]:
        blocks += [report.heading("Spread over seeds"), _spread(ranked)]
        blocks += [report.heading("Mean interventions by source"), _by_source(ranked)]
    headings = ["Variant", "Seed", *(COLUMNS[measure][0] for measure in MEASURES), "Files", "Error"]
    rows = [list(_trial_cells(trial, path.parent)) for entry in entries for trial in entry.trials]
    report.write_report(path, title, [*blocks, report.heading("Trials"), report.table(headings, rows)])


def _spread(entries: Sequence[Entry]) -> Markup:
    def across(count: Any) -> Any:
        return _PLOT_MARGIN + np.log1p(count) / np.log1p(most) * (_PLOT_WIDTH - 2 * _PLOT_MARGIN)

    most = max(1, *(max(entry.values("interventions")) for entry in entries))
    bottom = _PLOT_ROW * (len(entries) + 0.5)
    shapes: list[report.Shape] = []
    for tick in [0, *(t for power in range(7) for lead in (1, 2, 5) if (t := lead * 10**power) <= most)]:
        shapes.append(report.Line(across(tick) + np.array([0, bottom * 1j]), ROAD, 1))
        shapes.append(report.Label(complex(across(tick), bottom + _PLOT_ROW / 2), str(tick)))
    for place, entry in enumerate(entries, 1):
        points = across(np.array(entry.values("interventions"))) + 1j * _PLOT_ROW * place
        shapes += [
            report.Label(complex(_PLOT_MARGIN / 2, _PLOT_ROW * place), f"Rank {place}"),
            report.Line(points, FAINT, 2),
        ]
        for point, trial in zip(points, entry.finished, strict=True):
            shapes.append(report.Dot(point, PATH, f"{trial.scoring.name}: {trial.figures['interventions']}"))
    caption = (
        "Interventions, a dot for each trial. Where two rows overlap, the seeds may explain their order."
    )
    return report.drawing(_PLOT_WIDTH, int(bottom + _PLOT_ROW), shapes, caption)


def _by_source(entries: Sequence[Entry]) -> Markup:
    rows = []
    for entry in entries:
        counts = [[row["interventions"] for row in trial.figures["sources"]] for trial in entry.finished]
        rows.append([entry.variant.name, *(f"{mean:.1f}" for mean in np.mean(counts, axis=0))])
    return report.table(
        ["Variant", *(row["source"] for row in entries[0].finished[0].figures["sources"])], rows
    )


def _trial_cells(trial: Trial, folder: Path) -> Iterator[object]:
    yield from (trial.variant.name, "" if trial.seed is None else trial.seed)
    yield from (
        format(trial.figures[measure], COLUMNS[measure][1]) if trial.figures else "" for measure in MEASURES
    )
    files = {"driving": f"{trial.scoring.key}/{REPORT}"}
    if trial.training:
        files |= {"training": f"{trial.training.key}/{REPORT}", "model": f"{trial.training.key}/{MODEL}"}
    if trial.log:
        files["log"] = trial.log.relative_to(folder).as_posix()
    yield Markup(" ").join(
        report.link(file, text) for text, file in files.items() if (folder / file).exists()
    )
    yield trial.error or ""
