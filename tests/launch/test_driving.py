"""The shipped graphs, from the command line to a lap."""

import csv
import re
import shutil
from pathlib import PureWindowsPath

from msgs.images import decode_image, encode_image
from nodes.camera import BONNET_ROW
from tests.commands import ROOT, run
from tests.dialect import Dialect
from tests.graphs import Launched, misfit, serving

QUICKLY = ("realtime:=false", "dashboard:=false")


def test_the_shipped_model_laps_the_lake_with_no_tensorflow(tmp_path):
    (tmp_path / "tensorflow.py").write_text("raise ImportError('the driving path must not need this')")
    result = run("launch", "drive.yaml", "realtime:=false", "--tcp", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert re.search(r"lake: 1 lap, 1,1\d\d m .* always on the road", result.stdout)
    assert "the shipped model" in result.stderr


def test_the_lane_follower_laps_from_a_users_file(tmp_path):
    shutil.copy(ROOT / "launch/graphs/lane_follower.py", tmp_path / "mine.py")
    result = run("launch", "drive.yaml", "steering.type:=mine.py:LaneFollower", *QUICKLY, cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "1 lap" in result.stdout


def test_leaving_the_road_exits_non_zero_at_the_same_spot_each_time(tmp_path):
    overrides = (f"steering.type:={misfit('Brightness')}", "steering.gain:=0.1", *QUICKLY)
    first, second = (run("launch", "drive.yaml", *overrides, cwd=tmp_path) for _ in range(2))
    assert first.returncode == second.returncode == 1
    place = re.compile(r"left the road on the right, \d+ m into lap 1|Drove .* frames")
    assert place.findall(first.stdout) == place.findall(second.stdout) != []


def test_in_real_time_the_car_drives_until_ctrl_c(tmp_path):
    with Launched("drive.yaml", "laps:=0", "dashboard:=false", cwd=tmp_path) as graph:
        graph.expect("Driving with")
        echoed = run("launch", "echo", "telemetry", "-n", 60, cwd=tmp_path)
        assert graph.interrupt() == 0, graph.output
    assert float(re.findall(r'"distance": ([\d.]+)', echoed.stdout)[-1]) > 3
    assert "always on the road" in graph.output


def test_real_side_cameras_are_steered_back_to_the_middle(tmp_path, real_data):
    folder = real_data / "lake-excerpt"

    def without_bonnet(path):
        image = decode_image((folder / "IMG" / PureWindowsPath(path).name).read_bytes())
        image[BONNET_ROW:] = image[BONNET_ROW - 1].mean(axis=0)
        return encode_image(image)

    rows = list(csv.reader((folder / "driving_log.csv").read_text().splitlines()))
    with serving("bridge.deadline:=5", cwd=tmp_path) as graph, Dialect(graph.port) as line:
        inwards = [line.ask(without_bonnet(row[1]))[0] > line.ask(without_bonnet(row[2]))[0] for row in rows]
    assert sum(inwards) >= 0.95 * len(rows) > 0
