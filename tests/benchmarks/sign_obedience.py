"""How many signs signs.yaml obeys on tracks that nothing was trained or tuned on, and what it imagines."""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from launch.offline import Pilot
from msgs import Frame, Telemetry
from nodes.signs.names import NAMES
from nodes.sim.track import expand_tracks, load_track
from nodes.sim.world import World
from recorder.data import open_recordings
from recorder.scoring.laps import drive_laps
from tests.obedience import Lap

GRAPH = "signs.yaml"


def drive(name, overrides):
    track = load_track(name, signs=True)
    lap = Lap(track)

    def command(frame, telemetry):
        answer = pilot(frame, telemetry)
        lap.add(telemetry, pilot.latest["sign"])
        return answer

    with Pilot(GRAPH, overrides) as pilot:
        drive_laps(World(track), command)
    return lap


def imagined(recording, overrides):
    """The frames of a recording without signs in which the sign node publishes one."""
    found = []
    with Pilot(GRAPH, overrides) as pilot:
        for row, stamp in enumerate(recording.time.tolist()):
            header = {"frame_id": row + 1, "stamp": stamp, "speed": float(recording.speed[row])}
            pilot(Frame(jpeg=recording.jpeg(row), **header), Telemetry(**header))
            if name := pilot.latest["sign"].name:
                found.append((row, name))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", help="for the graph, such as speed:=30")
    parser.add_argument("--data", type=Path, help="a folder that holds lake-a")
    parser.add_argument("--track", nargs="+", default=["random:5001-5020"])
    parser.add_argument("--processes", type=int)
    arguments = parser.parse_args()
    names, tally, false, frames = expand_tracks(arguments.track), Counter(), 0, 0
    with ProcessPoolExecutor(arguments.processes) as pool:
        for name, lap in zip(
            names, pool.map(partial(drive, overrides=arguments.overrides), names), strict=True
        ):
            tally, false, frames = tally + lap.tally(), false + len(lap.false), frames + len(lap.rows)
            faults = [f"missed {kind} at {at:.0f} m" for at, kind, obeyed in lap.verdicts() if not obeyed]
            faults += [f"imagined {NAMES[number]} at {at} m" for at, number in lap.false]
            print(
                f"{name}: {lap.tally().total()} signs to obey; {', '.join(faults) or 'no fault'}", flush=True
            )
    for kind in sorted({kind for kind, _ in tally}):
        print(f"{kind}: obeyed {tally[kind, True]} of {tally[kind, True] + tally[kind, False]}")
    share = sum(count for (_, obeyed), count in tally.items() if obeyed) / tally.total()
    print(f"obeyed: {share:.1%} of {tally.total()} (target: 95%)")
    print(f"frames with a false sign: {false} of {frames:,} (target: 0)")
    if arguments.data:
        (recording,) = open_recordings([arguments.data / "lake-a"])
        found = imagined(recording, arguments.overrides)
        print(f"lake-a, frames with a false sign: {len(found)} of {len(recording):,} (target: 0)", *found)


if __name__ == "__main__":
    main()
