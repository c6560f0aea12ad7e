"""Train a traffic sign classifier, score it, or ask it about photos."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from launch.cli import note, run
from msgs import UserError

if TYPE_CHECKING:
    from nodes.signs.classifier import Classifier

# A command gives its result twice: for --json, and for a person.
Answer = tuple[Any, str]

_DATA = "GTSRB in the official or the Kaggle layout, a folder for each class, or Udacity's train.p and test.p"


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m recorder.signs", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(action: Callable[[argparse.Namespace], Answer], summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(action.__name__, help=summary, description=action.__doc__)
        sub.set_defaults(action=action)
        sub.add_argument("--json", action="store_true", help="print the result as JSON")
        return sub

    add = command(train, "train a new model").add_argument
    add("data", type=Path, metavar="DATA", help=_DATA)
    add("--recipe", default="default", metavar="NAME", help="default, classic or a YAML file")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change the recipe: fitting.epochs=3")
    add(
        "--background",
        nargs="+",
        default=[],
        metavar="RECORDING",
        help="drives without signs, which teach the model what to reject",
    )
    add("--out", type=Path, metavar="PATH", help="the new .keras file (default: a new name under models/)")
    add("--seed", type=int, default=0, metavar="N", help="the same seed gives the same model (default: 0)")

    scoring, asking = (
        command(evaluate, "score a model on the test split"),
        command(predict, "name signs in photos"),
    )
    scoring.add_argument("data", type=Path, metavar="DATA", help=_DATA)
    asking.add_argument("images", nargs="+", type=Path, metavar="IMAGE", help="photos, each of one sign")
    for add in scoring.add_argument, asking.add_argument:
        add("--model", type=Path, metavar="PATH", help="default: the newest in models/, else the shipped one")
        add("--no-report", action="store_true", help="write no report")
        add("--report", type=Path, metavar="PATH", help="the new HTML file (default: a name under reports/)")
    return parser


def train(arguments: argparse.Namespace) -> Answer:
    """Train a new model, validating on whole physical signs, and write a report beside it.

    After Ctrl-C, the same command goes on from the last whole epoch.
    """
    from recorder.signs import trainer
    from recorder.signs.recipe import load_recipe

    recipe = load_recipe(arguments.recipe, arguments.set)
    model, report, figures = trainer.train(
        arguments.data, recipe, arguments.background, arguments.out, arguments.seed
    )
    text = f"Validation accuracy: {figures['validation_accuracy']:.2%}\nModel:  {model}\nReport: {report}"
    return {"model": str(model), "report": str(report), **figures}, text


def evaluate(arguments: argparse.Namespace) -> Answer:
    """Score a model on the test split, or on all of a folder that has no splits."""
    from recorder.signs import pages, scoring
    from recorder.signs.data import Dataset

    report = _report_path(arguments, "signs")
    model, classifier = _load(arguments.model)
    split = Dataset(arguments.data).split_or_all("test").numbered_as(classifier.names, f"The model {model}")
    score = scoring.score(classifier, split)
    if report:
        pages.write_evaluation(report, score, split, model, arguments.data)
    result = {"model": str(model), "report": report and str(report), **vars(score)}
    return result, scoring.as_text(score) + (f"\nReport: {report}" if report else "")


def predict(arguments: argparse.Namespace) -> Answer:
    """Give the five likeliest names for the sign in each photo, and draw them beside it."""
    from recorder.signs import pages, prediction

    report = _report_path(arguments, "signs-predicted")
    model, classifier = _load(arguments.model)
    answers, blocks = [], []
    for path in arguments.images:
        answer, photo = prediction.predict(classifier, path)
        answers.append(answer)
        blocks += pages.prediction_blocks(answer, photo) if report else []
    if report:
        pages.write_predictions(report, blocks)
    result = {"model": str(model), "report": report and str(report), "images": answers}
    return result, "\n".join(map(prediction.as_text, answers)) + (f"\nReport: {report}" if report else "")


def _load(model: Path | None) -> "tuple[Path, Classifier]":
    from nodes.signs.card import SHIPPED_MODEL, default_sign_model
    from nodes.signs.classifier import Classifier

    if model is None:
        model = default_sign_model()
        note(f"Using {'the shipped model' if model == SHIPPED_MODEL else model}.")
    return model, Classifier(model)


def _report_path(arguments: argparse.Namespace, stem: str) -> Path | None:
    from recorder.report import new_report_path

    if arguments.no_report:
        return None
    if arguments.report and arguments.report.exists():
        raise UserError(f"{arguments.report} already exists. Name a new file for the report.")
    return arguments.report or new_report_path(stem)


def main() -> None:
    arguments = parser().parse_args()
    result, text = arguments.action(arguments)
    print(json.dumps(result, default=vars) if arguments.json else text)


if __name__ == "__main__":
    run(main)
