import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from msgs import UserError
from nodes.sim.track import expand_tracks, load_track

SEEDS = st.integers(0, 10**20)


@given(SEEDS)
@example(90836)  # A stretch begins in the last metres of the lap.
def test_every_random_track_is_long_and_bends_tightly_both_ways(seed):
    track = load_track(f"random:{seed}")
    # Measured afresh from the points, over chords of about 2 m.
    chords = np.roll(track.line, -4) - track.line
    bends = np.angle(np.roll(chords, -4) / chords) / abs(chords)
    assert abs(np.diff(track.line)).sum() >= 800
    assert bends.max() > 1 / 30 and bends.min() < -1 / 30
    assert abs(track.grades).max() < 0.2


def test_random_tracks_vary():
    plans = [load_track(f"random:{seed}").plan for seed in range(20)]
    assert len({plan.corners for plan in plans}) == 20
    assert np.ptp([plan.width for plan in plans]) > 2
    assert np.ptp([plan.look.road[1] for plan in plans]) > 50
    assert np.ptp([plan.look.brightness for plan in plans]) > 0.25
    assert len({plan.look.centre_line for plan in plans}) >= 3


def test_the_lake_has_the_real_tracks_length_and_bends():
    lake = load_track("lake")
    assert lake.length == pytest.approx(1137, abs=2)
    for station, radius in (540, 65), (855, 28), (992, -23), (1115, 40):
        assert 1 / lake.curvatures[lake.index(station)] == pytest.approx(radius, rel=0.1)


@given(st.floats(-2000, 3000), st.floats(-4, 4), st.booleans())
def test_a_place_is_found_where_it_was_put(station, offset, reverse):
    track = load_track("jungle", reverse)
    assert track.locate(track.place(station, offset), near=station + 5) == pytest.approx(
        (station, offset), abs=0.2
    )


def test_the_reverse_track_is_the_same_road_with_its_sides_swapped():
    forward, reverse = load_track("lake"), load_track("lake", reverse=True)
    assert reverse.place(reverse.start) == pytest.approx(forward.place(forward.start))
    assert reverse.place(-850, 2) == pytest.approx(forward.place(850, -2))
    assert forward.has("dirt")[:, forward.index(850)].tolist() == [False, True]
    assert reverse.has("dirt")[:, reverse.index(-850)].tolist() == [True, False]


def test_ranges_of_seeds_are_written_out():
    assert expand_tracks(["lake", " random:9-11"]) == ["lake", "random:9", "random:10", "random:11"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["jungel"], "Did you mean 'jungle'"),
        (["random"], "whole number"),
        (["random:-1"], "whole number"),
        (["random:7-3"], "lower seed to a higher"),
        (["random:0-99999999999"], "at most 10000"),
        (["missing.yaml"], "no track file"),
        ([], "at least one"),
    ],
)
def test_a_wrong_name_is_explained(names, message):
    with pytest.raises(UserError, match=message):
        expand_tracks(names)
