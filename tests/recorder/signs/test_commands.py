import json
import shutil
from random import Random

import msgspec
import numpy as np
import pytest
from PIL import Image

from msgs import UserError
from nodes.model.file import read_card
from nodes.signs.card import SHIPPED_MODEL, check_can_drive
from nodes.signs.classifier import Classifier
from nodes.signs.names import NAMES
from nodes.sim.render.sign_faces import sign_face
from recorder.signs.augmentation import Augmentation
from recorder.signs.feed import Feed
from recorder.signs.prediction import Guess, Prediction, predict, title
from recorder.signs.recipe import Recipe, load_recipe
from recorder.signs.scenes import scene_patches
from tests.commands import run

ORIENTATION = 0x0112


def signs(*arguments, cwd):
    result = run("recorder.signs", *arguments, "--json", cwd=cwd)
    assert result.returncode == 0 and "remapper" not in result.stderr, result.stderr
    return json.loads(result.stdout)


def photo_of(kind, size=(64, 64), width=52, corner=(6, 6)):
    photo, face = (
        Image.new("RGB", size, (96, 120, 84)),
        Image.fromarray(sign_face(kind)).resize((width, width)),
    )
    photo.paste(face, corner, face)
    return photo


def test_the_shipped_model_keeps_to_its_limits_and_its_recipe():
    origin = read_card(SHIPPED_MODEL).origin
    assert SHIPPED_MODEL.stat().st_size < 4e6 and origin["parameters"] <= 1e6
    assert load_recipe() == msgspec.convert(origin["recipe"], Recipe)
    check_can_drive(SHIPPED_MODEL)


def test_evaluate_scores_real_signs_and_shows_a_wrong_label_as_a_mistake(real_data, tmp_path):
    data = shutil.copytree(
        real_data / "sign-layouts/kaggle", tmp_path / "data", copy_function=shutil.copyfile
    )
    table = data / "Test.csv"
    table.write_text(table.read_text().replace("33,Test/00003.png", "14,Test/00003.png"))
    score = signs("evaluate", data, cwd=tmp_path)
    assert (score["images"], score["accuracy"]) == (20, pytest.approx(0.95))
    (mistake,) = score["mistakes"]
    assert (mistake["truth"], mistake["answer"]) == ("Stop", "Turn right ahead")
    assert mistake["image"].endswith("00003.png") and score["confusion"][14][33] == 1
    stop, right = score["classes"][14], score["classes"][33]
    assert (stop["precision"], stop["recall"]) == (1, pytest.approx(1 - 1 / stop["images"]))
    assert (right["precision"], right["recall"]) == (pytest.approx(1 - 1 / (right["images"] + 1)), 1)
    assert "Stop, read as Turn right ahead" in (tmp_path / score["report"]).read_text("utf-8")


def test_predict_names_signs_in_photos_of_any_size_and_orientation(tmp_path):
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    sideways = photo_of("ahead-only", (1500, 2000), 900, (300, 400)).transpose(Image.Transpose.ROTATE_90)
    sideways.save(tmp_path / "&téléphone&.jpg", exif=exif)
    photo_of("limit-30", (1600, 900), 130, (1200, 200)).save(tmp_path / "far.png")
    photo_of("stop").resize((24, 24)).save(tmp_path / "tiny.webp")
    answer = signs("predict", "&téléphone&.jpg", "far.png", "tiny.webp", cwd=tmp_path)
    assert [image["top"][0]["name"] for image in answer["images"]] == [NAMES[35], NAMES[1], NAMES[14]]
    assert answer["images"][1]["box"] == pytest.approx([0.74, 0.2, 0.1, 0.19], abs=0.03)
    chances = [guess["probability"] for guess in answer["images"][0]["top"]]
    assert len(chances) == 5 and chances == sorted(chances, reverse=True) and sum(chances) <= 1
    assert "&amp;téléphone&amp;.jpg" in (tmp_path / answer["report"]).read_text("utf-8")


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (640, 480)])
def test_a_blank_photo_is_not_a_sign(tmp_path, size):
    Image.new("RGB", size, (120, 160, 220)).save(tmp_path / "sky.png")
    answer, _ = predict(Classifier(SHIPPED_MODEL), tmp_path / "sky.png")
    assert answer.not_a_sign > answer.top[0].probability


