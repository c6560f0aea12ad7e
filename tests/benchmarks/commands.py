"""Each command's time to answer `--help`, and the time and memory of those that read a recording."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.commands import ENVIRONMENT, command_line

COMMANDS = ["launch"] + [
    f"recorder.{name}"
    for name in ("train", "evaluate", "dagger", "sweep", "inspect", "exclude", "export", "convert", "signs")
]


def measure(*arguments, cwd):
    """Seconds, and the largest process's peak in megabytes."""
    began = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command_line(*arguments), cwd=cwd, env=ENVIRONMENT, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - began, usage.ru_maxrss / 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path, help="a recording of at least 8,000 frames")
    recording = parser.parse_args().recording.absolute()
    with tempfile.TemporaryDirectory() as folder:
        for line in [*((command, "--help") for command in COMMANDS), ("launch", "check", "drive.yaml")]:
            seconds = statistics.median(measure(*line, cwd=folder)[0] for _ in range(3))
            print(f"{' '.join(line):32} {seconds:.2f} s")
        for frames in (800, 8000):
            data = f"{recording}@:{frames}"
            for name, line in {
                "export to a log": ("recorder.export", data, "--out", frames),
                "export to a video": ("recorder.export", frames, "--out", f"{frames}.mp4"),
                "exclude": ("recorder.exclude", frames, "0-1"),
                "evaluate --recording": ("recorder.evaluate", "--recording", frames),
                "replay": ("launch", "replay.yaml", f"session:={frames}", "realtime:=false"),
            }.items():
                seconds, megabytes = measure(*line, cwd=folder)
                print(f"{name:22} {frames:5} frames {seconds:6.2f} s {megabytes:4.0f} MB", flush=True)


if __name__ == "__main__":
    main()
