import collections

import pytest

from msgs import Telemetry, UserError
from nodes.control.cruise import Cruise
from nodes.sim.expert import Expert
from nodes.sim.teacher import Bearings, Demonstrator, Rescuer
from nodes.sim.track import load_track
from nodes.sim.world import World
from recorder.data import open_recordings
from tests.commands import run

FRAME = 1 / 15


def lap(track, teacher, executed=lambda wish: wish.value, late=0):
    """Each frame's wish and the car's offset, over a lap at top speed that must stay on the road."""
    world, cruise, frames = World(track), Cruise(0.15, 0.08), []
    queue = collections.deque([0.0] * late)
    while not (car := world.telemetry()).truth.laps:
        wish = teacher.steer(Bearings(track, car.truth), FRAME)
        frames.append((wish, world.offset))
        queue.append(executed(wish))
        world.step(queue.popleft(), cruise.throttle(30, car.speed, world.time), FRAME)
        assert not world.off_road
    return frames


@pytest.mark.parametrize("name", ["lake", "mountain", "jungle", "random:1"])
def test_normal_driving_keeps_to_the_middle(name):
    frames = lap(load_track(name), Demonstrator(0, seed=0))
    assert max(abs(offset) for _, offset in frames) < 0.5
    assert all(wish.mode == "normal" and wish.label == wish.value for wish, _ in frames)


@pytest.mark.parametrize("share", [0.1, 0.3, 0.7, 1.0])
def test_recovery_takes_its_share_and_drifting_is_never_labelled(share):
    frames = lap(load_track("jungle", reverse=True), Demonstrator(share, seed=1))
    assert all((wish.label is None) == (wish.mode == "drift") for wish, _ in frames)
    modes = collections.Counter(wish.mode for wish, _ in frames)
    assert modes["recovery"] / (modes["recovery"] + modes["normal"]) == pytest.approx(share, abs=0.04)
    offsets = [offset for wish, offset in frames if wish.mode == "recovery"]
    assert min(offsets) < -1 and max(offsets) > 1


@pytest.mark.parametrize("seed", range(6))
def test_drifting_stays_on_the_road_even_with_late_commands(seed):
    frames = lap(load_track(f"random:{seed}", reverse=seed % 2 == 1), Demonstrator(1, seed), late=2)
    assert max(abs(offset) for _, offset in frames) > 1.5


@pytest.mark.parametrize("learner", [0.0, 0.3, -0.3])
def test_a_takeover_saves_a_driver_who_holds_the_wheel_still(learner):
    frames = lap(
        load_track("lake"), Rescuer(), lambda wish: wish.value if wish.mode == "recovery" else learner
    )
    assert {wish.mode for wish, _ in frames} == {"normal", "recovery"}


def test_the_expert_refuses_a_simulator_that_gives_no_position():
    expert = Expert()
    expert.setup()
    with pytest.raises(UserError, match="only drive the built-in simulator"):
        expert.on_telemetry(Telemetry(speed=0))


def test_the_expert_records_a_users_own_track(tmp_path):
    corners = "".join(f"- {{x: {x}, y: {y}, radius: 20}}\n" for x, y in [(0, 0), (50, 0), (50, 50), (0, 50)])
    (tmp_path / "piste é.yaml").write_text(f"like: jungle\ncorners:\n{corners}", encoding="utf-8")
    arguments = "track:=piste é.yaml", "laps:=1", "direction:=forward"
    result = run("launch", "record.yaml", *arguments, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    (recording,) = open_recordings([tmp_path / "recordings"])
    assert recording.has(0, "left") and recording.has(0, "right")
    assert recording.steering[recording.trainable].mean() < -0.15  # Every corner turns left.
