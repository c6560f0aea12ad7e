import cv2
import numpy as np
import pytest

from nodes.camera import AHEAD_OF_ORIGIN, OFFSETS, road_to_pixels
from nodes.vehicle import pursue
from recorder.data import CAMERAS
from recorder.training.augmentation import Changes, halved
from recorder.training.examples import EXAMPLE
from recorder.training.recipe import Augmentation, Labels

AIM = 7 + 0.5j


def examples(count):
    made = np.zeros(count, EXAMPLE)
    made["aim"], made["camera"], made["mirrored"] = AIM, np.arange(count) % 3, np.arange(count) % 2
    return made


def spot_on_the_aim(camera):
    column, row = road_to_pixels(
        np.array([AIM.real - AHEAD_OF_ORIGIN]), np.array([AIM.imag - OFFSETS[camera]])
    )[0]
    rows, columns = np.mgrid[:160, :320]
    spot = 255 * np.exp(-((rows - row) ** 2 + (columns - column) ** 2) / 6)
    return cv2.cvtColor(spot.astype(np.uint8), cv2.COLOR_GRAY2RGB)


@pytest.mark.parametrize("shrink", [np.asarray, halved])
def test_each_label_steers_for_where_the_aim_appears_in_its_picture(shrink):
    changes = Changes(examples(48), Augmentation(shift=1.5, yaw=14), np.random.default_rng(0))
    ahead, right = (axis.ravel() for axis in np.mgrid[4:9:0.02, -5:5:0.02])
    pixels, labels = road_to_pixels(ahead, right), changes.labels(Labels())
    for index, label in enumerate(labels):
        picture = changes.picture(index, shrink(spot_on_the_aim(CAMERAS[index % 3])), (54, 118))
        moments = cv2.moments(picture[..., 0])
        seen = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
        nearest = np.abs(pixels - seen).sum(axis=1).argmin()
        assert label == pytest.approx(pursue(ahead[nearest] + AHEAD_OF_ORIGIN, right[nearest]), abs=0.02)
    assert labels.std() > 0.3


def test_a_fixed_correction_is_added_for_the_left_camera():
    straight = examples(6)
    straight["aim"] = 10
    labels = Changes(straight, Augmentation(), np.random.default_rng(0)).labels(Labels(side_correction=0.2))
    assert labels == pytest.approx([0, -0.2, -0.2, 0, 0.2, 0.2])  # Every second one is mirrored.


@pytest.mark.parametrize("setting", ["smear", "shadows", "brightness", "colour", "pitch"])
def test_light_and_pitch_change_the_picture_and_not_the_label(setting):
    image = np.random.default_rng(0).integers(0, 255, (160, 320, 3), np.uint8)
    original = image.copy()
    plain, changed = (
        Changes(examples(20), limits, np.random.default_rng(0))
        for limits in (Augmentation(), Augmentation(**{setting: 9 if setting == "pitch" else 0.9}))
    )
    pairs = ([each.picture(n, image, (54, 118))[54:118] for each in (plain, changed)] for n in range(20))
    assert sum(not np.array_equal(*pair) for pair in pairs) >= 10
    assert np.array_equal(plain.labels(Labels()), changed.labels(Labels()))
    assert np.array_equal(image, original)
