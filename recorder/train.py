"""Train a steering model on recordings.

With no arguments it reads recordings/ and writes a new model under models/, with a report beside it.
After Ctrl-C, the same command goes on from the last whole epoch.
"""

import argparse
import json
from pathlib import Path

from launch.cli import run
from msgs import UserError
from nodes.yaml_file import parse_yaml
from recorder.training.outputs import new_model_path
from recorder.training.recipe import RECIPES, load_recipe, shipped_recipes


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m recorder.train", description=__doc__)
    add = parser.add_argument
    add(
        "data",
        nargs="*",
        metavar="DATA",
        help="sessions, simulator folders or zips; DATA@:4100 takes some rows",
    )
    add("--recipe", default="default", metavar="NAME", help=f"{', '.join(shipped_recipes())} or a YAML file")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change the recipe: fitting.epochs=3")
    add("--show-recipe", choices=shipped_recipes(), metavar="NAME", help="print a recipe to copy, and stop")
    add("--init", type=Path, metavar="MODEL", help="fine-tune this model, keeping its preprocessing")
    add("--old", nargs="+", default=[], metavar="DATA", help="earlier data to mix in, so it is not forgotten")
    add(
        "--graph", default="drive.yaml", metavar="FILE", help="the graph whose nodes turn frames into tensors"
    )
    add("--out", type=Path, metavar="PATH", help="the new .keras file (default: a new name under models/)")
    add("--seed", type=int, default=0, metavar="N", help="the same seed gives the same model (default: 0)")
    add("--json", action="store_true", help="print the result as JSON")
    return parser


def main() -> None:
    arguments = parser().parse_intermixed_args()
    if arguments.show_recipe:
        print((RECIPES / f"{arguments.show_recipe}.yaml").read_text("utf-8"), end="")
        return
    if not 0 <= arguments.seed < 2**32:
        raise UserError(f"The seed must be from 0 to {2**32 - 1}, not {arguments.seed}.")
    recipe = load_recipe(arguments.recipe, dict(map(_setting, arguments.set)))
    new_model_path(recipe.name, arguments.out)  # A taken name is refused before the slow imports.
    overrides = [word for word in arguments.data if ":=" in word]
    sources = [word for word in arguments.data if word not in overrides]
    if not sources and not Path("recordings").is_dir():
        raise UserError(
            "There is no recordings/ folder here: run `python -m launch record.yaml`, or name the data."
        )

    from recorder.data import open_recordings

    recordings = open_recordings(sources or ["recordings"])
    old = open_recordings(arguments.old) if arguments.old else []

    from recorder.training.trainer import train

    options = {name: getattr(arguments, name) for name in ("out", "seed", "init", "graph")}
    result = train(recordings, recipe, old=old, overrides=overrides, **options)
    kept, figures = result.history.best + 1, result.figures
    if arguments.json:
        print(
            json.dumps({"model": str(result.model), "report": str(result.report), "epoch": kept, **figures})
        )
    else:
        print(
            f"Kept epoch {kept}, with a validation loss of {figures['validation_loss']:.4f} "
            f"(never steering: {figures['validation_loss_never_steering']:.4f}).\n"
            f"Model:  {result.model}\nReport: {result.report}"
        )


def _setting(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    if not equals:
        raise UserError(f"--set takes KEY=VALUE, such as fitting.epochs=3, not '{text}'.")
    return key.removesuffix(":"), parse_yaml(value, f"--set {key}")


if __name__ == "__main__":
    run(main)
