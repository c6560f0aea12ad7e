import contextlib
import re
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import psutil
import pytest

from launch.graph import Member
from launch.runner import Runner
from msgs import Command, Frame, RecordControl
from msgs.session import SessionReader
from recorder.data import read_recordings
from recorder.nodes.record import Recorder
from tests.commands import ENVIRONMENT, command_line
from tests.recorder.samples import exchange, jpeg, needs_limits, run_limited, steering_at

STAND_INS = Path(__file__).with_name("stand_ins.py")


class Bench(Runner):
    """A recorder in this process."""

    def __init__(self, folder, **parameters):
        node = Recorder(folder=folder, **parameters)
        ports = [{port: port for port in group} for group in (node.inputs, node.outputs)]
        super().__init__([Member("recorder", "Recorder", "test", node, *ports, set())])

    def drive(self, numbers, **options):
        for frame, command in (exchange(number, **options) for number in numbers):
            seen = self.feed({"frame": frame, "command": command})
        return seen.get("record_status")

    def order(self, action, since=None):
        return self.feed({"record_control": RecordControl(action=action, since=since)})["record_status"]


def saved(folder):
    (recording,) = read_recordings(folder)
    return recording, np.round((recording.time - 100) * 10).astype(int)


def test_who_drove_decides_what_is_kept_and_labelled(tmp_path):
    for keep, expected in ("all", [0, 1, 3, 4]), ("labelled", [0, 3]):
        with Bench(tmp_path / keep, keep=keep) as bench:
            bench.drive([0], driver="person")
            bench.drive([1], driver="model")
            bench.drive([2], mode="drift")
            bench.drive([3], mode="recovery")
            status = bench.drive([4], driver=None)
        recording, numbers = saved(tmp_path / keep)
        assert numbers.tolist() == expected
        assert recording.label[recording.trainable].tolist() == [steering_at(0), steering_at(3)]
        assert (status.frames, status.recovery, sum(status.histogram)) == (len(expected), 1, 2)


@pytest.mark.parametrize(("rate", "expected"), [(15, 120), (14, 120), (60, 30)])
def test_at_most_fifteen_frames_a_second_are_kept(tmp_path, rate, expected):
    with Bench(tmp_path) as bench:
        bench.drive(range(120), rate=rate)
    assert len(saved(tmp_path)[0]) == pytest.approx(expected, abs=rate > 15)


def test_frames_and_commands_pair_up_in_either_order_and_losses_are_told(tmp_path):
    frames, commands = zip(*map(exchange, range(4)), strict=True)
    with Bench(tmp_path) as bench:
        for message in commands[0], frames[0], frames[1], commands[2], frames[3], commands[3]:
            bench.feed({type(message).__name__.lower(): message})
    assert saved(tmp_path)[1].tolist() == [0, 3]
    assert "lost 1 by falling behind" in bench.summaries[0]


def test_a_clock_that_starts_again_starts_a_new_session(tmp_path):
    with Bench(tmp_path) as bench:
        bench.drive([*range(5), *range(3)])
    assert sorted(map(len, read_recordings(tmp_path))) == [3, 5]


def test_pause_and_start(tmp_path):
    with Bench(tmp_path, paused=True) as bench:
        status = bench.drive(range(5))
        assert (status.recording, status.session, list(tmp_path.iterdir())) == (False, None, [])
        assert not bench.order("discard").can_restore
        assert bench.order("start").recording
        bench.drive(range(5, 8))
        status = bench.order("pause")
        bench.drive(range(8, 12))
    recording, numbers = saved(tmp_path)
    assert (numbers.tolist(), status.session) == ([5, 6, 7], str(recording.path))


def test_discards_are_marks_that_can_be_undone_one_by_one(tmp_path):
    def kept(status):
        recording, numbers = saved(tmp_path)
        assert (status.frames, status.discarded) == (recording.trainable.sum(), recording.excluded.sum())
        assert status.histogram == np.histogram(recording.label[recording.trainable], 21, (-1, 1))[0].tolist()
        return numbers[recording.trainable].tolist()

    with Bench(tmp_path) as bench:
        session = Path(bench.drive(range(120)).session)
        before = session.read_bytes()
        assert kept(bench.order("discard")) == [*range(70)]
        assert kept(bench.order("discard")) == [*range(20)]
        assert session.read_bytes() == before
        assert kept(bench.drive(range(120, 130))) == [*range(20), *range(120, 130)]
        assert kept(bench.order("discard")) == [*range(20)]
        assert kept(bench.order("restore")) == [*range(20), *range(120, 130)]
        assert kept(bench.order("restore")) == [*range(70), *range(120, 130)]
        assert kept(status := bench.order("restore")) == [*range(130)]
        assert not status.can_restore
        assert not bench.order("discard", since=exchange(129)[0].stamp).can_restore
        assert kept(bench.order("discard", since=exchange(9)[0].stamp)) == [*range(10)]
        assert kept(bench.order("restore")) == [*range(130)]


