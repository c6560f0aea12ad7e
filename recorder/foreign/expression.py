"""What a user says that some code did. The text is parsed into layers; Python never runs it."""

import ast
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from msgs import UserError
from nodes.model.archive import check_tensor
from nodes.model.network import first_line, keras, tf
from recorder.foreign.fixed import Tensor, mix, rescale, resize

MAX_LENGTH = 500
OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
SPELLED_OUT = {"add": ast.Add, "subtract": ast.Sub, "multiply": ast.Mult, "mul": ast.Mult, "divide": ast.Div}
RESIZE_METHODS = ["bilinear", "nearest", "bicubic", "area"]  # In the order of TensorFlow 1's numbers.
NAMED_VALUES = {"pi": np.pi, "newaxis": None, "float32": "float32", "NEAREST_NEIGHBOR": "nearest"} | {
    method.upper(): method for method in RESIZE_METHODS
}


def _reduction(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def reduce(x: Tensor, axis: Any = None, keepdims: bool = False, keep_dims: bool = False) -> Tensor:
        if axis is None:  # A drive has one frame to a batch; training must not mix its frames.
            return function(x, list(range(1, x.ndim)), keepdims=True)
        return function(x, axis, keepdims=keepdims or keep_dims)

    return reduce


def _standardise(x: Tensor) -> Tensor:
    centred = x - FUNCTIONS["mean"](x)
    return centred / keras.ops.maximum(FUNCTIONS["std"](x), float(np.prod(x.shape[1:]) ** -0.5))


def _cast(x: Tensor, dtype: str = "float32") -> Tensor:
    if dtype != "float32":
        raise ValueError("only a cast to float32 is supported")
    return x


def _colours(conversion: Callable[[Any], Any]) -> Callable[[Tensor], Tensor]:
    return lambda x: mix(x, conversion(tf.eye(3)))


def _resize(
    x: Tensor, size: Any, method: Any = 0, align_corners: bool = False, *, old: bool = True
) -> Tensor:
    method = RESIZE_METHODS[method] if isinstance(method, int) else method
    return resize(x, size, method, old=old or align_corners, align_corners=align_corners)


def _resize_by(method: str) -> Callable[..., Tensor]:
    return lambda x, size, align_corners=False: _resize(x, size, method, align_corners)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "resize": _resize,
    "resize_images": _resize,
    **{f"resize_{method}": _resize_by(method) for method in RESIZE_METHODS},
    "rgb_to_grayscale": _colours(tf.image.rgb_to_grayscale),
    "rgb_to_yuv": _colours(tf.image.rgb_to_yuv),
    "rgb_to_hsv": keras.ops.image.rgb_to_hsv,
    "per_image_standardization": _standardise,
    "sum": _reduction(keras.ops.sum),
    "mean": _reduction(keras.ops.mean),
    "std": _reduction(keras.ops.std),
    "max": _reduction(keras.ops.max),
    "min": _reduction(keras.ops.min),
    "expand_dims": lambda x, axis=-1: keras.ops.expand_dims(x, axis),
    "atan": lambda x: keras.ops.arctan2(x, rescale(x, 0, 1)),  # LiteRT has only this form.
    "round": keras.ops.round,
    "tanh": keras.ops.tanh,
    "abs": keras.ops.abs,
    "clip": keras.ops.clip,
    "cast": _cast,
    "array": lambda values: np.asarray(values, float),
}
ALIASES = {
    "arctan": "atan",
    "clip_by_value": "clip",
    "constant": "array",
    "to_float": "cast",
    "div": "divide",
    "resize_nearest_neighbor": "resize_nearest",
}


