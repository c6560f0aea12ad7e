import contextlib
import re
import shutil
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from msgs import UserError
from recorder.sweeping.grid import read_sweep
from recorder.sweeping.plan import Planner
from tests.commands import ROOT, run

NODES = """
from msgs import Frame, Steering, Tensor
from nodes import Input, Node, Output

class Tint(Node):
    frame = Input(Frame)
    tensor = Output(Tensor)
    depth: float = 1.0

class Filter(Node):
    wish = Input(Steering)
    steering = Output(Steering)
"""


@pytest.fixture(autouse=True)
def home(tmp_path):
    with contextlib.chdir(tmp_path):
        yield tmp_path


@pytest.fixture
def recordings(real_data):
    shutil.copytree(real_data / "lake-excerpt", "recordings", copy_function=shutil.copyfile)


def read(text):
    Path("sweep.yaml").write_text(text, "utf-8")
    return read_sweep(Path("sweep.yaml"))


def names(text):
    return [variant.name for variant in read(text)[1]]


def plan(text):
    sweep, variants = read(text)
    planner = Planner(sweep, Path("sweeps").resolve())
    return [trial for variant in variants for trial in planner.trials(variant)]


def test_variants_are_named_by_what_sets_them_apart():
    assert names("""
grid:
  - {recipe: [default, lenet], data: here, set: {fitting: {epochs: [1, 2]}}}
  - {name: mine, overrides: {steering: {type: "a.py:B", gain: [1, 2]}}}
  - {model: [shipped, straight]}
  - {model: a.keras, overrides: {speed: 10}}
  - {model: a.keras, overrides: {speed: 20}}
""") == [
        *(f"{recipe} fitting.epochs={epochs}" for recipe in ("default", "lenet") for epochs in (1, 2)),
        *("mine steering.gain=1", "mine steering.gain=2", "shipped", "straight"),
        *("a.keras speed=10", "a.keras speed=20"),
    ]


