"""How many times faster than real time `python -m recorder.evaluate` is, start-up and report included."""

import argparse
import json
import tempfile
import time
from pathlib import Path

from tests.commands import run


def measure(title, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        result = run("recorder.evaluate", "shipped", *arguments, "--json", cwd=folder)
        wall = time.perf_counter() - start
    assert result.returncode == 0, result.stderr
    # The baseline is driven too, but it draws nothing, so its time is not counted as driving.
    driven = sum(row["seconds"] for row in json.loads(result.stdout) if row["model"] == "shipped")
    print(f"{title:48} {driven:6.0f} s driven in {wall:5.1f} s: {driven / wall:4.0f} times real time")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds lake-a and lake-b")
    data = parser.parse_args().data
    named = "--track", "lake", "mountain", "jungle"
    measure("One lap of the lake", "--track", "lake")
    measure("Three tracks, both ways", *named, "--direction", "both")
    measure("Three tracks, one way, one process", *named, "--processes", 1)
    measure("Ten random tracks", "--track", "random:1-10")
    if data:
        measure(
            "lake-a and lake-b, closed and open loop",
            "--recording",
            *(data.resolve() / f"lake-{x}" for x in "ab"),
        )


if __name__ == "__main__":
    main()
