"""Convert six published models, and compare the graph's steering with a numpy pass over their own files."""

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

from launch.offline import Pilot
from msgs import Frame, Telemetry
from tests.commands import run
from tests.recorder.foreign import reference

TOLERANCE = 1e-4


def olasson(image):
    yuv = cv2.cvtColor(image, cv2.COLOR_RGB2YUV)[60:135, 15:305]
    return cv2.GaussianBlur(cv2.resize(yuv, (128, 64), interpolation=cv2.INTER_AREA), (3, 3), 0)


# The file, the flags that convert it, and its preprocessing and Lambda layer written out again.
MODELS = {
    "olasson/nVidia_02.h5": (
        "--rows 60:135 --columns 15:305 --colour yuv --size 128x64 --interpolation area --blur 3 "
        "--lambda x/255-0.5",
        olasson,
        lambda x: x / 255 - 0.5,
    ),
    "navoshta/model.json": (
        "--rows 60:140 --size 128x32 --scale 1/255",
        lambda image: cv2.resize(image[60:140], (128, 32)) / 255,
        None,
    ),
    "ksakmann/model.json": (
        "--rows 60:136 --columns 20:300 --size 64x64 --lambda x/127.5-1",
        lambda image: cv2.resize(image[60:136, 20:300], (64, 64)),
        lambda x: x / 127.5 - 1,
    ),
    "drugescu/model.h5": (
        "--rows 60:140 --size 200x66 --interpolation nearest --lambda x/127.5-1",
        lambda image: cv2.resize(image[60:140], (200, 66), interpolation=cv2.INTER_NEAREST),
        lambda x: x / 127.5 - 1,
    ),
    "manankshastri/model.h5": ("--lambda x/255-0.5", lambda image: image, lambda x: x / 255 - 0.5),
    "johnrobinsn/model.h5": ("--lambda x/255-0.5", lambda image: image, lambda x: x / 255 - 0.5),
}


def compare(source, model, prepare, function, jpegs):
    """The graph's steering for each picture, and the reference's."""
    pilot, layers = Pilot("drive.yaml", [f"model:={model}"]), reference.read(source)
    for index, jpeg in enumerate(jpegs):
        header = {"frame_id": index, "stamp": index / 15}
        steering, _ = pilot(Frame(jpeg=jpeg, **header), Telemetry(speed=20, steering=0, throttle=0, **header))
        image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)[..., ::-1].copy()
        yield steering, np.clip(reference.forward(layers, prepare(image), function)[0], -1, 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, required=True, help="holds udacity-sample and a folder per model"
    )
    parser.add_argument("--frames", type=int, default=100)
    options = parser.parse_args()
    pictures = sorted((options.data / "udacity-sample" / "IMG").glob("*.jpg"))
    jpegs = [pictures[i].read_bytes() for i in np.linspace(0, len(pictures) - 1, options.frames, dtype=int)]

    errors = []
    print(f"{'model':16}{'steering':18}largest difference over {len(jpegs)} frames")
    with tempfile.TemporaryDirectory() as folder:
        for file, (flags, prepare, function) in MODELS.items():
            source = (options.data / file).resolve()
            model = Path(folder, f"{source.parent.name}.keras")
            result = run("recorder.convert", source, "--out", model, *shlex.split(flags), cwd=folder)
            if result.returncode:
                sys.exit(result.stderr)
            ours, theirs = np.transpose(list(compare(source, model, prepare, function, jpegs)))
            errors.append(np.abs(ours - theirs).max())
            print(f"{model.stem:16}{ours.min():+.2f} to {ours.max():+.2f}    {errors[-1]:.1e}", flush=True)
    sys.exit(0 if np.max(errors) <= TOLERANCE else f"A model differs by more than {TOLERANCE}.")


if __name__ == "__main__":
    main()
