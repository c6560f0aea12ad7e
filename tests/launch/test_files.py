"""Graph files: how they merge, and what is refused before anything starts."""

import contextlib
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from launch.loading import load_graph
from msgs import UserError
from tests.commands import run
from tests.graphs import misfit


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def test_includes_come_first_then_the_file_then_the_command_line():
    write("mine.yaml", "include: drive.yaml\nargs: {speed: 12}\nnodes: {speed: {kp: 0.5, ki: 0.5}}")
    speed = load_graph("mine.yaml", ["speed.ki:=0.25"]).members["speed"].node
    assert (speed.speed, speed.kp, speed.ki) == (12, 0.5, 0.25)


def test_a_file_in_the_current_folder_hides_and_may_include_the_shipped_one():
    write("drive.yaml", "include: drive.yaml\nargs: {laps: 7}")
    assert load_graph("drive.yaml").members["sim"].node.laps == 7


def test_an_argument_chooses_an_include_or_enables_a_node():
    graph = load_graph("drive.yaml", ["sim:=udacity", "record:=true"])
    assert "sim" not in graph.members and "recorder" in graph.members
    assert graph.members["bridge"].node.port == 4567


def test_the_arbiter_is_there_only_where_there_is_a_choice():
    assert "arbiter" not in load_graph("drive.yaml", ["dashboard:=false"]).members
    assert "arbiter" in load_graph("drive.yaml", ["dashboard:=false", "driver:=takeover"]).members


def test_a_new_type_drops_the_old_parameters():
    graph = load_graph("drive.yaml", ["model:=any.keras", f"steering.type:={misfit('Brightness')}"])
    assert graph.members["steering"].node.parameters() == {"delay": 0, "gain": 1}


def test_paths_are_relative_to_the_file_that_gives_them():
    write("graphs/mine.yaml", "include: drive.yaml\nargs: {model: a.keras}")
    assert load_graph("graphs/mine.yaml").members["steering"].node.model == Path("graphs/a.keras")
    assert load_graph("graphs/mine.yaml", ["model:=b"]).members["steering"].node.model == Path("b")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("nodez: {}", ["unknown key 'nodez'", "'nodes'"]),
        ("nodes: {speed: {kpp: 1}}", ["node 'speed'", "'kpp'", "'kp'"]),
        ("nodes: {speed: {kp: fast}}", ["node 'speed'", "'kp' cannot be 'fast'"]),
        ("nodes: {sped: {kp: 1}}", ["node 'sped'", "'speed'"]),
        ("nodes: {speed: {type: nodes.control.speed:Sped}}", ["node 'speed'", "'Speed'"]),
        ("nodes: {speed: {type: Speed}}", ["node 'speed'", "'nodes.control.speed:Speed'"]),
        (
            "nodes: {speed: {inputs: {telemetry: telemtry}}}",
            ["node 'speed'", "nobody publishes", "'telemetry'"],
        ),
        ("nodes: {speed: {inputs: {telemetry: frame}}}", ["node 'speed'", "takes Telemetry", "Frame"]),
        ("nodes: {speed: {inputs: {telemetri: frame}}}", ["node 'speed'", "no input", "'telemetry'"]),
        ("nodes: {speed: {inputs: {telemetry: {queue: al}}}}", ["node 'speed'", "'all'"]),
        ("nodes: {more: {type: nodes.control.speed:Speed}}", ["node 'more'", "already publishes"]),
        ("nodes: {speed: {kp: '${sped}'}}", ["unknown argument 'sped'", "'speed'"]),
        ("nodes: {speed: {host: far}}", ["node 'speed'", "does not list 'far'"]),
        ("nodes: {preprocess: {size: [20, 10]}}", ["contradicts", "size"]),
        ("args: {speed: '${speed}'}", ["too many"]),
        ("args: {sim: udacty}", ["'udacity'"]),
        ("nodes: {speed: {kp: ${speed}}}", ["in quotes"]),
        ("args: {sped: 3}", ["'sped'", "'speed'"]),
        ("nodes:\n  speed: {kp: 1}\n  speed: {ki: 1}", ["line 4", "twice"]),
        ("args: {a: &x [1], b: [*x, *x]}", ["alias"]),
        pytest.param("args: " + "[" * 5000 + "]" * 5000, ["nested"], id="deep"),
        pytest.param("#" * 300_000, ["limit"], id="large"),
    ],
)
def test_mistakes_name_the_file_the_node_and_the_nearest_name(text, words):
    with pytest.raises(UserError) as refusal:
        load_graph(write("mine.yaml", f"include: drive.yaml\n{text}")).prepare()
    assert all(word in str(refusal.value) for word in words), refusal.value
    assert "mine.yaml" in str(refusal.value) or "contradicts" in words


