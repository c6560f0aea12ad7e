"""One graph across two hosts, which are network namespaces joined by a virtual cable."""

import contextlib
import json
import os
import shutil
import stat
import subprocess

import pytest
import zmq

from launch.hosts import make_key
from nodes.runtime.bus import ANY_LOOPBACK_PORT, open_inbox
from nodes.runtime.orders import Remote
from tests.commands import ENVIRONMENT, command_line, run
from tests.graphs import Launched, free_port, wait_for

GRAPH = """
include: drive.yaml
args: {dashboard: false}
hosts: {desktop: 10.77.0.1, server: 10.77.0.2}
nodes:
  preprocess: {host: server}
  steering: {host: server}
"""


class Hosts:
    def __init__(self, folder):
        self.folder = folder
        self.spaces = {host: f"tiller-{os.getpid()}-{host}" for host in ("desktop", "server")}

    def ip(self, host, *arguments):
        subprocess.run(["ip", "-n", self.spaces[host], *arguments], check=True)

    def inside(self, host):
        return ["ip", "netns", "exec", self.spaces[host]]

    def launch(self, host, *overrides):
        # The server's clock is a day ahead, where the kernel can do that.
        skew = ["unshare", "--time", "--monotonic", "86400"]
        skew = skew if host == "server" and subprocess.run([*skew, "true"]).returncode == 0 else []
        prefix = [*self.inside(host), *skew]
        return Launched("two.yaml", "--host", host, *overrides, cwd=self.folder / host, prefix=prefix)

    def echo(self, topic):
        line = [*self.inside("desktop"), *command_line("launch", "echo", topic, "-n", 1)]
        return json.loads(
            subprocess.check_output(line, cwd=self.folder / "desktop", env=ENVIRONMENT, timeout=60)
        )


@pytest.fixture
def hosts(tmp_path):
    hosts = Hosts(tmp_path)
    with contextlib.ExitStack() as stack:
        for host, space in hosts.spaces.items():
            if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", space]).returncode:
                pytest.skip("needs iproute2 and the right to make network namespaces")
            stack.callback(subprocess.run, ["ip", "netns", "delete", space])
            (tmp_path / host).mkdir()
            (tmp_path / host / "two.yaml").write_text(GRAPH)
        hosts.ip("desktop", "link", "add", "cable", "type", "veth", "peer", "cable", "netns", space)
        for number, host in enumerate(hosts.spaces, 1):
            hosts.ip(host, "address", "add", f"10.77.0.{number}/24", "dev", "cable")
            hosts.ip(host, "link", "set", "cable", "up")
            hosts.ip(host, "link", "set", "lo", "up")
        assert run("launch", "keys", cwd=tmp_path / "desktop").returncode == 0
        shutil.copy(tmp_path / "desktop/tiller.key", tmp_path / "server")
        yield hosts


def test_the_car_laps_across_two_hosts(hosts):
    with (
        hosts.launch("desktop", "realtime:=false") as desktop,
        hosts.launch("server", "realtime:=false") as server,
    ):
        assert (desktop.wait(400), server.wait()) == (0, 0), desktop.output + server.output
    assert "lake: 1 lap" in desktop.output and "lake: 1 lap" in server.output
    assert "[steering]" in server.output and "[steering]" not in desktop.output


def test_the_car_stops_in_a_partition_and_drives_on_after_it(hosts):
    def speed():
        return hosts.echo("telemetry")["speed"]

    def busy_edges():
        edges = [edge for node in hosts.echo("health")["nodes"] for edge in node["edges"] if edge["rate"]]
        return {"frame", "steering"} <= {edge["topic"] for edge in edges} and edges

    with hosts.launch("desktop", "laps:=0") as desktop, hosts.launch("server", "laps:=0") as server:
        desktop.expect("link to host 'server' is up")
        wait_for(lambda: speed() > 8)
        edges = wait_for(busy_edges)
        assert all(-0.02 < edge["delay"] < 0.5 for edge in edges), edges
        hosts.ip("server", "link", "set", "cable", "down")
        desktop.expect("link to host 'server' is down")
        wait_for(lambda: speed() < 0.5)
        hosts.ip("server", "link", "set", "cable", "up")
        wait_for(lambda: speed() > 8)
        assert (server.interrupt(), desktop.wait()) == (0, 0), desktop.output + server.output


def test_a_host_with_the_wrong_key_gets_nothing_and_one_with_another_graph_is_told(hosts):
    with hosts.launch("desktop") as desktop:
        with hosts.launch("server", "speed:=5") as server:
            assert (server.wait(), desktop.wait()) == (1, 1)
        assert "different graphs" in desktop.output and "different graphs" in server.output
    (hosts.folder / "server/tiller.key").unlink()
    make_key(hosts.folder / "server/tiller.key")
    with hosts.launch("desktop") as desktop, hosts.launch("server") as server:
        server.expect("Driving with")
        with pytest.raises(subprocess.TimeoutExpired):
            desktop.process.wait(3)
        assert desktop.interrupt() == 0
    assert desktop.expect(r"ours, (\w+)")[1] != server.expect(r"ours, (\w+)")[1]
    assert "is up" not in desktop.output + server.output


def test_an_inbox_admits_only_those_who_hold_the_key():
    public, secret = zmq.curve_keypair()
    endpoint = f"tcp://127.0.0.1:{free_port()}"
    inbox = open_inbox(ANY_LOOPBACK_PORT, remote=Remote(endpoint, secret.decode())).socket
    callers = {b"no key": None, b"another key": zmq.curve_keypair(), b"the key": (public, secret)}
    with inbox, zmq.Context() as context, contextlib.ExitStack() as stack:
        for name, keys in callers.items():
            caller = stack.enter_context(context.socket(zmq.PUSH))
            caller.linger = 0
            if keys:
                caller.curve_publickey, caller.curve_secretkey, caller.curve_serverkey = *keys, public
            caller.connect(endpoint)
            with contextlib.suppress(zmq.Again):
                caller.send(name, zmq.DONTWAIT)
        assert inbox.poll(20_000) and inbox.recv() == b"the key"
        assert not inbox.poll(500)


def test_keys_are_private_never_overwritten_and_required(tmp_path):
    (tmp_path / "two.yaml").write_text(GRAPH)
    assert "--host" in run("launch", "two.yaml", cwd=tmp_path).stderr
    assert "launch keys" in run("launch", "two.yaml", "--host", "server", cwd=tmp_path).stderr
    key = make_key(tmp_path / "tiller.key")
    assert os.name == "nt" or stat.S_IMODE((tmp_path / "tiller.key").stat().st_mode) == 0o600
    assert run("launch", "keys", cwd=tmp_path).returncode == 1
    assert key in (tmp_path / "tiller.key").read_text()
