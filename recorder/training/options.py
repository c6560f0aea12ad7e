"""The command-line options that `recorder.train` and `recorder.dagger` share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from msgs import UserError
from recorder.training.recipe import Recipe, load_recipe, refuse_new_shape, shipped_recipes
from recorder.training.recipe_file import parse_change

if TYPE_CHECKING:
    from recorder.data import Recording

RECORDINGS = Path("recordings")


def add_training_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    data = "sessions, simulator folders or zips; DATA@:4100 takes some rows (default: recordings/)"
    add("data", nargs="*", metavar="DATA", help=data)
    add("--recipe", default="default", metavar="NAME", help=f"{', '.join(shipped_recipes())} or a YAML file")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change the recipe: fitting.epochs=3")
    add("--seed", type=_seed, default=0, metavar="N", help="the same seed gives the same model (default: 0)")
    add("--json", action="store_true", help="print the result as JSON")


def recipe_of(arguments: argparse.Namespace, fine_tuning: bool) -> Recipe:
    changes = dict(map(parse_change, arguments.set))
    if fine_tuning:
        refuse_new_shape(changes)
    return load_recipe(arguments.recipe, changes)


def take_overrides(*lists: list[str]) -> list[str]:
    """Remove the words that change the graph from lists of names, wherever the user typed them."""
    overrides = [word for words in lists for word in words if ":=" in word]
    for words in lists:
        words[:] = [word for word in words if word not in overrides]
    return overrides


def recordings_of(arguments: argparse.Namespace) -> list["Recording"]:
    from recorder.data import open_recordings

    if not arguments.data and not RECORDINGS.is_dir():
        raise UserError(
            "There is no recordings/ folder here: run `python -m launch record.yaml`, or name the data."
        )
    return open_recordings(arguments.data or [RECORDINGS])


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise argparse.ArgumentTypeError(f"must be a whole number from 0 to {2**31 - 1}, not {text}")
    return int(text)