@pytest.mark.parametrize(
    ("override", "advice"),
    [
        ("sped:=3", "'speed'"),
        ("speed=3", "'speed:=3'"),
        ("sim:=udacty", "'udacity'"),
        ("track:=lak", "'lake'"),
        ("speed:=nan", "'speed'"),
        ("model:=missing.keras", "missing.keras"),
        ("steering.type:=missing.py:Mine", "missing.py"),
    ],
)
def test_the_command_gives_one_sentence(override, advice, folder):
    result = run("launch", "drive.yaml", override, cwd=folder)
    assert result.returncode == 1
    assert advice in result.stderr and len(result.stderr.splitlines()) == 1


def test_an_argument_may_use_another():
    write("mine.yaml", "include: record.yaml\nargs: {recordings: 'runs/${track}'}")
    assert load_graph("mine.yaml", ["track:=jungle"]).members["recorder"].node.folder == Path("runs/jungle")


def test_two_files_share_a_message_type():
    header = "from msgs import Message\nfrom nodes import *\n"
    write("lane_finder.py", header + "class Lane(Message): pass\nclass A(Node): lane = Output(Lane)")
    write("lane_keeper.py", header + "from lane_finder import Lane\nclass B(Node): lane = Input(Lane)")
    write("mine.yaml", "nodes: {a: {type: 'lane_finder.py:A'}, b: {type: 'lane_keeper.py:B'}}")
    assert load_graph("mine.yaml").members["b"].inputs == {"lane": "lane"}


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("def on_frames(self, frame): pass", "'on_frame'"),
        ("start: int = 1", "'start'"),
        ("def __init__(self): pass", r"setup\(\)"),
    ],
)
def test_slips_in_a_node_class_are_refused(body, advice):
    write(
        "slip.py", f"from msgs import *\nfrom nodes import *\nclass A(Node):\n frame = Input(Frame)\n {body}"
    )
    with pytest.raises(UserError, match=advice):
        load_graph("drive.yaml", ["extra.type:=slip.py:A"])


def test_an_error_in_a_users_file_names_its_line():
    write("mine.py", "import os\n1 / 0\n")
    with pytest.raises(UserError, match=r"mine.py, line 2.*ZeroDivisionError"):
        load_graph("drive.yaml", ["steering.type:=mine.py:Mine"])


WORDS = (
    "args include nodes hosts key realtime type enabled host inputs outputs speed sim queue topic telemetry"
)
keys = st.sampled_from([*WORDS.split(), "${sim}", "drive.yaml", "", "a.b", ":", ".:x", "\0"]) | st.integers(
    0, 2
)
values = st.recursive(
    keys | st.none() | st.booleans() | st.floats(),
    lambda v: st.lists(v, max_size=2) | st.dictionaries(keys, v),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.dictionaries(keys, values, max_size=2), st.dictionaries(keys, values, max_size=2))
def test_any_yaml_loads_or_is_refused_plainly(top, speed):
    for content in (top, {"nodes": {"speed": speed}}):
        with contextlib.suppress(UserError):
            assert load_graph(
                write("fuzz.yaml", yaml.safe_dump({"include": "drive.yaml"} | content, sort_keys=False))
            ).members
