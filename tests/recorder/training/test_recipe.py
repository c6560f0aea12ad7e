from contextlib import nullcontext

import pytest

from msgs import UserError
from recorder.training.recipe import RECIPES, load_recipe, shipped_recipes
from recorder.training.recipe_file import parse_change


@pytest.mark.parametrize("name", shipped_recipes())
def test_a_copy_saved_by_notepad_is_the_same_recipe(name, tmp_path):
    copy = tmp_path / f"{name}.yaml"
    copy.write_text((RECIPES / copy.name).read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert load_recipe(copy) == load_recipe(name)


def test_changes_go_on_top():
    recipe = load_recipe("lenet", dict(map(parse_change, ["fitting.learning_rate=1e-4", "data.test:=0.2"])))
    assert (recipe.fitting.learning_rate, recipe.data.test, recipe.fitting.beta_2) == (1e-4, 0.2, 0.99)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("fitting.epoch=3", "no setting 'fitting.epoch'.*epochs"),
        ("fitting.epochs=0", "'fitting.epochs' is wrong"),
        ("fitting.learning_rate=0,001", "'fitting.learning_rate' is wrong"),
        ("fitting.learning_rate=.nan", "'fitting.learning_rate' is wrong"),
        ("fitting.epochs.more=3", "'epochs' is not a section"),
        ("preprocessing.rows=[100, 50]", "'rows' must be a range"),
        ("labels.lookahead=[9, 3]", "least distance first"),
        ("fitting.samples=null", "set fitting.samples"),
        ("network.type=pilotnt", "no network 'pilotnt'.*'pilotnet'"),
        ("network.options.filter=[8]", "no option 'filter'.*'filters'"),
        ("epochs", "KEY=VALUE"),
    ],
)
def test_a_mistake_is_named(change, message):
    with pytest.raises(UserError, match=message):
        load_recipe("default", dict([parse_change(change)]))


def test_an_unknown_recipe_gets_the_nearest_name():
    with pytest.raises(UserError, match="pilotnet"):
        load_recipe("pilotnt")


def test_a_swapped_network_does_not_inherit_a_shipped_ones_options():
    assert load_recipe("default", {"network.type": "lenet"}).network.options == {}
    assert load_recipe("default", {"network.type": "compact"}).network.options["dense"] == 64
    assert load_recipe("default", {"network.options.l2": 1, "network.type": "vgg16"}).network.options == {
        "l2": 1
    }


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def build(shape, *, width): ...", None),
        ("def build(shape, **options): ...", None),
        ("from elsewhere import build", None),
        ("from elsewhere import *", None),
        ("def built(shape, width): ...", "no function 'build'.*'built'"),
        ("def build(shape, widths): ...", "no option 'width'.*'widths'"),
        ("\ndef build(shape:", "not valid Python.*line 2"),
    ],
)
def test_a_users_network_is_checked_without_being_run(code, message, tmp_path):
    (tmp_path / "nets.py").write_text(f"{code}\nraise SystemExit")
    (recipe := tmp_path / "own.yaml").write_text("network: {type: 'nets.py:build', options: {width: 2}}")
    with pytest.raises(UserError, match=message) if message else nullcontext():
        load_recipe(recipe)
