"""Tiller against its peers, side by side in one run. Linux only; docs/speed.md has the method."""

import argparse
import contextlib
import multiprocessing
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from launch.offline import Pilot
from msgs import Frame, Telemetry
from nodes.model.file import SHIPPED_MODEL
from tests.benchmarks import round_trip
from tests.benchmarks.servers import Server, peer, real_frames, tiller

ROUNDS, ROUND_SECONDS = 8, 0.6
PACES = {"back to back": 0.0, "60 frames a second": 1 / 60}


def make_pilotnet(path):
    """Weights change no timing, so random ones do, scaled until frames get clearly different answers."""
    import keras

    from nodes.model.card import Card, Stage
    from nodes.model.network import save_model
    from nodes.preprocessing import Preprocessing
    from recorder.training.networks import pilotnet

    keras.utils.set_random_seed(0)
    steps = Preprocessing(rows=(50, 140))
    network = pilotnet(steps.shape)
    network.layers[-1].kernel.assign(network.layers[-1].kernel * 4)
    save_model(network, Card(preprocessing=[Stage.of(steps)]), path)


def in_another_process(function, *arguments):
    """Libraries loaded here would share pages with the servers, and flatter their memory."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def right_answers(model, jpegs):
    with Pilot("drive.yaml", [f"model:={model}"]) as pilot:
        answers = [pilot(Frame(jpeg=jpeg), Telemetry(speed=20))[0] for jpeg in jpegs]
    assert np.median(np.abs(np.diff(answers))) > 1e-3, "neighbouring frames must be told apart"
    return answers


def footprint(line_for, jpegs, folder):
    with contextlib.closing(Server(line_for, jpegs, folder)) as server:
        for number in range(50):
            server.ask(number)
        server.line.close()
        time.sleep(1)
        before = server.cpu_seconds()
        time.sleep(3)
        return server.start_seconds, server.megabytes(), (server.cpu_seconds() - before) / 3


def latencies(contestants, jpegs, folder):
    """Seconds from frame to command. All take turns, so that the machine's moods fall on all alike."""
    models = {model for _, model in contestants.values()}
    answers = {model: in_another_process(right_answers, model, jpegs) for model in models}
    times = {pace: {name: [] for name in contestants} for pace in PACES}
    with contextlib.ExitStack() as stack:
        servers = {
            name: stack.enter_context(contextlib.closing(Server(line_for, jpegs, folder)))
            for name, (line_for, _) in contestants.items()
        }
        for pace, period in ROUNDS * list(PACES.items()):
            for name, server in servers.items():
                server.ask(0)
                until, taken = time.perf_counter() + ROUND_SECONDS, times[pace][name]
                while time.perf_counter() < until:
                    number = (len(taken) + 1) % len(jpegs)
                    seconds, steering = server.ask(number)
                    assert abs(steering - answers[contestants[name][1]][number]) < 3e-4, f"{name} is wrong"
                    taken.append(seconds)
                    if period:
                        time.sleep(max(period - seconds, 0))
    return times


def report_latencies(times):
    for pace, taken in times.items():
        median = {name: statistics.median(seconds) for name, seconds in taken.items()}
        print(f"\nFrame to command, {pace}:")
        for name, seconds in taken.items():
            tail = np.percentile(seconds, 99)
            print(
                f"  {name:30} median {median[name] * 1e3:6.2f} ms, 99th percentile {tail * 1e3:6.2f} ms "
                f"({tail / median[name]:.1f} x), {len(seconds):,} frames"
            )
        for ours, theirs in [
            ("Tiller", "conventional drive.py"),
            ("Tiller", "tuned drive.py"),
            ("Tiller, PilotNet", "tuned drive.py"),
            ("Tiller, PilotNet", "the floor"),
        ]:
            print(f"  {ours} is {median[theirs] / median[ours]:.2f} times as fast as {theirs}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path, help="a folder from the real simulator, with IMG/")
    parser.add_argument("--dora", default=shutil.which("dora"), help="the dora program")
    options = parser.parse_args()
    jpegs = real_frames(options.recording)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        pilotnet = folder / "pilotnet.keras"
        in_another_process(make_pilotnet, pilotnet)
        contestants = {
            "Tiller": (tiller(), SHIPPED_MODEL),
            "Tiller, recording": (tiller("record:=true"), SHIPPED_MODEL),
            "Tiller, no dashboard": (tiller("dashboard:=false"), SHIPPED_MODEL),
            "Tiller, PilotNet": (tiller(f"model:={pilotnet}"), pilotnet),
            "conventional drive.py": (peer("conventional", pilotnet), pilotnet),
            "tuned drive.py": (peer("tuned", pilotnet), pilotnet),
            "the floor": (peer("floor", pilotnet), pilotnet),
        }
        for name in ("Tiller", "conventional drive.py"):
            start, memory, idle = np.median(
                [footprint(contestants[name][0], jpegs, folder) for _ in range(3)], axis=0
            )
            print(f"{name}: first command in {start:.2f} s, {memory:.0f} MB (PSS), {idle:.2%} of a core idle")
        report_latencies(latencies(contestants, jpegs, folder))
    print()
    round_trip.report(options.dora)


if __name__ == "__main__":
    main()
