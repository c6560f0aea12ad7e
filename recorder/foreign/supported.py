"""The layers and activations that can be rebuilt."""

from recorder.foreign.description import CODE_KINDS

_CONVOLUTION = "kernel_size strides padding dilation_rate use_bias"
_POOLING = "pool_size strides padding"
# Each supported layer, and those of its settings that matter to a drive. No other setting is passed on.
IMAGE_LAYERS = {
    "Conv2D": f"{_CONVOLUTION} filters groups",
    "SeparableConv2D": f"{_CONVOLUTION} filters depth_multiplier",
    "DepthwiseConv2D": f"{_CONVOLUTION} depth_multiplier",
    "MaxPooling2D": _POOLING,
    "AveragePooling2D": _POOLING,
    "GlobalMaxPooling2D": "keepdims",
    "GlobalAveragePooling2D": "keepdims",
    "Cropping2D": "cropping",
    "ZeroPadding2D": "padding",
    "UpSampling2D": "size interpolation",
    "Resizing": "height width interpolation crop_to_aspect_ratio pad_to_aspect_ratio fill_value antialias",
    "CenterCrop": "height width",
}
MERGES = {"sum": "Add", "mul": "Multiply", "ave": "Average", "max": "Maximum", "concat": "Concatenate"}
LAYERS = IMAGE_LAYERS | {
    "Dense": "units use_bias",
    "Flatten": "data_format",
    "Reshape": "target_shape",
    "Permute": "dims",
    "Dropout": "rate",
    "BatchNormalization": "axis epsilon center scale momentum",
    "LayerNormalization": "axis epsilon center scale rms_scaling",
    "Normalization": "axis mean variance invert",
    "Rescaling": "scale offset",
    "ELU": "alpha",
    "LeakyReLU": "negative_slope",
    "PReLU": "shared_axes",
    "ReLU": "max_value negative_slope threshold",
    "Softmax": "axis",
    "Concatenate": "axis",
    **dict.fromkeys(("Add", "Subtract", "Multiply", "Average", "Maximum", "Minimum"), ""),
}
# These do nothing outside training, apart from the activation that any layer may have.
PASSIVE_LAYERS = {
    *("InputLayer", "Activation", "Identity", "ActivityRegularization"),
    *("SpatialDropout2D", "AlphaDropout", "GaussianDropout", "GaussianNoise"),
    *(f"Random{what}" for what in ("Flip", "Rotation", "Zoom", "Translation", "Contrast", "Brightness")),
}
SUPPORTED = {*LAYERS, *PASSIVE_LAYERS, *CODE_KINDS, "Merge", "ThresholdedReLU"}
ACTIVATIONS = {
    *(
        "relu",
        "relu6",
        "leaky_relu",
        "elu",
        "selu",
        "gelu",
        "swish",
        "silu",
        "mish",
        "hard_silu",
        "hard_swish",
    ),
    *("tanh", "sigmoid", "hard_sigmoid", "softmax", "softplus", "softsign", "exponential"),
}
