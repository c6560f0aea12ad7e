import contextlib
import enum
import tracemalloc

import cv2
import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

from msgs import BadMessage, Frame, Message, Steering, Telemetry, Tensor
from msgs.codec import decode, encode
from msgs.images import check_jpeg, decode_image, encode_image
from tests.dialect import grey

numbers = st.floats(allow_nan=False)
header = {"seq": st.integers(0, 2**63 - 1), "frame_id": st.integers(0, 2**63 - 1), "stamp": numbers}


@given(
    st.builds(Steering, value=numbers, label=st.none() | numbers, driver=st.just("expert"), **header)
    | st.builds(Frame, jpeg=st.binary(), left=st.none() | st.binary(), speed=numbers, **header)
)
def test_messages_come_back_as_they_were_sent(message):
    assert decode(encode(message), type(message)) == message


@given(npst.arrays(npst.integer_dtypes() | npst.floating_dtypes(), npst.array_shapes(min_dims=0, min_side=0)))
def test_arrays_keep_their_type_shape_and_values(array):
    np.testing.assert_array_equal(decode(encode(Tensor(data=array.T)), Tensor).data, array.T, strict=True)


def test_numpy_numbers_count_as_numbers():
    assert decode(encode(Steering(value=np.float32(0.5))), Steering).value == 0.5


def test_users_messages_may_hold_enums_sets_and_numbered_dicts():
    class Lanes(Message, kw_only=True):
        side: enum.Enum("Side", ["LEFT", "RIGHT"])
        seen: set[int]
        widths: dict[int, float]

    message = Lanes(side=Lanes.__annotations__["side"].RIGHT, seen={1, 2}, widths={1: 3.5})
    assert decode(encode(message), Lanes) == message


def test_any_msgpack_library_reads_and_writes_messages():
    assert msgpack.unpackb(encode(Telemetry(speed=3.5)))["speed"] == 3.5
    assert decode(msgpack.packb({"speed": 2, "unheard_of": 1}), Telemetry) == Telemetry(speed=2)


@given(st.data())
def test_a_damaged_message_is_read_or_refused(data):
    damaged = bytearray(encode(Tensor(data=np.arange(6, dtype="<f4").reshape(2, 3))))
    for _ in range(3):
        damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    with contextlib.suppress(BadMessage):
        assert isinstance(decode(bytes(damaged), Tensor).data, np.ndarray)


@pytest.mark.parametrize(
    "data",
    [
        b"\x81\xa4data" + b"\x91" * 100_000,
        b"\x81\xa1x" + b"\x91" * 100_000,
        b"\x81\xa4data\xdd\xff\xff\xff\xff",
        b"\x81\xa4data\xc6\xff\xff\xff\xff",
        msgpack.packb({"data": ["O", [1], b"12345678"]}),
        msgpack.packb({"data": ["<f4", [10**9, 10**9], b"1234"]}),
        msgpack.packb({"data": ["nonsense", [1], b"1"]}),
        msgpack.packb({"data": 3}),
    ],
    ids=range(8),
)
def test_hostile_messages_are_refused_in_little_memory(data):
    tracemalloc.start()
    with pytest.raises(BadMessage):
        decode(data, Tensor)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 << 20


def test_pictures_keep_their_colours_in_order():
    red = np.zeros((160, 320, 3), np.uint8) + np.uint8([250, 0, 0])
    assert np.abs(decode_image(encode_image(red)).astype(int) - red).max() < 4


def test_progressive_jpegs_pass():
    data = cv2.imencode(".jpg", np.zeros((160, 320, 3), np.uint8), (cv2.IMWRITE_JPEG_PROGRESSIVE, 1))[
        1
    ].tobytes()
    assert check_jpeg(data) == data


def test_a_jpeg_that_claims_to_be_huge_is_refused_by_its_header():
    huge = grey().replace(b"\x00\xa0\x01\x40", b"\xea\x60\xea\x60")
    with pytest.raises(BadMessage, match="60000 x 60000"):
        check_jpeg(huge)


@given(st.integers(0, len(grey()) - 1))
def test_a_cut_jpeg_is_refused(length):
    with pytest.raises(BadMessage):
        check_jpeg(grey()[:length])