def apply_expression(text: str, x: Tensor | list[Tensor], tensorflow_1: bool) -> Tensor:
    try:
        if len(text) > MAX_LENGTH:
            raise ValueError(f"it is longer than {MAX_LENGTH} characters")
        tree, variable = ast.parse(text.strip(), mode="eval").body, "x"
        if isinstance(tree, ast.Lambda) and len(tree.args.args) == 1:
            variable, tree = tree.args.args[0].arg, tree.body
        with np.errstate(all="raise"):
            result = _Reader(variable, x, tensorflow_1).read(tree)
        if isinstance(result, tuple):
            raise ValueError("a comma makes it several values; write numbers with a decimal point")
        if not isinstance(result, keras.KerasTensor):
            raise ValueError(f"it does not use {variable}, the layer's input")
        check_tensor(result.shape)
    except SyntaxError:
        raise UserError(f'"{text}" is not an expression such as "x/255-0.5".') from None
    except Exception as error:  # Keras has no one type for a bad argument.
        cause = first_line(error).removesuffix(".")
        raise UserError(f'The expression "{text[:MAX_LENGTH]}" cannot be used: {cause}.') from None
    return result


class _Reader:
    def __init__(self, variable: str, x: Tensor | list[Tensor], tensorflow_1: bool) -> None:
        self.variable, self.x, self.tensorflow_1 = variable, x, tensorflow_1

    def read(self, node: ast.expr | None) -> Any:
        match node:
            case None:
                return None
            case ast.Name(id=self.variable):
                return self.x
            case ast.Constant(value):
                return value
            case ast.Name(id=name) | ast.Attribute(attr=name) if name in NAMED_VALUES:
                return NAMED_VALUES[name]
            case ast.Tuple(items) | ast.List(items):
                return tuple(map(self.read, items))
            case ast.UnaryOp(ast.USub(), operand):
                return _arithmetic(ast.Mult, self.read(operand), -1)
            case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
                return _arithmetic(type(sign), self.read(left), self.read(right))
            case ast.Slice(first, last, step):
                return slice(self.read(first), self.read(last), self.read(step))
            case ast.Subscript(value, index):
                return _subscript(self.read(value), self.read(index))
            case ast.Call(ast.Name(id=name) | ast.Attribute(attr=name), arguments, keywords):
                function = self._function(name, ast.unparse(node.func))
                named = {str(keyword.arg): self.read(keyword.value) for keyword in keywords}
                return function(*map(self.read, arguments), **named)
            case ast.Name(id=name):
                raise ValueError(
                    f"'{name}' is unknown; write the input as {self.variable}, and numbers in full"
                )
        raise ValueError(f"'{ast.unparse(node)}' is not supported")

    def _function(self, name: str, full_name: str) -> Callable[..., Any]:
        name = ALIASES.get(name, name).removeprefix("reduce_")
        if name in SPELLED_OUT:
            return partial(_arithmetic, SPELLED_OUT[name])
        if name == "resize" and not (self.tensorflow_1 or ".v1." in full_name):
            return partial(_resize, old=False)
        if name not in FUNCTIONS:
            raise ValueError(f"the function '{full_name}' is not one of {', '.join(sorted(FUNCTIONS))}")
        return FUNCTIONS[name]


def _arithmetic(sign: type[ast.operator], left: Any, right: Any) -> Any:
    left, right = (_operand(value) for value in (left, right))
    if isinstance(left, keras.KerasTensor) == isinstance(right, keras.KerasTensor):
        result = OPERATORS[sign](left, right)
        return result.item() if isinstance(result, np.generic) else result
    if isinstance(right, keras.KerasTensor):
        if sign is ast.Div:
            return rescale(keras.ops.reciprocal(right), left, 0)
        left, right, sign = (rescale(right, -1, 0), left, ast.Add) if sign is ast.Sub else (right, left, sign)
    if sign in (ast.Mult, ast.Div):
        return rescale(left, OPERATORS[sign](1, right), 0)
    return rescale(left, 1, OPERATORS[sign](0, right))


def _operand(value: Any) -> Any:
    if isinstance(value, keras.KerasTensor):
        return value
    array = np.asarray(value)
    if array.dtype.kind not in "if" or not np.isfinite(array).all():
        raise ValueError(f"{value!r} is not a number")
    return array


def _subscript(value: Any, index: Any) -> Any:
    first = index[0] if isinstance(index, tuple) else index
    if isinstance(value, keras.KerasTensor) and first not in (slice(None), ...):
        raise ValueError("the first axis is the batch, so a crop is written like x[:, 60:140, :, :]")
    return value[index]
