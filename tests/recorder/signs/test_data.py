import os
import pickle
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from msgs import UserError
from nodes.signs.names import NAMES
from recorder.signs.data import Dataset
from recorder.signs.data.photos import LARGEST, read_photo
from recorder.signs.data.pickles import read_pickle
from recorder.signs.data.tables import read_table
from recorder.signs.sampling import epoch_order, held_out
from recorder.signs.trainer import describe_classes, divide

NOISE = np.random.default_rng(0).integers(0, 256, (70, 8, 6, 3), np.uint8)
LABELS = np.repeat(np.array([41, 3], np.uint8), [60, 10])


def save_pictures(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(NOISE[0]).save(root / name)


def save_pickle(path, protocol=3, **changes):
    content = {"features": NOISE, "labels": LABELS, "sizes": np.ones((70, 2), np.uint8)} | changes
    path.write_bytes(pickle.dumps(content, protocol))
    return path


@pytest.mark.parametrize("part", ["training", "test"])
@pytest.mark.parametrize("folder", ["official", "official/GTSRB"])
def test_the_official_and_kaggle_layouts_give_the_same_signs(real_data, folder, part):
    ours, theirs = (Dataset(real_data / "sign-layouts" / name).split(part) for name in (folder, "kaggle"))
    assert set(ours.labels) == {0, 14, 33} and len(ours) >= 20
    assert np.array_equal(ours.labels, theirs.labels) and np.array_equal(ours.tracks, theirs.tracks)
    assert all(np.array_equal(ours.picture(row), theirs.picture(row)) for row in range(len(ours)))


def test_no_physical_sign_is_in_both_training_and_validation(real_data):
    splits = divide(Dataset(real_data / "sign-layouts/kaggle"), 0.3, seed=0)
    training, validation = ({path.stem[:11] for path in splits[name].sources} for name in list(splits)[:2])
    assert not training & validation
    assert set(splits["validation"].labels) == {0, 14, 33}


def test_official_test_pictures_without_classes_can_be_trained_beside_but_not_scored(real_data, tmp_path):
    shutil.copytree(real_data / "sign-layouts/official/GTSRB", tmp_path / "GTSRB")
    assert list(divide(Dataset(tmp_path), 0.1, 0)) == ["training", "validation"]
    with pytest.raises(UserError, match="GTSRB_Final_Test_GT"):
        Dataset(tmp_path).split("test")


def test_class_folders_name_the_classes_and_their_folders_the_physical_signs(tmp_path):
    save_pictures(tmp_path, "Überholen/a/1.png", "Überholen/a/2.JPG", "Überholen/b/1.png", "halt/x.png")
    save_pictures(tmp_path, "halt/._x.png", ".thumbnails/x.png", "__MACOSX/halt/x.png", "cover.png")
    split = Dataset(tmp_path).split_or_all("training")
    assert split.names == ("halt", "Überholen")
    assert (split.labels.tolist(), split.tracks.tolist()) == ([0, 1, 1, 1], [0, 1, 2, 1])


def test_folders_may_carry_gtsrb_numbers_or_names(tmp_path):
    save_pictures(tmp_path, "2/a.png", "00010/a.png", "stop/a.png")
    split = Dataset(tmp_path).split_or_all("test")
    assert (split.names, split.labels.tolist()) == (NAMES, [2, 10, 14])


def test_a_class_may_be_called_train(tmp_path):
    save_pictures(tmp_path, "train/a.png", "tram/a.png")
    assert Dataset(tmp_path).split_or_all("training").names == ("train", "tram")


def test_splits_in_folders_are_numbered_alike(tmp_path):
    save_pictures(
        tmp_path, "train/2/a.png", "train/10/a.png", "train/50/a.png", "val/2/a.png", "Test/50/a.png"
    )
    splits = divide(Dataset(tmp_path), 0.1, 0)
    assert [split.names[split.labels[0]] for split in splits.values()] == ["10", "2", "50"]


@pytest.mark.parametrize("ending", ["_images", " Data", "set"])
def test_a_splits_folder_may_say_what_it_holds(tmp_path, ending):
    save_pictures(tmp_path, f"train{ending}/2/a.png", f"train{ending}/10/a.png", f"test{ending}/10/a.png")
    assert [Dataset(tmp_path).split(part).labels.tolist() for part in ("training", "test")] == [[2, 10], [10]]


def test_class_folders_may_lie_within_an_archives_top_folder(tmp_path):
    save_pictures(tmp_path, "signs/v2/halt/a/1.png", "signs/v2/halt/a/2.png", "signs/v2/pfeil/1.jpg")
    (tmp_path / "signs/v2/pfeil/1.jpg").rename(tmp_path / "signs/v2/pfeil/1.jfif")
    split = Dataset(tmp_path).split_or_all("training")
    assert (split.names, split.tracks.tolist()) == (("halt", "pfeil"), [0, 0, 1])


def test_one_gtsrb_class_with_a_folder_for_each_sign_stays_one_class(tmp_path):
    save_pictures(tmp_path, "14/1/a.png", "14/2/a.png")
    assert Dataset(tmp_path).split_or_all("test").labels.tolist() == [14, 14]


def test_another_data_set_further_down_does_not_replace_the_one_at_the_top(tmp_path):
    save_pictures(tmp_path, "train/halt/a.png", "train/pfeil/a.png", "old/cover.png")
    save_pickle(tmp_path / "old/train.p")
    assert Dataset(tmp_path).split("training").names == ("halt", "pfeil")


def test_padded_numbers_match_even_if_only_one_split_passes_for_gtsrb(tmp_path):
    save_pictures(tmp_path, "train/00007/a.png", "train/00061/a.png", "val/00007/a.png", "test/61/a.png")
    splits = divide(Dataset(tmp_path), 0.1, 0)
    assert [split.labels.tolist() for split in splits.values()] == [[0, 1], [0], [1]]


def test_a_stray_folder_among_gtsrbs_is_named(tmp_path):
    save_pictures(tmp_path, "1/a.png", "14/a.png", "misc/a.png")
    split = Dataset(tmp_path).split_or_all("test")
    assert describe_classes(split) == "Found 3 classes of your own: 1, 14, misc."
    with pytest.raises(UserError, match="no class 'misc'"):
        split.numbered_as(NAMES, "The model")


def test_a_phones_heic_photo_is_refused_rather_than_skipped(tmp_path):
    save_pictures(tmp_path, "halt/a.png")
    (tmp_path / "halt/b.HEIC").write_bytes(b"\0\0\0\x18ftypheic")
    with pytest.raises(UserError, match=r"b\.HEIC is not a picture"):
        list(Dataset(tmp_path).split_or_all("test").pictures(32))


def test_training_pictures_are_never_scored_as_a_test_split(tmp_path):
    save_pictures(tmp_path, "train/1/a.png")
    with pytest.raises(UserError, match="has no test split"):
        Dataset(tmp_path).split_or_all("test")


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
@pytest.mark.parametrize("features", [NOISE, np.asfortranarray(NOISE), NOISE.swapaxes(1, 2)])
def test_pickles_are_read_in_every_protocol(tmp_path, protocol, features):
    split = read_pickle(
        save_pickle(tmp_path / "train.p", protocol, features=features, labels=LABELS.astype(">i4"))
    )
    assert np.array_equal(split.sources, features) and np.array_equal(split.labels, LABELS)
    assert np.unique(split.tracks, return_counts=True)[1].tolist() == [30, 30, 10]


def test_udacitys_own_validation_file_is_used(tmp_path):
    for name, count in ("train.p", 70), ("valid.p", 5), ("test.p", 9):
        save_pickle(tmp_path / name, features=NOISE[:count], labels=LABELS[:count])
    assert [len(split) for split in divide(Dataset(tmp_path), 0.1, 0).values()] == [70, 5, 9]


def test_a_pickle_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(UserError, match="no code is run"):
        read_pickle(save_pickle(tmp_path / "train.p", labels=Trap()))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": LABELS.astype(object)}, "only numbers"),
        ({"labels": LABELS.tolist()}, "no NumPy array under the key 'labels'"),
        ({"labels": LABELS[:5]}, "for each picture"),
        ({"labels": LABELS + 2}, "from 0 to 42"),
        ({"features": NOISE / 255}, "not 70 x 8 x 6 x 3 of float64"),
    ],
)
def test_a_wrong_pickle_is_explained(tmp_path, change, message):
    with pytest.raises(UserError, match=message):
        read_pickle(save_pickle(tmp_path / "train.p", **change))


