"""Training's time, input pipeline and memory. It takes about five minutes."""

import argparse
import shutil
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from tests.commands import ENVIRONMENT, command_line

TIMED_CHUNKS = 4
ROUNDS = 3


def train(*arguments):
    """The whole command's seconds and peak bytes."""
    with tempfile.TemporaryDirectory() as folder:
        start, peak = time.perf_counter(), 0
        line = command_line("recorder.train", *arguments, "--set", "fitting.precision=float32")
        process = psutil.Popen(line, cwd=folder, env=ENVIRONMENT, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        assert process.returncode == 0
        return time.perf_counter() - start, peak


def pilotnet_speeds(sample):
    """Samples a second, fed in three ways, and how many samples the whole recipe takes."""
    from launch.offline import Preprocessor
    from recorder.data import open_recordings
    from recorder.training import fitting
    from recorder.training.examples import gather
    from recorder.training.networks import build_network
    from recorder.training.optimisers import optimiser
    from recorder.training.pipeline import Pipeline
    from recorder.training.recipe import load_recipe

    recipe = load_recipe("pilotnet")
    examples = gather(open_recordings([sample]), [], recipe)
    pipeline = Pipeline(examples, recipe, partial(Preprocessor, recipe.preprocessing), 0)
    fitting.seed_everything(0)
    network = build_network(recipe.network, pipeline.tensor.shape)
    network.compile(optimiser(recipe.fitting, pipeline.epoch_size), "mse", jit_compile=False)
    batch = recipe.fitting.batch_size
    learn = fitting.learner(network, batch)
    chunks = [job() for job in pipeline.jobs(0)[:TIMED_CHUNKS]]
    inputs, targets = map(np.concatenate, zip(*chunks, strict=True))
    stream = fitting.run_ahead(pipeline.jobs(1))
    ways = {
        "Keras's fit on arrays": lambda: network.fit(inputs, targets, batch, verbose=0),
        "our loop on arrays": lambda: [learn(*chunk) for chunk in chunks],
        "our loop from disk": lambda: [learn(*next(stream)) for _ in chunks],
    }
    network.fit(inputs[:batch], targets[:batch], batch, verbose=0)
    learn(*next(stream))
    speeds = {name: [] for name in ways}
    for _ in range(ROUNDS):
        for name, way in ways.items():
            time.sleep(0.5)  # So that no way is charged for the chunks that another asked for.
            start = time.perf_counter()
            way()
            speeds[name].append(len(inputs) / (time.perf_counter() - start))
    stream.close()
    return {
        name: np.median(each) for name, each in speeds.items()
    }, pipeline.epoch_size * recipe.fitting.epochs


def ten_times(sample, folder):
    for number in range(10):
        (copy := folder / str(number)).mkdir()
        shutil.copy(sample / "driving_log.csv", copy)
        (copy / "IMG").symlink_to(sample / "IMG", target_is_directory=True)
        yield copy


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds udacity-sample")
    sample = parser.parse_args().data.resolve() / "udacity-sample"

    default, _ = train(sample)
    speeds, samples = pilotnet_speeds(sample)
    streamed = speeds["our loop from disk"]
    print(f"default, the whole command: {default:.0f} s")
    print(f"pilotnet in float32, its steps alone, projected from timed ones: {samples / streamed:.0f} s")
    print(f"default takes {default * streamed / samples:.1%} of pilotnet's time")
    for name, speed in speeds.items():
        print(f"pilotnet, {name}: {speed:.0f} samples/s; from disk is {streamed / speed:.0%} of this")

    with tempfile.TemporaryDirectory() as folder:
        copies = list(ten_times(sample, Path(folder)))
        for recipe, count in ("default", 24576), ("pilotnet", 3072):
            short = "--set", "fitting.epochs=1", "--set", f"fitting.samples={count}"
            _, peak = train(*copies, "--recipe", recipe, *short)
            print(
                f"{recipe} at ten times the data, one epoch of {count:,} samples: {peak / 1e9:.2f} GB at peak"
            )


if __name__ == "__main__":
    main()
