"""How well a classifier names labelled pictures."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nodes.signs.classifier import Classifier
from recorder.signs.data import Split

WORST = 30


@dataclass
class ClassScore:
    number: int
    name: str
    images: int
    precision: float | None  # None if it was never the answer.
    recall: float | None  # None if it has no pictures.


@dataclass
class Mistake:
    row: int
    image: str | None
    truth: str
    answer: str
    probability: float


@dataclass
class Score:
    accuracy: float
    images: int
    wrong: int
    classes: list[ClassScore]
    confusion: list[list[int]]  # A row for each true class, and a column for each answer.
    mistakes: list[Mistake]  # The most confident first.


def score(classifier: Classifier, split: Split) -> Score:
    """Every picture shows a sign, so the answer is the likeliest name, even if 'not a sign' is likelier."""
    names = classifier.names
    chances = np.stack([classifier(picture) for picture in split.pictures(classifier.preparation.size)])
    answers, confidence = chances.argmax(axis=1), chances.max(axis=1)
    confusion = np.zeros((len(names), len(names)), int)
    np.add.at(confusion, (split.labels, answers), 1)
    totals = zip(
        names,
        confusion.diagonal().tolist(),
        confusion.sum(1).tolist(),
        confusion.sum(0).tolist(),
        strict=True,
    )
    classes = [
        ClassScore(number, name, shown, right / given if given else None, right / shown if shown else None)
        for number, (name, right, shown, given) in enumerate(totals)
    ]
    wrong = sorted(np.flatnonzero(answers != split.labels).tolist(), key=lambda row: -confidence[row])
    mistakes = [
        Mistake(
            row,
            str(source) if isinstance(source := split.sources[row], Path) else None,
            names[split.labels[row]],
            names[answers[row]],
            float(confidence[row]),
        )
        for row in wrong[:WORST]
    ]
    return Score(1 - len(wrong) / len(split), len(split), len(wrong), classes, confusion.tolist(), mistakes)


def headline(score: Score) -> str:
    return f"Accuracy {score.accuracy:.2%}: {score.wrong:,} of {score.images:,} images wrong."


def class_rows(score: Score) -> list[tuple[int, str, str, str, str]]:
    """Number, name, images, precision and recall, for each class that was shown or answered."""

    def percent(share: float | None) -> str:
        return "-" if share is None else f"{share:.1%}"

    return [
        (each.number, each.name, f"{each.images:,}", percent(each.precision), percent(each.recall))
        for each in score.classes
        if each.images or each.precision is not None
    ]


def as_text(score: Score) -> str:
    rows = [("", "Class", "Images", "Precision", "Recall"), *class_rows(score)]
    width = max(len(row[1]) for row in rows)
    lines = ["{:>2} {:{width}} {:>7} {:>9} {:>7}".format(*row, width=width) for row in rows]
    return "\n".join([*lines, "", headline(score)])
