"""The sign node's time for one frame, from the JPEG to the published word."""

import argparse
import time
from pathlib import Path

import numpy as np

from msgs import Frame
from msgs.images import encode_image
from nodes.signs.node import SignReader
from nodes.sim.track import load_track
from nodes.sim.world import World
from recorder.data import open_recordings


def approaches(name):
    """Only the last metres before each sign, where there is always something to classify."""
    world = World(load_track(name, signs=True))
    for sign in world.track.signs:
        for metres in range(16, 6, -1):
            world.station = sign.station - metres
            world.put_back()
            yield encode_image(world.image())


def measure(label, jpegs):
    node, words, times = SignReader(), [], []
    node.host = argparse.Namespace(status=lambda text: None)
    node.sign.deliver = words.append
    node.setup()
    for number, jpeg in enumerate(jpegs, 1):
        start = time.perf_counter()
        node.receive("frame", Frame(jpeg=jpeg, frame_id=number, stamp=number / 15))
        times.append((time.perf_counter() - start) * 1000)
    median, slow = np.percentile(times, (50, 99))
    print(
        f"{label}: median {median:.2f} ms, 99th percentile {slow:.2f} ms (target: under 5); "
        f"a sign in {sum(word.number is not None for word in words)} of {len(words)} frames"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder that holds lake-a")
    arguments = parser.parse_args()
    tracks = "lake", "mountain", "jungle", "random:1", "random:2"
    measure("nearing signs on built-in tracks", [jpeg for name in tracks for jpeg in approaches(name)])
    if arguments.data:
        (recording,) = open_recordings([arguments.data / "lake-a"])
        measure("lake-a", [recording.jpeg(row) for row in range(len(recording))])


if __name__ == "__main__":
    main()
