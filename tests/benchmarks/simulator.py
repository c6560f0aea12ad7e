"""The built-in simulator's speed, through the real commands. Start-up is included in every figure."""

import argparse
import json
import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from nodes.sim.plan import NAMED_TRACKS
from nodes.sim.track import load_track
from nodes.sim.world import World
from tests.commands import run

FRAMES = 600


def timed(module, *arguments, cwd):
    start = time.perf_counter()
    result = run(module, *arguments, cwd=cwd)
    if result.returncode:
        sys.exit(result.stderr or result.stdout)
    return result.stdout, time.perf_counter() - start


def ready(name):
    """A track's world, and the seconds from its name to its first picture."""
    start = time.perf_counter()
    world = World(load_track(name))
    world.image()
    return world, time.perf_counter() - start


def frame_milliseconds(world):
    start = time.perf_counter()
    for station in np.linspace(0, world.track.length, FRAMES).tolist():
        world.station = station
        world.put_back()
        world.image()
    return (time.perf_counter() - start) / FRAMES * 1000


def evaluation_speed(folder, *options):
    tracks = "--track", *NAMED_TRACKS, "--direction", "both"
    output, seconds = timed(
        "recorder.evaluate", "shipped", *tracks, "--no-report", "--json", *options, cwd=folder
    )
    laps = [row for row in json.loads(output) if row["model"] != "straight" and row["source"] != "all"]
    return sum(row["seconds"] for row in laps) / seconds


def recording_speed(folder):
    """By the time driven, which includes the drifting that is drawn but not kept."""
    output, seconds = timed(
        "launch", "record.yaml", f"track:={','.join(NAMED_TRACKS)}", "laps:=1", cwd=folder
    )
    laps = re.findall(r"1 lap, [\d,]+ m in ([\d.]+) s", output)
    assert len(laps) == 2 * len(NAMED_TRACKS), output
    return sum(map(float, laps)) / seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="not needed")
    parser.parse_args()
    for name in NAMED_TRACKS:
        world, seconds = ready(name)
        print(
            f"{name}: ready in {seconds:.2f} s (target: under 1), {frame_milliseconds(world):.2f} ms a frame"
        )
    print(f"slowest of 20 random tracks: ready in {max(ready(f'random:{n}')[1] for n in range(20)):.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        print(
            f"closed-loop evaluation: {evaluation_speed(folder):.1f} times real time (target: 30)", flush=True
        )
        print(f"  in one process: {evaluation_speed(folder, '--processes', 1):.1f} times", flush=True)
        print(f"expert recording, three cameras: {recording_speed(folder):.1f} times real time (target: 10)")


if __name__ == "__main__":
    main()
