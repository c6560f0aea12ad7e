"""Small model files, written as Keras 1 and 2 wrote them."""

import base64
import json
import marshal

import h5py
import numpy as np

SHAPE = [12, 16, 3]
SIZE = "--size", "16x12"


def layer(kind, name, weights=None, /, **config):
    """`weights` maps each weight's role to its shape."""
    random = np.random.default_rng(list(name.encode()))
    arrays = {
        role: random.uniform(0.5, 1.5, shape)
        if "std" in role or "var" in role
        else random.normal(0, 0.2, shape)
        for role, shape in (weights or {}).items()
    }
    return {"class_name": kind, "config": {"name": name, **config}, "weights": arrays}


def dense(name, inputs, units=1, **config):
    return layer("Dense", name, {"kernel": (inputs, units), "bias": (units,)}, units=units, **config)


def conv(name, inputs, filters, **config):
    settings = {"filters": filters, "kernel_size": [3, 3], "strides": [1, 1], "padding": "same"} | config
    return layer("Conv2D", name, {"kernel": (3, 3, inputs, filters), "bias": (filters,)}, **settings)


def code(name="lambda_1", source="x", **config):
    function = compile(f"lambda x: {source}", "model.py", "eval").co_consts[0]
    stored = [base64.b64encode(marshal.dumps(function)).decode(), None, None]
    return layer("Lambda", name, function=stored, function_type="lambda", **config)


def sequential(*layers, shape=SHAPE, keras_1=False, name="sequential"):
    layers[0]["config"]["batch_input_shape"] = [None, *shape]
    config = list(layers) if keras_1 else {"name": name, "layers": list(layers)}
    return {"class_name": "Sequential", "config": config, "keras_version": "1.2.1" if keras_1 else "2.2.4"}


def graph(name, layers, output, shape=SHAPE):
    """`layers` pairs each layer with its calls, and a call lists (layer name, call number)."""
    entries = [(layer("InputLayer", "frame", batch_input_shape=[None, *shape]),), *layers]
    described = [
        entry
        | {"name": entry["config"]["name"], "inbound_nodes": [[[*p, 0] for p in call] for call in calls]}
        for entry, *calls in entries
    ]
    config = {"layers": described, "input_layers": [["frame", 0, 0]], "output_layers": [[*output, 0]]}
    return {"class_name": "Model", "config": {"name": name, **config}, "keras_version": "2.2.4"}


def linear(*before, inputs=12 * 16 * 3, units=1):
    return sequential(*before, layer("Flatten", "flatten"), dense("dense", inputs, units))


def write(model, path, theano=False, rename=lambda name: name):
    """One `.h5` file or, for a `.json` path, that and the weights beside it."""
    keras_1 = model["keras_version"].startswith("1")
    description = json.dumps(model, default=lambda array: None)
    with h5py.File(path.with_suffix(".h5"), "w") as file:
        if path.suffix == ".json":
            path.write_text(description, "utf-8")
            groups = file
        else:
            file.attrs["model_config"] = np.bytes_(description)
            groups = file.create_group("model_weights")
        if not keras_1:
            groups.attrs["backend"] = np.bytes_("theano" if theano else "tensorflow")
        layers = _layers(model)
        groups.attrs["layer_names"] = [np.bytes_(rename(entry["config"]["name"])) for entry in layers]
        for entry in layers:
            group = groups.create_group(rename(entry["config"]["name"]))
            names = []
            for owner, role, array in sorted(_weights(entry), key=_stored_last):
                name = rename(owner["name"]) + ("_" if keras_1 else "/") + role + ("" if theano else ":0")
                group[name] = array.astype(np.float32)
                names.append(np.bytes_(name))
            group.attrs["weight_names"] = names
    return path


def _layers(model):
    return model["config"] if isinstance(model["config"], list) else model["config"].get("layers", [])


def _weights(entry):
    own = [(entry["config"], role, array) for role, array in entry.get("weights", {}).items()]
    return own + [weight for inner in _layers(entry) for weight in _weights(inner)]


def _stored_last(weight):
    config, role, _ = weight
    return not config.get("trainable", True) or role.startswith(("moving", "running"))
