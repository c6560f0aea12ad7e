"""Train a steering model on recordings.

With no arguments it reads recordings/ and writes a new model under models/, with a report beside it.
After Ctrl-C, the same command goes on from the last whole epoch. Words such as preprocess.colour:=yuv
change the graph, as they do for `python -m launch`.
"""

import argparse
import json
from pathlib import Path

from launch.cli import run
from recorder.terminal import reserve_stdout
from recorder.training.options import add_training_options, recipe_of, recordings_of, take_overrides
from recorder.training.recipe import RECIPES, shipped_recipes


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m recorder.train", description=__doc__)
    add_training_options(parser)
    add = parser.add_argument
    add("--init", metavar="MODEL", help="fine-tune this file or shipped, keeping its preprocessing")
    add("--old", nargs="+", action="extend", default=[], metavar="DATA", help="earlier data to mix in")
    add("--graph", default="drive.yaml", metavar="FILE", help="the graph whose nodes make the tensors")
    add("--out", type=Path, metavar="PATH", help="the new .keras file (default: a new name under models/)")
    add("--show-recipe", choices=shipped_recipes(), metavar="NAME", help="print a recipe to copy, and stop")
    return parser


def main() -> None:
    arguments = parser().parse_intermixed_args()
    if arguments.show_recipe:
        print((RECIPES / f"{arguments.show_recipe}.yaml").read_text("utf-8"), end="")
        return

    from recorder.data import open_recordings
    from recorder.training.outputs import new_model_path

    stdout = reserve_stdout()
    recipe = recipe_of(arguments, fine_tuning=arguments.init is not None)
    new_model_path(recipe.name, arguments.out)  # A taken name is refused before the slow import.
    overrides = take_overrides(arguments.data, arguments.old)
    recordings = recordings_of(arguments)
    old = open_recordings(arguments.old) if arguments.old else []

    from recorder.training.trainer import train

    options = {name: getattr(arguments, name) for name in ("out", "seed", "init", "graph")}
    result = train(recordings, recipe, old=old, overrides=overrides, **options)
    kept, figures = result.history.best + 1, result.figures
    if arguments.json:
        files = {"model": str(result.model), "report": str(result.report)}
        print(json.dumps({**files, "epoch": kept, **figures}), file=stdout)
    else:
        print(
            f"Kept epoch {kept}, with a validation loss of {figures['validation_loss']:.4f} "
            f"(never steering: {figures['validation_loss_never_steering']:.4f}).\n"
            f"Model:  {result.model}\nReport: {result.report}",
            file=stdout,
        )


if __name__ == "__main__":
    run(main)
