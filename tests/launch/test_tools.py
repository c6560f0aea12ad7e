import json
import os
import re
import subprocess
import sys

import pytest

from tests.commands import ENVIRONMENT, ROOT, command_line, run
from tests.dialect import Unity, grey
from tests.graphs import BY_BRIGHTNESS, misfit, serving


def test_tools_attach_to_a_running_graph(tmp_path):
    with serving(*BY_BRIGHTNESS, cwd=tmp_path) as graph, Unity(graph.port, grey(255)):
        assert re.search(r"frame +Frame +bridge +steering", run("launch", "topics", cwd=tmp_path).stdout)
        lines = run("launch", "echo", "steering", "-n", 3, cwd=tmp_path).stdout.splitlines()
        assert [json.loads(line)["value"] for line in lines] == [1.0] * 3
        assert "bytes>" in json.loads(run("launch", "echo", "frame", "-n", 1, cwd=tmp_path).stdout)["jpeg"]
        health = json.loads(run("launch", "echo", "health", "-n", 1, cwd=tmp_path).stdout)
        assert {node["name"] for node in health["nodes"]} == {"bridge", "speed", "steering"}
        rates = re.findall(r"([\d.]+) Hz", run("launch", "hz", "frame", "-n", 3, cwd=tmp_path).stdout)
        assert 3 < float(rates[-1]) < 70
        assert "Did you mean 'frame'?" in run("launch", "echo", "frames", cwd=tmp_path).stderr
    assert "No graph is running" in run("launch", "topics", "--pid", graph.process.pid, cwd=tmp_path).stderr


@pytest.mark.parametrize("graph", sorted(path.name for path in (ROOT / "launch/graphs").glob("*.yaml")))
def test_every_shipped_graph_is_valid(graph, tmp_path):
    if graph in ("base.yaml", "replay.yaml"):
        pytest.skip("not whole without an argument")
    result = run("launch", "check", graph, cwd=tmp_path)
    assert "is valid" in result.stdout, result.stderr


def test_graph_prints_mermaid_with_names_as_text(tmp_path):
    chart = run("launch", "graph", "drive.yaml", f'a"<b>.type:={misfit("Sidekick")}', cwd=tmp_path).stdout
    ids = {name: node for node, name in re.findall(r'(n\d+)\["(.*)<br>', chart)}
    assert chart.startswith("flowchart LR")
    assert f'{ids["bridge"]} -->|"frame"| {ids["preprocess"]}' in chart
    assert "a#34;#60;b#62;" in ids


def test_nodes_lists_ports_and_parameters(tmp_path):
    listing = run("launch", "nodes", cwd=tmp_path).stdout
    assert re.search(r"speed:Speed\n.*\n +input +telemetry: Telemetry, latest", listing)
    assert "deadline: float = 0.25" in listing
    assert "misfits.py:Counter" in run("launch", "nodes", ROOT / "tests/misfits.py", cwd=tmp_path).stdout


@pytest.mark.parametrize("command", [("launch", "nodes"), ("recorder.train", "--show-recipe", "default")])
def test_a_reader_that_leaves_early_is_no_error(command, tmp_path):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command_line(*command), cwd=tmp_path, env=ENVIRONMENT, **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_the_tiller_command_works_behind_ros_2(tmp_path):
    (tmp_path / "ros/launch").mkdir(parents=True)
    (tmp_path / "ros/launch/__init__.py").write_text("raise ImportError('this is the launch of ROS 2')")
    (tmp_path / "graph.yaml").write_text(
        f"nodes: {{a: {{type: '{misfit('Counter')}'}}, b: {{type: '{misfit('Collector')}'}}}}"
    )

    def tiller(*arguments):
        line = [sys.executable, "-c", "import tiller_command; tiller_command.main()", *arguments]
        path = {"PYTHONPATH": f"{tmp_path / 'ros'}{os.pathsep}{ROOT}"}
        return subprocess.run(
            line, cwd=tmp_path, env=ENVIRONMENT | path, capture_output=True, text=True
        ).stdout

    assert "got 100 from 0 to 99" in tiller("launch", "graph.yaml")
    assert "is valid" in tiller("check", "record.yaml")
    for command in re.search(r"tiller (train\S*)", tiller())[1].split("|"):
        assert f"recorder.{command}" in tiller(command, "--help")
