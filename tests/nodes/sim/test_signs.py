import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nodes.camera import FOCAL_LENGTH
from nodes.sim.render.sign_faces import sign_face
from nodes.sim.signs import GTSRB_CLASSES, SIGN_WIDTH
from nodes.sim.track import load_track
from nodes.sim.world import World


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.booleans())
def test_scattered_signs_are_well_spaced_and_only_there_on_request(seed, reverse):
    assert load_track(f"random:{seed}", reverse).signs == []
    track = load_track(f"random:{seed}", reverse, signs=True)
    stations = [sign.station for sign in track.signs]
    assert len(stations) >= 2
    assert all(
        (after - before) % track.length >= 70 for before, after in itertools.pairwise(stations + stations[:1])
    )


def test_no_stop_sign_stands_on_a_descent_too_steep_to_stop_on():
    tracks = [load_track(f"random:{seed}", signs=True) for seed in range(4060, 4070)]
    grades = [t.grades[t.index(sign.station - 3)] for t in tracks for sign in t.signs if sign.kind == "stop"]
    assert len(grades) > 10 and min(grades) > -0.12


def test_every_kind_has_a_face_of_its_own():
    faces = [sign_face(kind) for kind in GTSRB_CLASSES]
    assert all(face[..., 3].mean() > 100 for face in faces)
    assert len({face.tobytes() for face in faces}) == len(faces)


@pytest.mark.parametrize("name", ["lake", "mountain", "jungle", "random:3"])
def test_every_sign_is_seen_whole_on_the_right_at_its_true_size(name):
    bare, signed = World(load_track(name)), World(load_track(name, signs=True))
    for sign in signed.track.signs:
        for world in bare, signed:
            world.station = sign.station - 11
            world.put_back()
        changed = (bare.image() != signed.image()).any(axis=2)
        assert changed[:, 170:].sum(axis=1).max() == pytest.approx(SIGN_WIDTH * FOCAL_LENGTH / 10, abs=4)
