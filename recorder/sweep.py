"""Train and score every variant in a YAML grid, and rank them by how they drive.

Run the same command again to go on after a stop, or after a change: only what is missing is done.
"""

import argparse
import contextlib
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from launch.cli import note, positive, progress, run
from recorder.terminal import print_table, reserve_stdout

if TYPE_CHECKING:
    from recorder.sweeping.grid import Sweep, Variant
    from recorder.sweeping.plan import Trial

_MOST_BY_DEFAULT = 8  # Each training process holds its own TensorFlow.


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m recorder.sweep", description=__doc__)
    add, place = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("file", type=Path, metavar="FILE", help="the sweep; paths in it are relative to its folder")
    add(
        "--out",
        type=Path,
        metavar="FOLDER",
        help="for models, scores and rankings (default: sweeps/NAME beside FILE)",
    )
    place(
        "--processes",
        type=positive,
        metavar="N",
        help=f"tasks at a time (default: as the cores allow, up to {_MOST_BY_DEFAULT})",
    )
    place("--address", help="run on this Ray cluster: HOST:PORT, ray://HOST:PORT or auto")
    add("--dry-run", action="store_true", help="check the file and list the trials, but run none")
    add("--json", action="store_true", help="print the ranking as JSON")
    return parser


def main() -> int:
    arguments = parser().parse_args()

    from recorder.sweeping.grid import read_sweep
    from recorder.sweeping.running import next_task, run_trials
    from recorder.sweeping.store import Store

    stdout = reserve_stdout()
    sweep, variants = read_sweep(arguments.file)
    home = arguments.file.parent.resolve()
    store = Store((arguments.out or home / "sweeps" / arguments.file.stem).resolve())
    sys.path.append(str(home))  # For nodes that are named by module.
    with contextlib.chdir(home):
        trials = _plan(sweep, variants, store.folder)
        left = [trial for trial in trials if next_task(trial, store)]
        note(f"{len(variants)} variants, {len(trials)} trials, {len(left)} to do.")
        if arguments.dry_run:
            print(_listed(trials, arguments.json), file=stdout)
            return 0
        if left:
            store.folder.mkdir(parents=True, exist_ok=True)  # If this fails, no work is lost.
            with _workers(arguments, sweep) as submit:
                run_trials(left, store, submit)
    _publish(trials, store.folder, arguments, stdout)
    return int(any(trial.error for trial in trials))


def _plan(sweep: "Sweep", variants: list["Variant"], out: Path) -> list["Trial"]:
    from recorder.sweeping.plan import Planner

    planner = Planner(sweep, out)
    with progress() as bar:
        return [
            trial
            for variant in bar.track(variants, description="Checking")
            for trial in planner.trials(variant)
        ]


def _workers(arguments: argparse.Namespace, sweep: "Sweep") -> contextlib.AbstractContextManager:
    from recorder.scoring.jobs import usable_cores
    from recorder.sweeping.cluster import ray_cluster
    from recorder.sweeping.local import local_processes

    if arguments.address is not None:
        return ray_cluster(arguments.address)
    return local_processes(arguments.processes or min(usable_cores() // sweep.cores or 1, _MOST_BY_DEFAULT))


def _listed(trials: list["Trial"], as_json: bool) -> str:
    if as_json:
        rows = [{"variant": t.variant.name, "seed": t.seed, "finished": bool(t.figures)} for t in trials]
        return json.dumps(rows, indent=1)
    return "\n".join(f"{'finished' if trial.figures else 'to do':10}{trial.scoring.name}" for trial in trials)


def _publish(trials: list["Trial"], folder: Path, arguments: argparse.Namespace, stdout: TextIO) -> None:
    from recorder.report import new_report_path
    from recorder.sweeping.outputs import ranking_json, ranking_table, write_csv, write_html
    from recorder.sweeping.ranking import rank

    entries, page = rank(trials), new_report_path("ranking", folder)
    write_html(page, f"Sweep: {arguments.file.stem}", entries)
    write_csv(page.with_suffix(".csv"), entries)
    if arguments.json:
        print(json.dumps(ranking_json(entries, folder), indent=1, default=str, skipkeys=True), file=stdout)
    else:
        print_table(*ranking_table(entries), text_columns=2, file=stdout)
    if failed := sum(trial.error is not None for trial in trials):
        note(f"{failed} of {len(trials)} trials failed. The same command will try them again.")
    note(f"Report: {page}\nTable:  {page.with_suffix('.csv')}")


if __name__ == "__main__":
    run(main)