def test_each_frame_is_in_the_file_before_the_next_is_taken(tmp_path):
    with Bench(tmp_path) as bench:
        for number in range(5):
            bench.drive([number])
            assert saved(tmp_path)[0].jpeg(number) == jpeg(number)


def test_memory_stays_flat_over_half_a_million_frames(tmp_path):
    bench = Bench(tmp_path)
    recorder = bench.members[0].node
    recorder.record_status.deliver = lambda status: None
    for number in range(500_000):
        if number == 400_000:  # Traced, as the size of a process that other tests have used is noise.
            tracemalloc.start()
        elif number == 420_000:  # By now, whatever is bounded has been replaced under the trace.
            settled = tracemalloc.get_traced_memory()[0]
        recorder.on_frame(Frame(frame_id=number, stamp=number / 15))
        recorder.on_command(Command(frame_id=number, stamp=number / 15, steering=0, throttle=0))
    growth = tracemalloc.get_traced_memory()[0] - settled
    tracemalloc.stop()
    bench.close()
    (session,) = tmp_path.iterdir()
    assert sum(1 for _ in SessionReader(session)) == 1_000_000
    session.unlink()
    assert growth < 320_000  # Under four bytes a frame.


def test_the_recorder_imports_nothing_heavy():
    code = "import sys, recorder.nodes.record; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], env=ENVIRONMENT, text=True).split()
    assert "mcap" in loaded
    assert not {"cv2", "rich", "matplotlib", "tensorflow", "keras", "ai_edge_litert"} & {*loaded}


def write_graph(folder, recorder="recorder.nodes.record:Recorder"):
    nodes = f"source: {{type: '{STAND_INS}:Source'}}, recorder: {{type: '{recorder}'}}"
    (folder / "graph.yaml").write_text(f"nodes: {{{nodes}}}", encoding="utf-8")
    return "graph.yaml"


@contextlib.contextmanager
def launched(folder, *arguments):
    line = command_line("launch", *arguments)
    with subprocess.Popen(line, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as launcher:
        try:
            yield launcher
        finally:
            launcher.kill()


def wait_for(condition):
    give_up_at = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < give_up_at
        time.sleep(0.05)


def test_kill_loses_nothing_after_frames_stop_coming(tmp_path):
    with launched(tmp_path, write_graph(tmp_path)) as launcher:
        wait_for(lambda: any(tmp_path.glob("recordings/*.mcap")) and len(saved(tmp_path)[0]) == 30)
        for process in sorted(
            psutil.Process(launcher.pid).children(), key=lambda p: "recorder" not in str(p.cmdline())
        ):
            process.kill()
    recording, numbers = saved(tmp_path)
    assert numbers.tolist() == [*range(30)]
    assert "not closed" in recording.notes[0]


@needs_limits
def test_a_full_disk_gives_one_error_and_keeps_what_was_written(tmp_path):
    (tmp_path / "stop").touch()
    arguments = write_graph(tmp_path), "source.frames:=2000"
    result = run_limited("RLIMIT_FSIZE", 50_000, "launch", *arguments, cwd=tmp_path)
    frames = len(saved(tmp_path)[0])
    assert frames > 10
    assert (result.returncode, result.stderr.count("Error:"), result.stderr.count("Traceback")) == (1, 1, 0)
    assert f"File too large. The first {frames} frames are safe" in result.stderr
    assert "The source ran to its end." in result.stdout


def test_a_stalled_disk_does_not_grow_memory_and_its_losses_are_counted(tmp_path):
    graph = write_graph(tmp_path, f"{STAND_INS}:StalledRecorder")
    with launched(tmp_path, graph, "source.frames:=12000", "source.padding:=30000") as launcher:
        wait_for(lambda: (tmp_path / "stalled").exists() and (tmp_path / "sent").exists())
        sizes = [child.memory_info().rss for child in psutil.Process(launcher.pid).children()]
        assert max(sizes) < 150 << 20  # The frames come to 370 MB.
        (tmp_path / "go").touch()
        wait_for(lambda: any(tmp_path.glob("recordings/*.mcap")) and len(saved(tmp_path)[0]) > 300)
        (tmp_path / "stop").touch()
        summary = launcher.communicate(timeout=120)[0]
    recorded, lost = (
        int(n.replace(",", "")) for n in re.search(r"Recorded (\S+) .* lost (\S+)", summary).groups()
    )
    assert recorded == len(saved(tmp_path)[0])
    assert recorded + lost == 12000
