"""Improve a model by rounds of DAgger on the built-in simulator.

In each round the model drives, the expert takes over whenever it strays, and training goes on with
those stretches and DATA, which is what the model was trained on. The score is printed after each round.
"""

import argparse
import json
import sys

from launch.cli import positive, run
from recorder.terminal import reserve_stdout
from recorder.training.options import add_training_options, recipe_of, recordings_of, take_overrides


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m recorder.dagger", description=__doc__)
    add_training_options(parser)
    add = parser.add_argument
    add("--model", metavar="MODEL", help="the file to start from, or shipped (default: as drive.yaml)")
    add("--rounds", type=positive, default=3, metavar="N", help="at most this many (default: 3)")
    tracks = "lake, mountain, jungle, random:SEED, random:FIRST-LAST or FILE.yaml (default: lake)"
    add("--track", nargs="+", action="extend", default=[], metavar="NAME", help=tracks)
    add("--direction", choices=("forward", "reverse", "both"), default="both", help="(default: both)")
    add("--laps", type=positive, default=1, metavar="N", help="of each track, each way (default: 1)")
    return parser


def main() -> None:
    arguments = parser().parse_intermixed_args()

    from nodes.model.file import default_model
    from recorder.scoring.drivers import steering_model
    from recorder.training.takeover import Practice, rounds

    stdout = reserve_stdout()
    overrides = take_overrides(arguments.data, arguments.track)
    recipe = recipe_of(arguments, fine_tuning=True)
    practice = Practice(arguments.track or ["lake"], arguments.direction, arguments.laps, overrides)
    model = default_model() if arguments.model is None else steering_model(arguments.model)
    old = recordings_of(arguments)
    rows = []
    for done in rounds(model, old, recipe, practice, arguments.rounds, arguments.seed):
        score = done.score
        row = {"round": done.number, "model": str(done.model), "takeover_frames": done.frames}
        rows.append(row | {key: getattr(score, key) for key in ("interventions", "autonomy", "mean_offset")})
        print(
            f"Round {done.number}: {score.interventions} interventions, {score.autonomy:.1%} autonomy, "
            f"{score.mean_offset:.2f} m from the middle, {done.frames:,} takeover frames: {done.model}",
            file=sys.stderr if arguments.json else stdout,
            flush=True,
        )
    if arguments.json:
        print(json.dumps(rows, indent=1), file=stdout)


if __name__ == "__main__":
    run(main)
