import json
import shutil
import subprocess

import psutil
import pytest

from nodes.model.file import SHIPPED_MODEL
from tests.commands import ENVIRONMENT, command_line, run
from tests.recorder.samples import make_folder

EXPERT = "driver:=expert", "recovery:=0"
NODES = """
import os
import time

from msgs import Frame, Steering
from nodes import Input, Node, Output

class Lean(Node):
    frame = Input(Frame)
    steering = Output(Steering)
    angle: float = 0.0

    def on_frame(self, frame):
        os.write(1, b"This must not get among the results.")
        self.steering.publish(Steering(value=self.angle))

class Crash(Lean):
    def on_frame(self, frame):
        os._exit(1)

class Mute(Lean):
    def on_frame(self, frame):
        pass

class Hang(Lean):
    def on_frame(self, frame):
        print("driving", flush=True)
        time.sleep(600)
"""


@pytest.fixture
def evaluate(tmp_path):
    (tmp_path / "mine.py").write_text(NODES)
    return lambda *arguments: run("recorder.evaluate", *arguments, cwd=tmp_path)


def rows_of(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_the_shipped_model_is_scored_alike_in_any_number_of_processes(evaluate, real_data):
    arguments = "--track", "lake", "--recording", real_data / "lake-excerpt", "--json", "--no-report"
    rows = rows_of(evaluate(*arguments, "--processes", 1))
    assert rows == rows_of(evaluate(*arguments, "--processes", 2))
    assert [(row["model"], row["source"]) for row in rows] == [
        (model, source) for model in ("shipped", "straight") for source in ("lake", "lake-excerpt")
    ]
    on_track, on_recording, *straight = rows
    assert on_track["interventions"] < straight[0]["interventions"] / 3
    assert on_recording["interventions"] <= 1 and straight[1]["interventions"] == 11
    assert on_recording["same_way"] > 0.6 and straight[1]["same_way"] == 0
    for row in rows:
        assert row["autonomy"] == pytest.approx(1 - 6 * row["interventions"] / row["seconds"])


def test_speed_and_laps_reach_the_driver_and_the_baseline(evaluate):
    options = *EXPERT, "--json", "--no-report"
    one, two = (
        rows_of(evaluate(*options, "--speed", 10)),
        rows_of(evaluate(*options, "speed:=20", "--laps", 2)),
    )
    assert [row["laps"] for row in one + two] == [1, 1, 2, 2]
    assert (one[0]["model"], one[0]["interventions"]) == ("Expert", 0)
    assert [row["seconds"] for row in one] == pytest.approx([row["seconds"] for row in two], rel=0.1)


def test_a_swapped_node_gets_its_parameters_from_a_graph_file(evaluate, tmp_path, real_data):
    graph = "include: drive.yaml\nnodes:\n  steering: {type: 'mine.py:Lean', angle: 0.5}"
    (tmp_path / "lean.yaml").write_text(graph)
    result = evaluate("--graph", "lean.yaml", "--recording", f"{real_data}/lake-excerpt@:60", "--no-report")
    lean, straight = (line.split() for line in result.stdout.splitlines()[2:])
    assert (lean[0], straight[0]) == ("Lean", "straight")
    assert int(lean[3]) > int(straight[3])
    assert not (tmp_path / "reports").exists()


def test_the_report_stands_alone_in_a_browser(evaluate, tmp_path, real_data):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    name = "é &lt; [red].keras"
    shutil.copy(SHIPPED_MODEL, tmp_path / name)
    result = evaluate(name, "--track", "random:1", "--recording", f"{real_data}/lake-excerpt@:100", "--json")
    rows, (report,) = rows_of(result), (tmp_path / "reports").iterdir()
    assert report.name in result.stderr
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        assert requests == [report.as_uri()]
        assert page.locator("h2").all_inner_texts() == [name, "straight"]
        assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [320] * 18
        assert page.get_by_text("Saliency:").count() == 6
        # A track's interventions are on both its map and its trace.
        dots = sum(row["interventions"] * (1 + (row["kind"] == "track")) for row in rows)
        assert page.locator("circle").count() == dots


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.keras"], "absent.keras"),
        (["~slip/a.keras"], "~slip"),
        ([""], "name is empty"),
        (["driver:=human"], "a person cannot be scored"),
        (["--track", "lak"], "Did you mean 'lake'?"),
        (["--recording", "absent"], "absent"),
        (["--recording", "any", "--speed", "9"], "'--speed' is for tracks"),
        (["--recording", "any", "speed:=9"], "'speed' is for tracks"),
        (["--delay", "100"], "from 0 to 2"),
        (["--speed", "nan"], "from 2 to 30"),
        (["track:=jungle"], "--track"),
        (["shipped", "steering.type:=mine.py:Lean"], "Name no model"),
        (["--speed", "10", "speed.speed:=20"], "takes the speed 10"),
        (["--report", "mine.py"], "already exists"),
        (["steering.type:=mine.py:Crash", "--processes", "2"], "died"),
    ],
)
def test_a_mistake_gets_a_plain_message(evaluate, arguments, cause):
    result = evaluate(*arguments)
    assert result.returncode and not result.stdout
    assert cause in result.stderr and "Traceback" not in result.stderr


def test_a_node_that_never_answers_gets_no_score(evaluate, tmp_path):
    result = evaluate(
        "steering.type:=mine.py:Mute", "--recording", make_folder(tmp_path / "drive", range(120))
    )
    assert result.returncode == 1 and "no usable command" in result.stderr


def test_no_worker_outlives_a_killed_command(evaluate, tmp_path):
    line = command_line("recorder.evaluate", "steering.type:=mine.py:Hang", "--processes", 2)
    with subprocess.Popen(line, cwd=tmp_path, env=ENVIRONMENT, stderr=subprocess.PIPE) as command:
        assert command.stderr.readline().strip() == b"driving"
        assert len(psutil.Process(command.pid).children()) >= 2
        command.kill()
        command.communicate(timeout=60)  # The pipe closes only when the last of its writers has gone.
