"""What the dashboard costs: steering latency with and without its page open in Chromium, and processor time.

A client in the simulator's dialect sends real frames, 30 a second, and times each answer at its socket.
The cases take turns, so that a change in the machine's load falls on all of them.
"""

import argparse
import contextlib
import itertools
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import psutil

from recorder.data import read_recordings
from tests.browser import chromium, dashboard_address
from tests.dialect import Dialect, fragments, telemetry
from tests.graphs import serving

FRAME_SECONDS = 1 / 30
WARM_UP_FRAMES = 20
WITHOUT, CLOSED, OPEN = "dashboard:=false", "page closed", "page open"
# Counts the pictures that the page really draws.
COUNT_PICTURES = """window.pictures = 0;
const decode = createImageBitmap;
window.createImageBitmap = (blob) => (pictures++, decode(blob));"""


def latencies(car, frames, count):
    found = []
    for frame in itertools.islice(frames, count):
        car.send_frames(frame[:-1])
        sent = time.perf_counter()
        car.send_frames(frame[-1:])
        while '"steer"' not in car.event():
            pass
        found.append(time.perf_counter() - sent)
        time.sleep(max(sent + FRAME_SECONDS - time.perf_counter(), 0))
    return found


def cpu_seconds(processes):
    total = 0.0
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total


@contextlib.contextmanager
def metered(shares, **groups):
    """Adds each group's share of one core to its list in `shares`."""
    start, before = time.perf_counter(), {name: cpu_seconds(group) for name, group in groups.items()}
    yield
    for name, group in groups.items():
        shares[name].append((cpu_seconds(group) - before[name]) / (time.perf_counter() - start))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder that holds udacity-sample")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--frames", type=int, default=120, help="for each case in each round")
    options = parser.parse_args()
    (recording,) = read_recordings(f"{options.data / 'udacity-sample'}@:200")
    frames = itertools.cycle([fragments(telemetry(recording.jpeg(row))) for row in range(len(recording))])

    times, shares, pictures = defaultdict(list), defaultdict(lambda: defaultdict(list)), 0
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(WITHOUT, cwd=folder) as bare,
        serving("dashboard.port:=0", cwd=folder) as graph,
    ):
        address, node = dashboard_address(graph), graph.nodes()["dashboard"]
        with metered(shares["waiting for a simulator"], node=[node]):
            time.sleep(4)
        unvisited = node.memory_info().rss
        with chromium() as browser, Dialect(bare.port) as bare_car, Dialect(graph.port) as car:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.add_init_script(COUNT_PICTURES)
            for _, case in itertools.product(range(options.rounds), (WITHOUT, CLOSED, OPEN)):
                page.goto(address if case == OPEN else "about:blank")
                if case == OPEN:
                    page.get_by_text("arrow keys").first.wait_for()
                line = bare_car if case == WITHOUT else car
                latencies(line, frames, WARM_UP_FRAMES)
                chrome = [p for p in psutil.Process().children(recursive=True) if "chrom" in p.name().lower()]
                pictures -= page.evaluate("pictures")
                with metered(shares[case], node=[node], browser=chrome):
                    times[case] += latencies(line, frames, options.frames)
                pictures += page.evaluate("pictures")
        visited = node.memory_info().rss

    medians = {case: statistics.median(found) for case, found in times.items()}
    for case, found in times.items():
        worst = statistics.quantiles(found, n=100)[-1]
        print(f"{case:17} median {1000 * medians[case]:.2f} ms, 99th percentile {1000 * worst:.2f} ms")
    for case in CLOSED, WITHOUT:
        print(f"An open page against {case}: {medians[OPEN] / medians[case] - 1:+.1%}")
    print(f"The page drew {pictures} of {len(times[OPEN])} frames.")
    for case in "waiting for a simulator", CLOSED, OPEN:
        used = ", ".join(f"{name} {statistics.mean(found):.1%}" for name, found in shares[case].items())
        print(f"Share of a core, {case}: {used}")
    print(f"The node's memory: {unvisited >> 20} MB before the first visit, {visited >> 20} MB after.")


if __name__ == "__main__":
    main()
