"""Turn a model saved by any Keras into a Tiller model. Code stored in the file is never run."""

import argparse
import hashlib
import json
import math
import re
from pathlib import Path
from typing import Any, get_args

import msgspec

from launch.cli import note, run
from msgs import UserError
from msgs.images import HEIGHT, WIDTH
from nodes.model.archive import check_new_model
from nodes.model.card import Card, Stage
from nodes.model.file import command_text, converted_path, has_card
from nodes.preprocessing import Colour, Interpolation, Preprocessing

EXAMPLE = 'example: python -m recorder.convert model.h5 --rows 60:140 --size 200x66 --lambda "x/127.5-1"'


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recorder.convert", description=__doc__, epilog=EXAMPLE)
    add = parser.add_argument
    add("source", type=Path, help="a .h5, .json or .keras file")
    add("--out", type=Path, metavar="MODEL.keras", help="a new file (default: models/NAME-tiller.keras)")
    add("--weights", type=Path, metavar="FILE", help="default: the source, or the .h5 beside a .json source")
    add("--json", action="store_true", help="print the result as JSON")
    add = parser.add_argument_group(
        "what the model's drive.py did to each RGB frame, in this order"
    ).add_argument
    add("--rows", type=span, default=":", metavar="A:B", help="rows kept, as in 60:140 or 60:-25")
    add("--columns", type=span, default=":", metavar="A:B", help="columns kept")
    add("--colour", "--color", type=str.lower, choices=get_args(Colour), default="rgb")
    add("--size", type=size, metavar="WIDTHxHEIGHT", help="the size after resizing")
    add(
        "--interpolation",
        choices=get_args(Interpolation),
        default="linear",
        help="default: linear, as in OpenCV",
    )
    add("--blur", type=int, default=0, metavar="PIXELS", help="the side of a Gaussian blur")
    add("--scale", type=number, default=1.0, help="what pixels were multiplied by, as in 1/255")
    add("--offset", type=number, default=0.0, help="what was then added")
    add(
        "--then",
        metavar="EXPRESSION",
        help='anything after that, written as for --lambda: "x[:, 20:, :, 1:2]"',
    )
    add = parser.add_argument_group("the network").add_argument
    add(
        "--lambda",
        dest="lambdas",
        action="append",
        default=[],
        metavar="EXPRESSION",
        help='what a Lambda layer did, as in "x/255-0.5"; once for each, in order',
    )
    add("--output", type=int, metavar="N", help="which of several outputs is the steering, from 0")
    add("--gain", type=number, default=1.0, help="what the output was multiplied by to steer from -1 to 1")
    options = parser.parse_args()

    result = convert(options)
    if options.json:
        print(json.dumps(result))
    else:
        drive = command_text("python", "-m", "launch", "drive.yaml", f"model:={result['model']}")
        print(f"Wrote {result['model']}, with {result['parameters']:,} parameters. Drive it with:\n  {drive}")


def span(text: str) -> tuple[int, int | None]:
    first, last = text.split(":")
    return int(first or 0), int(last) if last else None


def size(text: str) -> tuple[int, int]:
    width, height = map(int, re.split("[xX,]", text))
    return width, height


def number(text: str) -> float:
    numerator, _, denominator = text.partition("/")
    value = float(numerator) / (float(denominator or 1) or math.nan)
    if not math.isfinite(value):
        raise ValueError(text)
    return value


def convert(options: argparse.Namespace) -> dict[str, Any]:
    from recorder.foreign.source import open_source

    out = options.out or converted_path(options.source)
    check_new_model(out)
    if has_card(options.source):
        raise UserError(f"{options.source} is a Tiller model already.")
    source = open_source(options.source, options.weights)
    preprocessing = stated_preprocessing(options)
    # The shape that --then makes is known only once it is built.
    source.accept(options.lambdas, None if options.then else preprocessing.shape)

    note(f"Rebuilding {source.path} ...")
    from nodes.model.network import save_model
    from recorder.foreign.rebuild import rebuild

    network = rebuild(source, preprocessing.shape, options.then, options.output, options.gain)
    with source.weights_path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    origin = {"source": source.path.name, "sha256": digest, "keras_version": source.keras_version}
    origin |= {name: getattr(options, name) for name in ("then", "lambdas", "output", "gain")}
    stage = Stage.of(preprocessing)
    if not (litert := save_model(network, Card(preprocessing=[stage], origin=origin), out)):
        note("LiteRT cannot run this network, so it will drive through TensorFlow, which is slower.")
    result = {"model": str(out), "parameters": network.count_params(), "litert": litert}
    return result | {"preprocessing": stage.params, "origin": origin}


def stated_preprocessing(options: argparse.Namespace) -> Preprocessing:
    stated = {name: getattr(options, name) for name in Preprocessing.__struct_fields__ if name in options}
    for name, limit in ("rows", HEIGHT), ("columns", WIDTH):
        first, last = stated[name]
        stated[name] = [end + limit if end < 0 else end for end in (first, limit if last is None else last)]
    try:
        return msgspec.convert(stated, Preprocessing)
    except msgspec.ValidationError as error:
        raise UserError(f"That preprocessing is not possible: {error}.") from None


if __name__ == "__main__":
    run(main)
