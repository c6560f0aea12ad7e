"""The HTML report of an evaluation."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from markupsafe import Markup

from launch.cli import progress
from launch.offline import Pilot
from msgs.images import decode_image
from recorder.report import gallery, heading, paragraph, picture, section, table, write_report
from recorder.scoring.courses import MOMENTS, Moment, Result, TrackCourse
from recorder.scoring.drawings import trace, track_map
from recorder.scoring.rows import by_driver, table_of
from recorder.scoring.saliency import first_answer, overlay, saliency
from recorder.scoring.score import SECONDS_PER_INTERVENTION

KEY = (
    "An intervention puts the car back after it has left the road, or a recorded path. "
    f"Autonomy charges {SECONDS_PER_INTERVENTION:g} s for each. Offset is the mean distance from the road's "
    "middle, or from the recorded path. Steering /s is its mean change in a second: less is smoother. "
    "Error, In bends and Same way compare the model with the driver on a recording's own frames."
)
_UNFOLDED_DRIVES = 4


def write_page(path: Path, results: Sequence[Result], command: str) -> None:
    blocks = [paragraph(command), table(*table_of(results)), paragraph(KEY)]
    with progress() as bar:
        for own in bar.track(by_driver(results), description="Writing the report"):
            blocks += [heading(own[0].driver.name), *_worst_moments(own), *_drives(own)]
    write_report(path, "Evaluation", blocks)


def _drives(results: Sequence[Result]) -> Iterator[Markup]:
    worst_first = sorted(results, key=lambda result: -result.score.interventions)
    for rank, result in enumerate(worst_first):
        course, count = result.course, result.score.interventions
        if isinstance(course, TrackCourse):
            drawings = [track_map(result, course.track), trace(result, "the road's middle")]
        else:
            drawings = [trace(result, "the recorded path")]
        blocks = [gallery(drawings)]
        if places := [course.where(step) for step in result.score.steps if step.intervention]:
            blocks.append(paragraph(f"Put back at, from the start: {', '.join(places)}."))
        title = f"{course.name}: {count} intervention{'s' * (count != 1)}"
        yield section(title, blocks, folded=rank >= _UNFOLDED_DRIVES)


def _worst_moments(results: Sequence[Result]) -> list[Markup]:
    """Interventions first, and each source's worst before any source's second."""
    ranked = [
        ((not moment.step.intervention, rank, -abs(moment.step.offset)), result, moment)
        for result in results
        for rank, moment in enumerate(result.moments)
    ]
    chosen = sorted(ranked, key=lambda entry: entry[0])[:MOMENTS]
    if not chosen:
        return []
    with results[0].driver.pilot() as pilot:
        blocks = [block for _, result, moment in chosen for block in _moment(result, moment, pilot)]
    return [section("Worst moments", blocks)]


def _moment(result: Result, moment: Moment, pilot: Pilot) -> list[Markup]:
    step, earlier = moment.step, moment.earlier
    side = "right" if step.offset > 0 else "left"
    pictures = [picture(moment.earlier_jpeg, f"Just before: it steered {earlier.steering:+.2f}.")]
    if answer := first_answer(pilot, earlier.speed):
        image = decode_image(moment.earlier_jpeg)
        changes = saliency(image, answer)
        caption = f"Saliency: blurring the brightest patch moves that by {changes.max():.2f}."
        pictures.append(picture(overlay(image, changes), caption))
    pictures.append(
        picture(moment.jpeg, f"{abs(step.offset):.1f} m to the {side}: it steered {step.steering:+.2f}.")
    )
    title = f"{result.course.name}, {result.course.where(step)}" + ": intervention" * step.intervention
    return [heading(title, 4), gallery(pictures)]