@pytest.mark.parametrize(
    ("best", "none", "remark"),
    [(0.9, 0, ""), (0.1, 0.2, " (unsure)"), (0.1, 0.8, " (probably not a sign: 80%)")],
)
def test_a_doubtful_answer_is_marked(best, none, remark):
    assert title(Prediction("a.png", [Guess(14, "Stop", best)], none, (0, 0, 1, 1))) == "a.png" + remark


def test_classic_learns_classes_of_the_users_own_and_evaluate_takes_the_new_model(tmp_path):
    for part, widths in ("train", range(40, 60, 2)), ("test", (45, 55)):
        for name, kind in ("halt", "stop"), ("pfeil", "ahead-only"), ("Vorfahrt", "yield"):
            (folder := tmp_path / "data" / part / name).mkdir(parents=True)
            for width in widths:
                photo_of(kind, width=width, corner=(32 - width // 2,) * 2).save(folder / f"{width}.png")
    trained = signs("train", "data", "--recipe", "classic", "--set", "fitting.batch_size=9", cwd=tmp_path)
    model = tmp_path / trained["model"]
    assert sorted(path.suffix for path in model.parent.iterdir()) == [".html", ".keras"]
    assert read_card(model).origin["parameters"] == 608 + 3216 + 12832 + 801 * 240 + 241 * 120 + 121 * 3
    assert "<td>Validation</td><td>3</td>" in (tmp_path / trained["report"]).read_text("utf-8")
    score = signs("evaluate", "data", "--no-report", cwd=tmp_path)
    assert (score["model"], score["images"], score["accuracy"]) == (trained["model"], 6, 1)
    with pytest.raises(UserError, match="classes of its own"):
        check_can_drive(model)


def test_an_epoch_repeats_and_mixes_in_scenery_and_drawn_signs():
    patches = scene_patches([], ["random:1000"], seed=0)
    classifier = Classifier(SHIPPED_MODEL)
    drawn = [patch for patch in patches if patch.number is not None]
    assert np.mean([classifier(patch.picture).argmax() == patch.number for patch in drawn]) > 0.9
    assert len(patches) > 2 * len(drawn) > 20
    recipe = load_recipe(changes=["data.scenes=1", "fitting.epochs=80"])
    feed = Feed([np.asarray(photo_of("stop"))] * 64, np.full(64, 14), patches, 43, recipe, seed=0)
    (inputs, targets), again, later = (feed.jobs(epoch)[0]() for epoch in (0, 0, 1))
    assert np.array_equal(inputs, again[0]) and not np.array_equal(inputs, later[0])
    assert targets.shape == (128, 44) and targets[:, 14].sum() >= 64 and targets[:, 43].sum() > 30


@pytest.mark.parametrize(
    ("recipe", "pictures", "samples"), [("default", 47, 448), ("default", 640, 640), ("classic", 47, 94)]
)
def test_few_pictures_are_repeated_until_batch_normalisation_settles(recipe, pictures, samples):
    stops = [np.asarray(photo_of("stop"))] * pictures
    feed = Feed(stops, np.zeros(pictures, int), [], 2, load_recipe(recipe), seed=0)
    assert sum(len(job()[0]) for job in feed.jobs(0)) == samples


@pytest.mark.parametrize(("label", "becomes", "flipped"), [(38, 39, True), (13, 13, True), (1, 1, False)])
def test_only_signs_that_stay_signs_are_mirrored(label, becomes, flipped):
    picture = np.asarray(photo_of("keep-right"))
    changed, new_label = Augmentation(mirror=1)(picture, label, 64, Random(0))
    assert new_label == becomes and np.array_equal(changed, picture[:, ::-1] if flipped else picture)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "nowhere"], "nowhere does not exist"),
        (["train", ".", "--recipe", "clasic"], "Did you mean 'classic'?"),
        (["train", ".", "--set", "preparation.size=16"], "leaves nothing of the picture"),
        (["evaluate", "."], "holds no labelled signs"),
        (["evaluate", ".", "--model", SHIPPED_MODEL.parent.parent / "model/steering.keras"], "not for signs"),
        (["predict", "a.png", "--report", "."], "already exists"),
    ],
)
def test_a_mistake_gets_one_sentence(tmp_path, arguments, message):
    result = run("recorder.signs", *arguments, cwd=tmp_path)
    assert result.returncode == 1 and message in result.stderr and "Traceback" not in result.stderr
