"""The command, as users run it."""

import json

import cv2
import numpy as np
import pytest

from nodes.model.file import SHIPPED_MODEL, read_card
from tests.benchmarks.published_models import compare
from tests.commands import run
from tests.recorder.foreign.legacy import code, linear, write


def test_an_old_model_converts_and_steers_in_the_graph_without_its_code_being_run(tmp_path):
    trap = code(source=f"open({str(tmp_path / 'ran')!r}, 'w') and x")
    source = write(linear(trap), tmp_path / "mon modèle.h5")
    flags = "--rows 60:-20 --color YUV --size 16x12 --scale 1/255 --lambda (x-0.5)/9 --json"
    result = run("recorder.convert", source, *flags.split(), cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert len(result.stderr.splitlines()) == 1
    summary = json.loads(result.stdout)
    assert (summary["parameters"], summary["litert"]) == (577, True)
    model = tmp_path / "models" / "mon modèle-tiller.keras"
    assert read_card(model).origin["lambdas"] == ["(x-0.5)/9"]

    def prepare(image):
        return cv2.resize(cv2.cvtColor(image[60:140], cv2.COLOR_RGB2YUV), (16, 12)) / 255

    pictures = np.random.default_rng(0).integers(0, 256, (3, 160, 320, 3), np.uint8)
    jpegs = [cv2.imencode(".jpg", picture)[1].tobytes() for picture in pictures]
    ours, theirs = np.transpose(list(compare(source, model, prepare, lambda x: (x - 0.5) / 9, jpegs)))
    assert np.ptp(theirs) > 0.01
    np.testing.assert_allclose(ours, theirs, atol=1e-5)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["model.h5"], '--lambda "x/255-0.5" (1 needed, 0 given). It also takes pictures of 16 x 12'),
        (["model.h5", "--out", "taken.keras"], "taken.keras already exists"),
        (["model.h5", "--out", "new.h5"], "must end in .keras"),
        (["model.h5", "--rows", "60:400"], "'rows' must be a range within 0 to 160"),
        (["absent.h5"], "does not exist"),
        ([SHIPPED_MODEL], "is a Tiller model already"),
    ],
)
def test_a_mistake_gets_one_sentence_and_changes_nothing(tmp_path, arguments, cause):
    write(linear(code()), tmp_path / "model.h5")
    (tmp_path / "taken.keras").write_bytes(b"mine")
    result = run("recorder.convert", *arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert cause in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.h5", "taken.keras"]
    assert (tmp_path / "taken.keras").read_bytes() == b"mine"
