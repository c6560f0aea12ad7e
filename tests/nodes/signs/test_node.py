import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from launch.offline import Pilot
from msgs import BadMessage, Frame
from msgs.images import encode_image
from nodes.signs.box import Box
from nodes.signs.finder import find
from nodes.signs.node import SignReader
from nodes.sim.signs import GTSRB_CLASSES
from nodes.sim.track import load_track
from nodes.sim.world import World
from recorder.data import open_recordings
from recorder.scoring.laps import drive_laps
from tests.commands import run
from tests.obedience import Lap


def track_file(folder, side, signs):
    corners = [{"x": x, "y": y, "radius": 35} for x, y in ((0, 0), (side, 0), (side, 80), (0, 80))]
    plan = {"corners": corners, "start": 55, "signs": [{"kind": kind, "at": at} for at, kind in signs]}
    (path := folder / "signposted.yaml").write_text(yaml.safe_dump(plan))
    return str(path)


class Watcher:
    def __init__(self):
        self.node, self.words = SignReader(), []
        self.node.host, self.node.sign.deliver = self, self.words.append
        self.node.setup()

    def status(self, text):
        self.shown = text

    def see(self, jpeg, stamp=None):
        count = len(self.words) + 1
        self.node.receive("frame", Frame(jpeg=jpeg, frame_id=count, stamp=stamp or count / 15))
        return self.words[-1]


@pytest.fixture(scope="module")
def view(tmp_path_factory):
    """The frame from some metres before each kind of sign."""
    signs = [(100 + 45 * index, kind) for index, kind in enumerate(GTSRB_CLASSES)]
    world = World(load_track(track_file(tmp_path_factory.mktemp("track"), 800, signs)))

    def jpeg(kind, metres):
        world.station = next(sign.station for sign in world.track.signs if sign.kind == kind) - metres - 1
        world.put_back()
        return encode_image(world.image())

    return jpeg


@pytest.mark.parametrize("kind", GTSRB_CLASSES)
def test_each_drawn_sign_is_published_from_its_third_frame(view, kind):
    watcher = Watcher()
    words = [watcher.see(view(kind, metres)) for metres in (11, 10, 9)]
    assert [word.number for word in words] == [None, None, GTSRB_CLASSES[kind]]
    assert words[2].ahead == pytest.approx(9, rel=0.25)
    assert words[2].frame_id == 3 and words[2].name in watcher.shown
    assert Box(*words[2].box).middle.real > 200


def test_sightings_must_agree_and_follow_one_another(view):
    watcher, stop, empty = Watcher(), view("stop", 10), view("stop", -3)
    for jpeg in stop, stop, empty, stop, stop, view("limit-20", 10), stop, stop:
        assert watcher.see(jpeg).number is None
    assert watcher.see(stop, stamp=60.0).number is None


def test_a_broken_frame_is_refused_and_still_gets_a_word():
    watcher = Watcher()
    with pytest.raises(BadMessage):
        watcher.see(b"not a picture")
    assert [(word.frame_id, word.number) for word in watcher.words] == [(1, None)]


def test_real_kerbs_are_not_signs(real_data):
    (recording,), watcher = open_recordings([real_data / "lake-excerpt"]), Watcher()
    assert {watcher.see(recording.jpeg(row)).name for row in range(len(recording))} == {""}


@given(st.integers(1, 90), st.integers(1, 90), st.integers(1, 20), st.integers(0, 2**32))
def test_any_picture_gives_boxes_that_can_be_cut(height, width, grain, seed):
    blocks = np.random.default_rng(seed).integers(0, 2, (height, width, 3), np.uint8) * 255
    image = np.ascontiguousarray(blocks.repeat(grain, 0).repeat(grain, 1)[:height, :width])
    for box in find(image):
        assert box.overlap(Box(0, 0, width, height)) > 0
        assert box.cut(image).shape == (box.height, box.width, 3)


def test_the_graph_obeys_signs_and_drives_in_lockstep_as_it_does_in_one_process(tmp_path):
    track = track_file(tmp_path, 180, [(95, "limit-20"), (125, "end-of-limit"), (155, "stop")])
    lap = Lap(load_track(track))

    def command(frame, telemetry):
        answer = pilot(frame, telemetry)
        lap.add(telemetry, pilot.latest["sign"])
        return answer

    with Pilot("signs.yaml") as pilot:
        drive_laps(World(load_track(track)), command)
    assert [verdict[1:] for verdict in lap.verdicts()] == [
        ("limit-20", True),
        ("end-of-limit", True),
        ("stop", True),
    ]
    assert not lap.false

    options = f"track:={track}", "realtime:=false", "dashboard:=false", "record:=true"
    result = run("launch", "signs.yaml", *options, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    (recording,) = open_recordings([tmp_path / "recordings"])
    assert recording.speed[:400] == pytest.approx([speed for _, speed in lap.rows[:400]], abs=0.05)


def test_the_judge_fails_a_car_that_ignores_signs(tmp_path):
    track = load_track(track_file(tmp_path, 180, [(95, "limit-30"), (125, "stop")]))
    world, lap = World(track), Lap(track)
    while world.station < 140:
        world.step(0, 1, 1 / 15)
        lap.add(world.telemetry())
    assert lap.tally() == {("limit-30", False): 1, ("stop", False): 1}
