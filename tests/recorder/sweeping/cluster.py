"""Runs a sweep on a Ray head and worker of its own, and kills the worker on the way.

    python -m tests.recorder.sweeping.cluster SWEEP_FILE OUT_FOLDER HIDDEN_FOLDER ...

Ray listens on every interface and probes outside addresses, so this refuses to start anywhere but in a
network namespace that has only loopback. That also makes its ports private. To Ray's processes, each
HIDDEN_FOLDER is empty.
"""

import contextlib
import secrets
import socket
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.commands import ENVIRONMENT, command_line

ISOLATED = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
LOOPBACK = "127.0.0.2"  # Ray would swap 127.0.0.1 for the address by which it reaches the internet.
HEAD = f"{LOOPBACK}:6379"
SETTINGS = {
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
    "RAY_worker_niceness": "0",  # This and the long waits are for a busy machine.
    "RAY_agent_register_timeout_ms": "180000",
    "RAY_worker_register_timeout_seconds": "180",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_memory_monitor_refresh_ms": "0",
    "RAY_raylet_start_wait_time_s": "120",
}
NODE = [
    "--block",
    "--disable-usage-stats",
    "--include-log-monitor=false",
    f"--node-ip-address={LOOPBACK}",
    "--object-store-memory=100000000",
]


def hiding(folders):
    mounts = "".join(f'mount -t tmpfs none "${number}" && ' for number in range(1, len(folders) + 1))
    return [
        "unshare",
        "-m",
        "sh",
        "-c",
        f'{mounts}shift {len(folders)} && exec "$@"',
        "sh",
        *map(str, folders),
    ]


def start_node(hidden, *options):
    line = [*hiding(hidden), *command_line("ray.scripts.scripts", "start", *NODE, *options)]
    return psutil.Popen(line, cwd="/", env=ENVIRONMENT | SETTINGS, stdout=sys.stderr)


def kill(node):
    with contextlib.suppress(psutil.NoSuchProcess):
        for process in [node, *node.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


def is_running(node, word):
    for process in node.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if word in " ".join(process.cmdline()):
                return True
    return False


def wait_for(condition, *watched):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline and all(process.poll() is None for process in watched)
        time.sleep(0.2)


def main():
    assert [name for _, name in socket.if_nameindex() if psutil.net_if_stats()[name].isup] == ["lo"]
    file, out, *hidden = sys.argv[1:]
    with tempfile.TemporaryDirectory(prefix="ray") as folder, contextlib.ExitStack() as stack:

        def start(*options):
            stack.callback(kill, node := start_node(hidden, *options))
            return node

        SETTINGS.update(RAY_TMPDIR=folder, TMPDIR=folder)
        head = start("--head", "--port=6379", "--num-cpus=0", "--include-dashboard=false", "--no-monitor")
        wait_for(Path(folder, "ray", "ray_current_cluster").exists, head)
        worker = start(f"--address={HEAD}", "--num-cpus=1")
        line = command_line("recorder.sweep", file, "--address", HEAD, "--out", out, "--json")
        stack.callback(kill, sweep := psutil.Popen(line, env=ENVIRONMENT | SETTINGS))
        wait_for(lambda: any(Path(out).glob("models/*")), head, worker, sweep)
        wait_for(lambda: is_running(worker, "recorder.sweeping.process"), head, worker, sweep)
        kill(worker)
        print("Killed the worker in the middle of a task.", file=sys.stderr)
        start(f"--address={HEAD}", "--num-cpus=2")
        sys.exit(sweep.wait(900))


if __name__ == "__main__":
    main()
