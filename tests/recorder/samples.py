"""Small recordings whose right reading is known."""

import functools
import subprocess
import sys

import numpy as np
import pytest

from msgs import Command, Frame
from msgs.images import HEIGHT, WIDTH, encode_image
from msgs.session import SessionWriter
from recorder.data import CAMERAS
from tests.commands import ENVIRONMENT

needs_limits = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")


@functools.cache
def jpeg(number, camera="center"):
    image = np.full((HEIGHT, WIDTH, 3), 40 + 60 * CAMERAS.index(camera), np.uint8)
    image[:, : 8 * (number % 40)] = 250
    return encode_image(image)


def picture_name(number, camera="center"):
    """Ten frames a second."""
    minutes, tenths = divmod(number, 600)
    return f"{camera}_2020_01_02_03_{minutes:02}_{tenths // 10:02}_{tenths % 10}00.jpg"


def steering_at(number):
    return round((number % 17 - 8) / 9, 7)


def make_folder(folder, numbers=range(20), steering=steering_at, speed=lambda number: 20.125):
    """A simulator's folder that was recorded on another computer."""
    (folder / "IMG").mkdir(parents=True)
    with (folder / "driving_log.csv").open("w", encoding="utf-8") as log:
        for number in numbers:
            for camera in CAMERAS:
                (folder / "IMG" / picture_name(number, camera)).write_bytes(jpeg(number, camera))
            paths = [f"C:\\Users\\Zoë\\data\\IMG\\{picture_name(number, camera)}" for camera in CAMERAS]
            print(*paths, steering(number), 0.5, 0, speed(number), sep=",", file=log)
    return folder


def exchange(number, driver="expert", mode="normal", rate=10, **frame):
    """A frame and the command that answered it."""
    header = {"frame_id": number + 1, "stamp": 100 + number / rate}
    steering = steering_at(number)
    return (
        Frame(**header | {"jpeg": jpeg(number), "speed": 20 + number / 7} | frame),
        Command(**header, steering=steering, throttle=0.25, label=steering, driver=driver, mode=mode),
    )


def make_session(path, exchanges=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = SessionWriter(path)
    for frame, command in map(exchange, range(20)) if exchanges is None else exchanges:
        writer.write(frame=frame, command=command)
    writer.close()
    return path


def run_limited(limit, size, module, *arguments, cwd):
    """Run a command under a resource limit, such as RLIMIT_AS."""
    boot = (
        f"import resource, runpy; resource.setrlimit(resource.{limit}, ({size}, {size}));"
        f"runpy.run_module({module!r}, run_name='__main__')"
    )
    line = [sys.executable, "-B", "-c", boot, *map(str, arguments)]
    environment = ENVIRONMENT | {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(line, cwd=cwd, env=environment, capture_output=True, text=True, timeout=300)