def test_a_cut_pickle_is_explained(tmp_path):
    path = save_pickle(tmp_path / "train.p")
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(UserError, match="not a pickle"):
        read_pickle(path)


@pytest.mark.parametrize(
    "text",
    [
        "Width,ClassId,Path\n#N/A,14,Test/a.png\n# checked\n3,0,Test/b.png",
        "ClassId,Path\n14,Test/a.png\n0,Test/b.png\n",
        '\ufeffMy signs\r\n\r\n"Class ID";"PATH"\r\n14,0;Test\\a.png\r\n;\r\n00;"Test/b.png"',
        "Filename\tWidth\tClassId\n Test/a.png \t3\t 14.0\nTest/b.png\t3\t0\nTest/b.png\t3\t0\n",
    ],
)
def test_tables_are_read_as_people_save_them(tmp_path, text):
    save_pictures(tmp_path, "Test/a.png", "Test/b.png")
    (tmp_path / "Test.csv").write_bytes(text.encode())
    assert read_table(tmp_path / "Test.csv", tmp_path) == {
        tmp_path / "Test/a.png": 14,
        tmp_path / "Test/b.png": 0,
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Path,ClassId\na.png,43", "line 2: the class '43'"),
        ("Path,ClassId\na.png", "line 2: the class ''"),
        ("Path,ClassId\n\nb.png,1", "line 3: there is no picture 'b.png'"),
        ("Path,ClassId\na.png,1\na.png,2", "already given the class 1"),
        ("Path,Width\na.png,1", "no header with the columns ClassId"),
        ("Path,ClassId\n", "lists no pictures"),
    ],
)
def test_a_wrong_table_is_explained(tmp_path, text, message):
    save_pictures(tmp_path, "a.png")
    (tmp_path / "Test.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        read_table(tmp_path / "Test.csv", tmp_path)


@pytest.mark.parametrize(
    ("mode", "colour", "suffix", "expected"),
    [
        ("RGBA", (255, 0, 0, 0), "png", (128, 128, 128)),
        ("I;16", 0x4000, "png", (64, 64, 64)),
        ("I;16", 0x400, "tif", (64, 64, 64)),
        ("I", 64, "tif", (64, 64, 64)),
        ("F", 0.25, "tif", (64, 64, 64)),
        ("CMYK", (0, 255, 255, 0), "jpg", (255, 0, 0)),
        ("L", 9, "bmp", (9, 9, 9)),
    ],
)
def test_photos_of_any_kind_become_rgb_of_a_bounded_size(tmp_path, mode, colour, suffix, expected):
    Image.new(mode, (2 * LARGEST, 40), colour).save(path := tmp_path / f"photo.{suffix}")
    photo = read_photo(path)
    assert photo.shape == (20, LARGEST, 3) and photo[5, 5] == pytest.approx(expected, abs=2)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "not a picture"), (b"P6 9 9 255 abc", "damaged"), (b"P6 90000 90000 255 ", "megapixels")],
)
def test_a_wrong_photo_is_explained(tmp_path, content, message):
    (path := tmp_path / "photo.ppm").write_bytes(content)
    with pytest.raises(UserError, match=message):
        read_photo(path)


@given(st.lists(st.integers(0, 30), min_size=1, max_size=200), st.floats(0.01, 0.5), st.integers(0, 99))
def test_holding_out_splits_no_sign_and_empties_no_class(signs, share, seed):
    tracks = np.array(signs)
    mask = held_out(tracks % 4, tracks, share, seed)
    assert not set(tracks[mask]) & set(tracks[~mask])
    assert set(tracks[~mask] % 4) == set(tracks % 4)


def test_balance_runs_from_each_picture_once_to_each_class_as_often():
    generator = np.random.default_rng(0)
    assert sorted(epoch_order(LABELS, 0, generator)) == list(range(70))
    assert np.count_nonzero(LABELS[epoch_order(LABELS, 1, generator)] == 3) == 35
