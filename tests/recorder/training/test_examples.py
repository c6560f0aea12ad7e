import numpy as np
import pytest

from msgs import UserError
from recorder.training.examples import MOST_EMPHASIS, gather
from recorder.training.recipe import load_recipe
from tests.recorder.training.drives import numbers_only

DEFAULT = load_recipe()


def test_validation_is_whole_blocks_of_time_from_all_cameras():
    examples = gather([numbers_only(np.zeros(6000))], [], DEFAULT)
    assert not set(examples.validation["row"]) & set(examples.training["row"])
    blocks = examples.held_out_drives(100)
    assert len(blocks) > 1 and all(len(block) >= 100 and len(block.segments()) == 1 for block in blocks)
    assert len(examples.validation) == pytest.approx(3 * 6000 * DEFAULT.data.validation, rel=0.02)


def test_excluded_slow_and_unlabelled_rows_are_never_used():
    rows = np.arange(400)
    label, speed = np.where(rows < 50, np.nan, 0), np.where(rows >= 350, 0.5, 20)
    recording = numbers_only(np.zeros(400), speed, label=label, excluded=(rows >= 100) & (rows < 200))
    examples = gather([recording], [], DEFAULT)
    assert {*examples.training["row"], *examples.validation["row"]} == {*range(50, 100), *range(200, 350)}


def test_pilotnet_mirrors_only_the_centre_camera():
    training = gather([numbers_only(np.zeros(1000))], [], load_recipe("pilotnet")).training
    assert len(training) == 4 * 900
    assert set(training[training["mirrored"]]["camera"]) == {0}


def test_vgg16_splits_fast_rows_by_ninths():
    recording = numbers_only(np.zeros(1800), np.repeat([19.9, 20.0], 900))
    examples = gather([recording], [], load_recipe("vgg16"))
    sizes = len(examples.training) / 2, len(examples.validation), len(examples.test)
    assert sizes == pytest.approx((600, 200, 100), abs=2)


def test_a_centre_only_recording_counts_as_much_as_any_other():
    examples = gather([numbers_only(np.zeros(500), cameras=count) for count in (1, 3)], [], DEFAULT)
    assert examples.chances[examples.training["recording"] == 0].sum() == pytest.approx(0.5)


def test_balance_favours_rare_bends():
    recording = numbers_only([0.0] * 900 + [0.3] * 100)
    shares = []
    for balance in 0, 1:
        examples = gather([recording], [], load_recipe("default", {"data.balance": balance}))
        shares.append(examples.chances[examples.training["row"] >= 900].sum())
    assert shares[0] < 0.12 and shares[1] > 0.4


@pytest.mark.parametrize(
    ("new", "share"), [(1000, 0.6), (20, 20 * MOST_EMPHASIS / (4000 + 20 * MOST_EMPHASIS))]
)
def test_old_data_keeps_its_share_and_a_few_new_rows_do_not_drown_it(new, share):
    examples = gather([numbers_only(np.zeros(new))], [numbers_only(np.zeros(4000))], DEFAULT)
    assert examples.chances[examples.training["recording"] == 0].sum() == pytest.approx(share, abs=0.005)


@pytest.mark.parametrize(
    ("recording", "message"),
    [
        (numbers_only(np.zeros(100), label=np.full(100, np.nan)), "nothing to learn from"),
        (numbers_only(np.zeros(100), speed=0), "nothing to learn from"),
        (numbers_only(np.zeros(3)), "too few"),
    ],
)
def test_useless_data_is_refused(recording, message):
    with pytest.raises(UserError, match=message):
        gather([recording], [], DEFAULT)
