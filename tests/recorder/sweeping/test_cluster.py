import json
import shutil
import socket
import subprocess

import pytest

from recorder.sweeping.cluster import _work
from tests.commands import ENVIRONMENT, command_line, run
from tests.recorder.sweeping.cluster import ISOLATED, hiding

FILES = {
    "project/sweep.yaml": """
recordings: DATA/recorded@120:200
seeds: [0, 1]
grid:
  - recipe: [recipes/plain.yaml, recipes/mirrored.yaml, recipes/own.yaml]
    data: ../data/recorded@:120
    graph: graphs/damped.yaml
    overrides:
      damper.gain: [1.0]
""",
    "project/graphs/damped.yaml": """
include: drive.yaml
nodes:
  steering: {outputs: {steering: wish}}
  damper: {type: "../mine.py:Damper", limit: limit.txt, outputs: {steering: model}}
""",
    "project/graphs/limit.txt": "0.5",
    "project/mine.py": """
from pathlib import Path

from helpers.numbers import clamp
from msgs import Steering
from nodes import Input, Node, Output

class Damper(Node):
    wish = Input(Steering)
    steering = Output(Steering)
    gain: float = 1.0
    limit: Path

    def on_wish(self, wish):
        self.steering.publish(Steering(value=clamp(self.gain * wish.value, float(self.limit.read_text()))))
""",
    "project/helpers/numbers.py": "def clamp(value, limit):\n    return max(-limit, min(limit, value))",
    "project/recipes/network.py": """
import keras

def linear(shape):
    layers = keras.layers
    stack = [layers.Rescaling(1 / 2550), layers.Flatten(), layers.Dense(1)]
    return keras.Sequential([keras.Input(shape), *stack])
""",
}
TINY = """
preprocessing: {rows: [60, 124], size: [16, 8]}
fitting: {epochs: 1, samples: 64, choose: last, precision: float32}
data: {validation: 0.2}
"""
COMPACT = "network: {type: compact, options: {filters: [4], dense: 8}}"
RECIPES = {
    "plain": COMPACT,
    "mirrored": COMPACT + "\naugmentation: {mirror: all, shift: 1}",
    "own": "network: {type: 'network.py:linear'}",
}


def scores(result):
    assert result.returncode == 0, result.stderr
    rows = json.loads(result.stdout)
    for trial in (trial for row in rows for trial in row["trials"]):
        del trial["model"], trial["report"]
    return rows


def test_three_recipes_by_two_seeds_score_alike_here_and_on_a_cluster_that_loses_its_worker(
    tmp_path, real_data
):
    pytest.importorskip("ray")
    if not shutil.which("unshare") or subprocess.call([*ISOLATED, *hiding([tmp_path]), "true"]):
        pytest.skip("Ray may only be started in a network namespace, and `unshare -rn` cannot make one here")
    recipes = {f"project/recipes/{name}.yaml": text + TINY for name, text in RECIPES.items()}
    for name, text in (FILES | recipes).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text.replace("DATA", str(tmp_path / "data")))
    shutil.copytree(real_data / "lake-excerpt", tmp_path / "data/recorded", copy_function=shutil.copyfile)
    file = tmp_path / "project/sweep.yaml"

    line = command_line("tests.recorder.sweeping.cluster", file, tmp_path / "on-ray", tmp_path)
    on_ray = subprocess.run([*ISOLATED, *line], env=ENVIRONMENT, capture_output=True, text=True)
    rows = scores(on_ray)
    assert "Killed the worker" in on_ray.stderr
    assert rows == scores(run("recorder.sweep", file, "--json", cwd=tmp_path))
    trained = [row for row in rows if row["variant"] != "straight"]
    assert [row["finished"] for row in trained] == [2, 2, 2]
    assert len({trial["mean_offset"] for row in trained for trial in row["trials"]}) == 6


@pytest.mark.parametrize(
    ("address", "cause"), [("local", "takes HOST:PORT"), ("127.0.0.1:{}", "No Ray cluster")]
)
def test_ray_is_not_started_for_an_address_with_no_cluster(tmp_path, address, cause):
    (tmp_path / "sweep.yaml").write_text("grid: {model: straight}")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = run(
            "recorder.sweep", "sweep.yaml", "--address", address.format(deaf.getsockname()[1]), cwd=tmp_path
        )
    assert result.returncode == 1 and cause in result.stderr and "Traceback" not in result.stderr


def test_a_worker_with_another_tiller_does_no_work():
    pytest.importorskip("ray")
    assert "another version of Tiller" in _work("another digest", b"", (), {}).error
