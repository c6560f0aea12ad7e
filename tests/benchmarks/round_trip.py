"""A round trip between two nodes, through Tiller's Node API and through dora-rs."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from msgs import Message
from nodes import Input, Node, Output
from tests.commands import ENVIRONMENT, command_line

SIZES, TRIPS, ROUNDS = [64, 15_000, 150_000], 1500, 3
# dora's discovery may multicast, so both run in a network namespace that has only loopback.
ISOLATED = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


class Blob(Message, kw_only=True):
    data: bytes


class Pong(Node):
    ping = Input(Blob)
    pong = Output(Blob)

    def on_ping(self, blob):
        self.pong.publish(Blob(data=blob.data))


class Ping(Node):
    pong = Input(Blob)
    ping = Output(Blob)

    def start(self):
        self.times = {size: [] for size in SIZES}
        self.payloads = (payload for payload in map(os.urandom, SIZES) for _ in range(TRIPS))
        self.send()

    def on_pong(self, blob):
        self.times[len(blob.data)].append(time.perf_counter() - self.sent)
        self.send()

    def send(self):
        if payload := next(self.payloads, None):
            self.sent = time.perf_counter()
            self.ping.publish(Blob(data=payload))
        else:
            Path(os.environ["RESULT"]).write_text(json.dumps(self.times))
            self.host.finish()


def measure(dora):
    """Median seconds for each peer and size. Without a `dora` program, Tiller's alone."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        nodes = {name.lower(): {"type": f"{__file__}:{name}"} for name in ("Ping", "Pong")}
        (folder / "tiller.yaml").write_text(yaml.safe_dump({"nodes": nodes}))
        script = str(Path(__file__).parent / "peers/dora_node.py")
        flow = [
            {"id": name, "path": script, "args": name, "inputs": {"in": f"{other}/out"}, "outputs": ["out"]}
            for name, other in (("ping", "pong"), ("pong", "ping"))
        ]
        (folder / "dora.yaml").write_text(yaml.safe_dump({"nodes": flow}))
        lines = {"Tiller": command_line("launch", "tiller.yaml")}
        settings = ENVIRONMENT | {"SIZES": str(SIZES), "TRIPS": str(TRIPS), "RESULT": str(folder / "result")}
        if dora:
            lines = {
                name: [*ISOLATED, *line]
                for name, line in (lines | {"dora-rs": [dora, "run", "dora.yaml"]}).items()
            }
            settings["PATH"] = f"{Path(dora).parent}{os.pathsep}{settings['PATH']}"
        times = {name: {size: [] for size in SIZES} for name in lines}
        for name, line in ROUNDS * list(lines.items()):
            done = subprocess.run(line, cwd=folder, env=settings, capture_output=True, text=True, timeout=120)
            assert done.returncode == 0, done.stdout + done.stderr
            for size, trips in json.loads((folder / "result").read_text()).items():
                times[name][int(size)] += trips[TRIPS // 10 :]
            (folder / "result").unlink()
    return {name: {size: statistics.median(t) for size, t in sizes.items()} for name, sizes in times.items()}


def report(dora):
    medians = measure(dora)
    if not dora:
        print(
            "dora is not on the path (pip install dora-rs dora-rs-cli), so there is nothing to compare with."
        )
    for size, ours in medians["Tiller"].items():
        theirs = medians.get("dora-rs", {}).get(size)
        against = f", dora-rs {theirs * 1e6:.0f} us: {theirs / ours:.2f} times faster" if theirs else ""
        print(f"Round trip of {size:,} B: Tiller {ours * 1e6:.0f} us{against}")


if __name__ == "__main__":
    report(sys.argv[1] if len(sys.argv) > 1 else shutil.which("dora"))
