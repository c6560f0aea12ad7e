import csv
import json
import shutil
import subprocess
import time
from types import SimpleNamespace

import psutil
import pytest

from recorder.sweeping.grid import Variant
from recorder.sweeping.ranking import MEASURES, rank
from tests.commands import ENVIRONMENT, command_line, run

NODES = """
import os
import time
from pathlib import Path

from msgs import Steering, Telemetry
from nodes import Input, Node, Output

print("This must not get among the results.")

class Lean(Node):
    telemetry = Input(Telemetry)
    steering = Output(Steering)
    angle: float = 0.0
    fault: str = "none"

    def on_telemetry(self, telemetry):
        if telemetry.frame_id == 1:
            self.misbehave()
        self.steering.publish(Steering(value=self.angle))

    def misbehave(self):
        with open("runs.txt", "a") as runs:
            print(self.angle, self.fault, file=runs)
        if self.fault == "raise":
            raise ValueError("<b>no good</b>")
        if self.fault == "die":
            os._exit(3)
        if self.fault == "edit":
            Path(__file__).write_text(Path(__file__).read_text() + "#")
        while self.fault == "hang" and not Path("go").exists():
            time.sleep(0.1)
"""
HOSTILE = '=1+1 <i>é</i>, "[red]'


@pytest.fixture
def sweep(tmp_path):
    def write_and_run(text=None, *options):
        if text:
            (tmp_path / "sweep.yaml").write_text(text, "utf-8")
        return run("recorder.sweep", tmp_path / "sweep.yaml", *options, cwd=tmp_path.parent)

    (tmp_path / "nodes.py").write_text(NODES)  # Named like Tiller's own package, as users will.
    return write_and_run


def leaning(**parameters):
    return {"overrides": {"steering": {"type": "nodes.py:Lean", **parameters}}}


def runs(folder):
    return (folder / "runs.txt").read_text().splitlines() if (folder / "runs.txt").exists() else []


def test_failures_are_reported_and_the_rest_are_ranked_in_every_form(sweep, tmp_path):
    from playwright.sync_api import sync_playwright

    grids = [{"name": HOSTILE, **leaning(angle=-0.03)}, {"name": "bad", **leaning(fault=["raise", "die"])}]
    result = sweep(json.dumps({"grid": grids}))
    order = [HOSTILE, "straight", "bad steering.fault=raise", "bad steering.fault=die"]
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "ValueError: <b>no good</b>" in result.stderr and "status 3" in result.stderr
    assert all(name in line for name, line in zip(order, result.stdout.splitlines()[2:], strict=True))
    assert sorted(runs(tmp_path)) == ["-0.03 none", "0.0 die", "0.0 die", "0.0 raise"]

    (table,), (report,) = (list((tmp_path / "sweeps/sweep").glob(f"*.{kind}")) for kind in ("csv", "html"))
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert [(row["rank"], row["variant"]) for row in rows[:3]] == [
        ("1", f"'{HOSTILE}"),
        ("2", "straight"),
        ("", order[2]),
    ]
    assert rows[0]["overrides.steering.angle"] == "-0.03"
    assert float(rows[0]["interventions"]) < float(rows[1]["interventions"])

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(report.as_uri())
        assert page.locator("table").first.locator("td:nth-child(2)").all_inner_texts() == order
        assert page.locator("i, b").count() == 0 and page.locator("circle").count() == 2
        page.get_by_role("link", name="driving").first.click()
        assert page.locator("h2").inner_text() == HOSTILE
        page.go_back()
        page.get_by_role("link", name="log").first.click()
        assert "in misbehave" in page.content()


def test_a_killed_sweep_goes_on_and_only_a_change_repeats_a_trial(sweep, tmp_path):
    (tmp_path / "sweep.yaml").write_text(json.dumps({"grid": leaning(fault=["none", "hang"])}))
    line = command_line("recorder.sweep", tmp_path / "sweep.yaml", "--processes", 1)
    with psutil.Popen(line, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True) as first:
        assert any(text.startswith("Scored") for text in first.stderr)
        while len(runs(tmp_path)) < 2 and first.poll() is None:
            time.sleep(0.1)
        (hanging,) = first.children()
        first.kill()
    deadline = time.monotonic() + 60
    with pytest.raises(psutil.NoSuchProcess):
        while time.monotonic() < deadline:
            if hanging.status() == psutil.STATUS_ZOMBIE:
                raise psutil.NoSuchProcess(hanging.pid)
            time.sleep(0.1)

    (tmp_path / "go").touch()
    assert [row["finished"] for row in json.loads(sweep(None, "--json").stdout)] == [1, 1, 1]
    assert runs(tmp_path) == ["0.0 none", "0.0 hang", "0.0 hang"]
    (tmp_path / "nodes.py").write_text(NODES + "# Changed.")
    assert [row["finished"] for row in json.loads(sweep(None, "--dry-run", "--json").stdout)] == [
        False,
        False,
        True,
    ]


def test_a_task_past_its_time_limit_fails(sweep):
    result = sweep(json.dumps({"grid": leaning(fault="hang"), "time_limit": 0.5}), "--json")
    errors = {row["variant"]: row["trials"][0]["error"] for row in json.loads(result.stdout)}
    assert "time limit of 0.5 s" in errors["nodes.py:Lean"]


def test_no_result_is_kept_from_a_file_that_changed_meanwhile(sweep):
    result = sweep(json.dumps({"grid": leaning(fault="edit")}))
    assert result.returncode == 1 and "nodes.py was changed while the sweep ran" in result.stderr


def test_the_order_and_the_spread():
    counts = {"lucky": [0, None], "wide": [1, 5], "lost": [None], "steady": [2, 2], "central": [2, 2]}
    trials = [
        SimpleNamespace(
            variant=Variant(name, {}),
            figures={}
            if count is None
            else dict.fromkeys(MEASURES, count) | {"mean_offset": name != "central"},
        )
        for name in counts
        for count in counts[name]
    ]
    rows = [entry.row() for entry in rank(trials)]
    assert [(row["rank"], row["variant"], row["interventions"], row["interventions_sd"]) for row in rows] == [
        (1, "central", 2, 0),
        (2, "steady", 2, 0),
        (3, "wide", 3, pytest.approx(8**0.5)),
        (4, "lucky", 0, None),
        (None, "lost", None, None),
    ]
