import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from msgs import UserError
from nodes.model.network import keras, tf
from recorder.foreign.expression import apply_expression

BATCH = np.random.default_rng(0).uniform(0, 255, (1, 12, 16, 3)).astype(np.float32)
OLD = tf.compat.v1.image
EXPRESSIONS = {
    "x/255-0.5": lambda x: x / 255 - 0.5,
    " lambda img: (img - 128.) / 128 ": lambda x: (x - 128) / 128,
    "1 - 2*x*(1/255)": lambda x: 1 - 2 * x / 255,
    "(x - np.array([1, 2, 3])) / [50, 60, -70]": lambda x: (x - [1, 2, 3]) / [50, 60, -70],
    "2 / (x + 1)": lambda x: 2 / (x + 1),
    "x[:, 2:-3, ::2, ::-1]": lambda x: x[:, 2:-3, ::2, ::-1],
    "0.3*x[..., :1] + 0.7*x[..., 1:2]": lambda x: 0.3 * x[..., :1] + 0.7 * x[..., 1:2],
    "K.expand_dims(x[:, :, :, 1])": lambda x: x[..., 1:2],
    "tf.reduce_sum(x/3, axis=3, keep_dims=True)": lambda x: x.mean(3, keepdims=True),
    "(x - K.mean(x)) / K.std(x)": lambda x: (x - x.mean()) / x.std(),
    "tf.multiply(tf.atan(x), 2)": lambda x: np.arctan(x) * 2,
    "K.clip(K.cast(x, 'float32'), 10, 200)": lambda x: x.clip(10, 200),
    "tf.image.per_image_standardization(x)": tf.image.per_image_standardization,
    "tf.image.rgb_to_grayscale(x)": tf.image.rgb_to_grayscale,
    "round(x)": np.round,
    "tf.image.resize(x, (5, 7), 'bicubic')": lambda x: tf.image.resize(x, (5, 7), "bicubic"),
    "tf.image.rgb_to_yuv(x)": tf.image.rgb_to_yuv,
    "tf.image.rgb_to_hsv(x)": tf.image.rgb_to_hsv,
    "tf.image.resize(x, (5, 7))": lambda x: tf.image.resize(x, (5, 7)),
    "tf.image.resize(x, (5, 7), method='area')": lambda x: tf.image.resize(x, (5, 7), "area"),
    "ktf.image.resize_images(x, [5, 7])": lambda x: OLD.resize_bilinear(x, (5, 7)),
    "tf.image.resize_images(x, (5, 7), 1)": lambda x: OLD.resize_nearest_neighbor(x, (5, 7)),
    "tf.image.resize_bicubic(x, (5, 7), align_corners=True)": lambda x: OLD.resize_bicubic(x, (5, 7), True),
    "tf.image.resize_bilinear(x, (5, 7), True)": lambda x: OLD.resize_bilinear(x, (5, 7), True),
}


def network(text, tensorflow_1=False):
    frame = keras.Input(BATCH.shape[1:])
    return keras.Model(frame, apply_expression(text, frame, tensorflow_1))


def test_expressions_mean_what_they_meant_in_a_file_that_plain_keras_opens(tmp_path):
    frame = keras.Input(BATCH.shape[1:])
    results = [apply_expression(text, frame, False) for text in EXPRESSIONS]
    keras.Model(frame, results).save(tmp_path / "model.keras")
    outputs = keras.models.load_model(tmp_path / "model.keras")(BATCH)
    for (text, function), output in zip(EXPRESSIONS.items(), outputs, strict=True):
        np.testing.assert_allclose(output, function(BATCH), rtol=1e-5, atol=1e-4, err_msg=text)


def test_resize_in_a_model_from_tensorflow_1_samples_as_it_did_then():
    resized = network("tf.image.resize(x, (5, 7))", tensorflow_1=True)(BATCH)
    np.testing.assert_allclose(resized, OLD.resize_bilinear(BATCH, (5, 7)), atol=1e-4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x/255-", "is not an expression"),
        ("y/255", "'y' is unknown"),
        ("x/0", "divide by zero"),
        ("x*1e999", "not a number"),
        ("x + 'a'*10", "not a number"),
        ("1/255", "does not use x"),
        ("x/127,5-1", "decimal point"),
        ("x[60:140]", "first axis is the batch"),
        ("x[:, 60:140]", "empty"),
        ("x*9**9**9", "not supported"),
        ("x.__class__", "not supported"),
        ("[x for x in ()]", "not supported"),
        ("preprocess(x)", "the function 'preprocess'"),
        ("tf.image.resize(x, (99999, 99999))", "more than"),
        ("tf.image.resize_images(x, (99999, 99999))", "more than"),
        ("-" * 5000 + "x", "longer than"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_expression_is_explained(text, cause):
    with pytest.raises(UserError, match=cause):
        network(text)


def test_nothing_is_evaluated(tmp_path):
    with pytest.raises(UserError, match="the function 'open'"):
        network(f"x + open({str(tmp_path / 'ran')!r}, 'w')")
    assert not (tmp_path / "ran").exists()


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"x()[]:,+-*/.", "2", "0", "K.sum(", "resize(", "'a'", "..."]), max_size=9))
def test_any_text_gives_a_tensor_or_a_message(words):
    try:
        result = apply_expression("".join(words), keras.Input((4, 4, 3)), False)
    except UserError as error:
        assert "expression" in str(error)
    else:
        assert isinstance(result, keras.KerasTensor)