@given(
    st.dictionaries(st.sampled_from("abcd"), st.lists(st.integers(0, 9), min_size=1, max_size=4), min_size=1)
)
def test_a_grid_is_every_combination_once(tmp_path_factory, axes):
    path = tmp_path_factory.mktemp("grid") / "sweep.yaml"
    path.write_text(yaml.safe_dump({"grid": {"overrides": axes}}))
    *variants, _ = read_sweep(path)[1]
    expected = [{}]
    for key, values in sorted(axes.items()):
        expected = [point | {key: value} for point in expected for value in dict.fromkeys(values)]
    assert [variant.group("overrides") for variant in variants] == expected
    assert len({variant.name for variant in variants}) == len(variants)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tracks: lake", "grid"),
        ("grid: {}\ntrack: lake", "Did you mean 'tracks'?"),
        ("grid: {seeds: [1]}", "'seeds' belongs at the top"),
        ("recipe: default", "'recipe' belongs inside 'grid'"),
        ("grid: {}\nseeds: 3", "'seeds' is wrong"),
        ("grid: {}\nversion: 2", "'version' is wrong"),
        ("grid: {}\nrecordings: any\ndelay: 0.2", "'delay' is for tracks"),
        ("grid: {overrides: {speed: [9, 20]}}\nrecordings: any", "'speed' is for tracks"),
        ("grid: {overrides: {speed: {kp: 1}}}\nrecordings: any", "'speed.kp' is for tracks"),
        ("grid: {set: {network.type: pilotnt}}", "Did you mean 'pilotnet'?"),
        ("grid: {init: shipped, set: {network.type: [lenet, comma]}}", "keeps its network"),
        (f"grid: {{init: '{ROOT}/nodes/signs/signs.keras'}}", "not for steering"),
        (f"grid: {{model: '{ROOT}/nodes/signs/signs.keras'}}", "not for steering"),
        ("grid: {recipe: []}", "empty list"),
        ("grid: {model: [shipped, '']}", "empty value"),
        ("grid: {data: [null]}", "empty value"),
        ("grid: {overrides: {signs: [true, false]}}", "no effect on scoring"),
        ("grid: {}\nfiles: ~slip/a", "~slip"),
        ("grid: {data: ~slip/a}", "~slip"),
        ("grid: {graph: ~slip/a.yaml}", "~slip"),
        ("grid: {overrides: {steering.type: '~slip/a.py:A'}}", "~slip"),
        ("grid: {set: [1]}", "'set' must hold"),
        ("grid: {recipe: default, model: shipped}", "either trains or"),
        (f"grid: {{set: {{a: {list(range(999))}, b: {list(range(999))}}}}}", "998,001 trials"),
        ("grid: {overrides: {sped: 3}}", "Did you mean 'speed'?"),
        ("grid: {overrides: {track: jungle}}", "'tracks'"),
        ("grid: {set: {fitting.epoch: 3}}", "Did you mean 'epochs'?"),
        ("grid: {set: {preprocessing.rows: [50, 120]}}", "[[50, 120]]"),
        ("grid: {data: absent}", "absent"),
        ("grid: {model: absent.keras}", "absent.keras"),
        ("grid: {recipe: default, overrides: {driver: expert}}", "no network to train"),
        ("grid: {}\nfiles: absent.txt", "absent.txt"),
        ("grid: {}\nfiles: .", "own results"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named_before_anything_runs(text, cause):
    with pytest.raises(UserError, match=re.escape(cause)):
        plan(text)


def test_a_model_is_shared_unless_something_that_shapes_it_differs(recordings):
    def models(grid):
        return len({trial.training.key for trial in plan(f"grid: {grid}") if trial.training})

    Path("mine.py").write_text(NODES)
    assert models("{data: recordings@:50, overrides: {speed: [10, 20]}}") == 1
    assert models("{data: [recordings@:50, recordings@:60]}") == 2
    assert models("{data: recordings@:50, old: [null, recordings@50:60]}") == 2
    assert models("{data: recordings@:50, init: [null, shipped]}") == 2
    assert models("{data: recordings@:50, set: {fitting.epochs: [1, 2]}}") == 2
    assert (
        models("{data: recordings@:50, overrides: {preprocess: {type: 'mine.py:Tint', depth: [1, 2]}}}") == 2
    )


def test_data_with_nothing_to_learn_from_is_refused(recordings):
    with pytest.raises(UserError, match="at least 99 mph"):
        plan("grid: {set: {data.min_speed: 99}}")


def test_a_speed_that_only_some_sources_heed_is_remarked_on(capsys):
    read("tracks: lake\nrecordings: any\ngrid: {overrides: {speed: [9, 20]}}")
    assert "Only tracks heed speed:" in capsys.readouterr().err
    read("grid: {overrides: {speed: [9, 20]}}")
    assert not capsys.readouterr().err


def test_checking_a_network_imports_no_tensorflow(recordings, home):
    Path("nets.py").write_text("import keras\ndef build(shape): ...")
    Path("tensorflow.py").write_text("raise SystemExit('imported')")
    Path("sweep.yaml").write_text(
        "grid: {data: recordings@:50, set: {network.type: [vgg16, 'nets.py:build']}}"
    )
    done = run("recorder.sweep", "sweep.yaml", "--dry-run", cwd=home)
    assert done.returncode == 0 and done.stdout.count("to do") == 3, done.stderr


def test_a_changed_picture_changes_the_keys(recordings):
    def keys():
        trial = plan("recordings: recordings@:50\ngrid: {data: recordings@:50}")[0]
        return {trial.training.key, trial.scoring.key}

    before = keys()
    assert keys() == before
    first, second, *_ = sorted(Path("recordings/IMG").glob("left*"))
    shutil.copyfile(second, first)
    assert not keys() & before


def test_a_task_takes_the_files_that_its_nodes_import_and_no_others(home):
    for name, text in {
        "parts/mine.py": NODES + "import beside\ndef later():\n    from kit.maths import double",
        "parts/beside.py": "",
        "parts/unused.py": "",
        "kit/__init__.py": "",
        "kit/maths.py": "from . import tables",
        "kit/tables.py": "from .maths import *",
        "outer.yaml": "include: inner.yaml",
        "inner.yaml": "include: drive.yaml",
    }.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    trial, _ = plan(
        f"grid: {{graph: outer.yaml, overrides: {{preprocess.type: '{home}/parts/mine.py:Tint'}}}}"
    )
    code = {"parts/mine.py", "parts/beside.py", "kit/__init__.py", "kit/maths.py", "kit/tables.py"}
    assert trial.scoring.files == code | {"outer.yaml", "inner.yaml"}
    assert trial.scoring.overrides == ["preprocess.type:=parts/mine.py:Tint"]


def test_the_manuals_first_example_plans_the_trials_that_it_promises(recordings):
    page = (ROOT / "docs/sweeps.md").read_text("utf-8")
    trials = plan(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    assert f"{len(trials)} trials" in page
    assert f"{len({trial.training.key for trial in trials if trial.training})} models" in page
