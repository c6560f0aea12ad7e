"""Running a network's LiteRT form."""

from collections.abc import Callable

import numpy as np

from msgs import UserError
from nodes.model.archive import check_tensor
from nodes.model.quiet import quiet

Predictor = Callable[[np.ndarray], np.ndarray]


def wrong_shape(given: tuple[int, ...], wanted: tuple[int, ...]) -> UserError:
    given_text, wanted_text = (" x ".join(map(str, shape)) for shape in (given, wanted))
    return UserError(f"The model takes tensors of {wanted_text}, but the preprocessing makes {given_text}.")


def litert_predictor(content: bytes) -> Predictor:
    """A warmed-up predictor on one thread. It owns its buffers, so each thread needs its own."""
    with quiet():
        from ai_edge_litert.interpreter import Interpreter

        interpreter = Interpreter(model_content=content, num_threads=1)
        for details in interpreter.get_tensor_details():
            check_tensor([side or 1 for side in details["shape"].tolist()])
        interpreter.allocate_tensors()
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    shape = tuple(source["shape"][1:].tolist())
    source_view, result_view = interpreter.tensor(source["index"]), interpreter.tensor(result["index"])

    def predict(tensor: np.ndarray) -> np.ndarray:
        if tensor.shape != shape:
            raise wrong_shape(tensor.shape, shape)
        source_view()[0] = tensor  # Casts straight into the interpreter's buffer.
        interpreter.invoke()
        return result_view().flatten()

    predict(np.zeros(shape, np.uint8))
    return predict
