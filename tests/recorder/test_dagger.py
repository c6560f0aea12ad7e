import json

import pytest

from tests.commands import run

TRACK = """
corners:
  - {x: 0, y: 0, radius: 25}
  - {x: 170, y: 0, radius: 25}
  - {x: 170, y: 110, radius: 20}
  - {x: 85, y: 70, radius: 25}
  - {x: 0, y: 110, radius: 20}
"""
# No side cameras and no augmentation, so only recovery data can show the way back.
PLAIN_RECIPE = """
network: {type: 'chatty.py:compact', options: {filters: [8, 16, 24], dense: 32}}
preprocessing: {rows: [54, 118], size: [40, 16]}
fitting: {epochs: 2, samples: 4096, batch_size: 64, learning_rate: 0.003, schedule: cosine, choose: last}
"""
CHATTY_NETWORK = "from recorder.training.networks import compact\nprint('This must not get into the JSON.')"
COURSE = "track:=loop.yaml", "direction:=forward", "laps:=1", "realtime:=false", "dashboard:=false"


def test_the_takeover_loop_cures_a_model_that_only_knows_the_middle(tmp_path):
    (tmp_path / "loop.yaml").write_text(TRACK)
    (tmp_path / "plain.yaml").write_text(PLAIN_RECIPE)
    (tmp_path / "chatty.py").write_text(CHATTY_NETWORK)

    def succeed(*arguments):
        done = run(*arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    succeed("launch", "record.yaml", *COURSE, "recovery:=0", "side_cameras:=false")
    trained = json.loads(succeed("recorder.train", "--recipe", "plain.yaml", "--json"))
    assert trained["validation_loss"] < trained["validation_loss_never_steering"]
    assert "Augmented samples" in (tmp_path / trained["report"]).read_text("utf-8")

    options = "--track", "loop.yaml", "--direction", "forward", "--rounds", 4, "--recipe", "plain.yaml"
    first, *_, last = json.loads(succeed("recorder.dagger", *options, "--json"))
    assert first["model"] == trained["model"] and first["interventions"] > 0
    assert last["takeover_frames"] > 0 and last["interventions"] == 0
    assert "always on the road" in succeed("launch", "drive.yaml", *COURSE)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--track", "lkae"], "'lake'"),
        (["recordings:=elsewhere"], "each round sets it"),
        (["--model", "straight"], "does not exist"),
        (["--set", "data.min_speed=99"], "nothing to learn from"),
        (["--set", "network.type=lenet"], "keeps its network"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(arguments, message, tmp_path, real_data):
    done = run("recorder.dagger", real_data / "lake-excerpt", *arguments, cwd=tmp_path)
    assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())
