import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from msgs import UserError
from nodes.sim.track import load_track
from nodes.sim.world import World
from tests.commands import ROOT


def corners(*places, **more):
    return [{"x": x, "y": y, **more} for x, y in places]


SQUARE = corners((0, 0), (100, 0), (100, 100), (0, 100))


def load(folder, reverse=False, **content):
    path = folder / "track.yaml"
    path.write_text(yaml.safe_dump({"corners": SQUARE} | content), encoding="utf-8")
    return load_track(str(path), reverse)


def test_the_manuals_example_works(tmp_path):
    manual = (ROOT / "docs" / "simulator.md").read_text(encoding="utf-8")
    track = load(tmp_path, **yaml.safe_load(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1]))
    assert [sign.kind for sign in track.signs] == ["limit-30", "end-of-limit"]
    assert World(track).image().std() > 20


def test_corners_are_rounded_by_their_radius(tmp_path):
    assert load(tmp_path).length == pytest.approx(4 * 40 + 2 * 3.1416 * 30, abs=1)


def test_repeating_the_first_corner_changes_nothing(tmp_path):
    assert load(tmp_path, corners=SQUARE + corners((0, 0))).length == load(tmp_path).length


def test_a_look_changes_only_what_it_names(tmp_path):
    look = load(tmp_path, like="jungle", look={"road": [1, 2, 3]}).plan.look
    assert (look.road, look.centre_line) == ((1, 2, 3), "dashed")


def test_listed_signs_face_one_way(tmp_path):
    signs = [{"kind": "stop", "at": 60}, {"kind": "yield", "at": 100, "facing": "reverse"}]
    (forward,), (reverse,) = (
        load(tmp_path, signs=signs).signs,
        (back := load(tmp_path, True, signs=signs)).signs,
    )
    assert (forward.station, forward.gtsrb_class) == (60, 14)
    assert (reverse.station, reverse.gtsrb_class) == (pytest.approx(back.length - 100), 13)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"widht": 8}, "Did you mean 'width'"),
        ({"look": {"tres": 1}}, "Did you mean 'trees'"),
        ({"like": "jungel"}, "Did you mean 'jungle'"),
        ({"stretches": [{"kind": "curb", "from": 0, "to": 9}]}, "Did you mean 'kerb'"),
        ({"signs": [{"kind": "stopp", "at": 9}]}, "Did you mean 'stop'"),
        ({"version": 2}, "version"),
        ({"width": 40}, "<= 14.*width"),
        ({"width": "7,5"}, "width"),
        ({"width": float("nan")}, "width"),
        ({"start": 500}, "beyond the end of the lap, at 348 m"),
        ({"stretches": [{"kind": "kerb", "from": 900, "to": 9}]}, "900 m is beyond"),
        ({"corners": SQUARE[:2]}, ">= 3"),
        ({"corners": corners((0, 0), (40, 0), (40, 99), (0, 99))}, "too close"),
        ({"corners": corners((0, 0), (100, 0), (200, 0))}, "too close"),
        ({"corners": corners((0, 0), (300, 200), (300, 0), (0, 200), radius=15)}, "crosses itself"),
        ({"corners": corners((0, 0), (5000, 0), (0, 5000))}, "at most 4000 m long"),
        ({"corners": [*SQUARE[:3], SQUARE[3] | {"height": 60}]}, "the limit is 30%"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, message):
    with pytest.raises(UserError, match=f"track.yaml.*{message}"):
        load(tmp_path, **content)


@settings(max_examples=12)
@given(
    width=st.sampled_from([5, 14]),
    look=st.fixed_dictionaries(
        dict.fromkeys(["shoulder", "verge_width"], st.sampled_from([0, 4]))
        | dict.fromkeys(["trees", "shadows", "fog", "bare"], st.sampled_from([0, 1]))
        | {"hills": st.sampled_from([0, 60]), "sun_elevation": st.sampled_from([10, 90])}
    ),
    kinds=st.sets(st.sampled_from(["bridge", "dirt", "cliff", "drop", "water", "kerb", "rail", "posts"])),
)
def test_the_tightest_track_can_be_drawn_at_the_limits_of_its_look(tmp_path_factory, width, look, kinds):
    stretches = [{"kind": kind, "from": 0, "to": 999, "side": "left"} for kind in sorted(kinds)]
    ring = corners((0, 0), (24, 0), (24, 24), (0, 24), radius=12)
    world = World(
        load(tmp_path_factory.mktemp("track"), corners=ring, width=width, look=look, stretches=stretches)
    )
    for _ in range(3):
        assert world.image()[:130].std() > 3
        world.step(0, 1, 4)
