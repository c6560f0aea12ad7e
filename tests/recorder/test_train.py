import pytest

from recorder.training.recipe import load_recipe
from tests.commands import run


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "python -m launch record.yaml"),
        (["nowhere"], "nowhere"),
        (["--out", "taken.keras"], "taken.keras"),
        (["--out", "model.h5"], ".keras"),
        (["--set", "fiting.epochs=1"], "fitting"),
        (["--set", "network.type=pilotnt"], "'pilotnet'"),
        (["--init", "shipped", "--set", "preprocessing.colour=grey"], "keeps its preprocessing"),
    ],
)
def test_a_mistake_gets_one_sentence(arguments, message, tmp_path):
    (tmp_path / "taken.keras").write_text("mine")
    done = run("recorder.train", *arguments, cwd=tmp_path)
    assert done.returncode == 1 and message in done.stderr and len(done.stderr.splitlines()) == 1
    assert (tmp_path / "taken.keras").read_text() == "mine"


def test_a_shown_recipe_can_be_copied(tmp_path):
    copy = tmp_path / "comma.yaml"
    copy.write_text(run("recorder.train", "--show-recipe", "comma", cwd=tmp_path).stdout, "utf-8")
    assert load_recipe(copy) == load_recipe("comma")
