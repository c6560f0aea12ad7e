"""How quickly a driving graph reacts to faults, and a soak while recording."""

import argparse
import contextlib
import socket
import tempfile
import time
from pathlib import Path

import psutil

from recorder.data import open_recordings
from tests.benchmarks.servers import Server, real_frames, tiller
from tests.dialect import Unity
from tests.graphs import is_running, serving, wait_for

FAULTS = {"killed": psutil.Process.kill, "frozen": psutil.Process.suspend}


def reactions(jpeg, folder):
    def first(since, wanted):
        return wait_for(lambda: [c.at for c in unity.since(since) if wanted(c.throttle)])[0]

    with serving(cwd=folder) as graph, Unity(graph.port, jpeg) as unity:
        for name in ("preprocess", "steering", "arbiter", "speed", "bridge"):
            for what, fault in FAULTS.items():
                wait_for(lambda: unity.mph > 10 and unity.throttle > 0)
                process = graph.nodes()[name]
                began = time.monotonic()
                fault(process)
                if name == "bridge":
                    print(f"bridge {what}: commands again after {first(began + 0.1, bool) - began:.2f} s")
                    continue
                stopped = first(began, lambda throttle: throttle < 0)
                driving = first(stopped, lambda throttle: throttle > 0)
                print(f"{name} {what}: stop at {stopped - began:.2f} s, driving at {driving - began:.2f} s")
        wait_for(lambda: unity.mph > 24)
        processes, began = graph.nodes().values(), time.monotonic()
        graph.process.kill()
        wait_for(lambda: not any(map(is_running, processes)))
        socket.create_server(("127.0.0.1", graph.port)).close()
        print(f"launcher killed: no process left and the port free after {time.monotonic() - began:.2f} s")


def soak(jpegs, frames, folder):
    """Frames come back to back, and the recorder is told to keep every one."""
    line_for = tiller("record:=true", "recorder.rate:=1000000", "bridge.deadline:=5")
    with contextlib.closing(Server(line_for, jpegs, folder)) as server:
        for number in range(1, frames):
            server.ask(number)
            if (number + 1) % (frames // 10) == 0:
                print(f"{number + 1:,} frames: {server.megabytes():.0f} MB (PSS)", flush=True)
    print(server.summary, end="")
    kept = sum(map(len, open_recordings([folder / "recordings"])))
    print(f"Sent {frames:,} frames; the session holds {kept:,}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path, help="a folder from the real simulator, with IMG/")
    parser.add_argument(
        "--soak", type=int, metavar="FRAMES", help="soak instead; each frame takes 15 kB of disk"
    )
    options = parser.parse_args()
    jpegs = real_frames(options.recording)
    with tempfile.TemporaryDirectory() as scratch:
        if options.soak:
            soak(jpegs, options.soak, Path(scratch))
        else:
            reactions(jpegs[0], Path(scratch))


if __name__ == "__main__":
    main()
