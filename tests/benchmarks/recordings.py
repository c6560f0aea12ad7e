"""Times `python -m recorder.inspect` on udacity-sample, and on one log of ten times its size.

The large recording repeats the sample on ten days, with hard links for its pictures. Not for Windows.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.commands import ENVIRONMENT, command_line

DAY = "2016_12_01"


def enlarge(sample, folder, times):
    (folder / "IMG").mkdir(parents=True)
    rows = (sample / "driving_log.csv").read_text(encoding="utf-8").split("\n", 1)[1].rstrip() + "\n"
    with (folder / "driving_log.csv").open("w", encoding="utf-8") as log:
        for day in (f"2016_12_{number + 1:02}" for number in range(times)):
            log.write(rows.replace(DAY, day))
            for entry in os.scandir(sample / "IMG"):
                os.link(entry.path, folder / "IMG" / entry.name.replace(DAY, day))
    return folder


def inspect(data, cwd):
    """Frames, seconds, CPU seconds and peak megabytes."""
    start = time.perf_counter()
    line = command_line("recorder.inspect", data, "--json")
    with subprocess.Popen(line, cwd=cwd, env=ENVIRONMENT, stdout=subprocess.PIPE) as process:
        frames = json.load(process.stdout)["frames"]
        usage = os.wait4(process.pid, 0)[2]
    peak = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return frames, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds udacity-sample")
    parser.add_argument("--scratch", type=Path, help="a folder on the same disk as the data")
    arguments = parser.parse_args()
    sample = arguments.data.resolve() / "udacity-sample"
    with tempfile.TemporaryDirectory(dir=arguments.scratch or sample.parent.parent) as scratch:
        large = enlarge(sample, Path(scratch, "large").resolve(), 10)
        print("| Frames | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|")
        for data, runs in (sample, 3), (large, 1):
            results = sorted((inspect(data, scratch) for _ in range(runs)), key=lambda result: result[1])
            print("| {:,} | {:.2f} | {:.2f} | {:.0f} |".format(*results[runs // 2]), flush=True)


if __name__ == "__main__":
    main()
