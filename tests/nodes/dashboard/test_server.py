"""The node's web server, without a browser."""

import json
import socket
from urllib.parse import urlsplit

import psutil
import pytest
import requests
import websocket

from tests.browser import dashboard_address
from tests.dialect import Dialect, grey
from tests.graphs import BY_BRIGHTNESS, Launched, serving, wait_for


class Tab:
    def __init__(self, address, **options):
        url = f"ws://{urlsplit(address).netloc}/socket.io/?EIO=4&transport=websocket"
        self.line = websocket.create_connection(url, timeout=60, **options)
        self.line.recv()
        self.line.send("40")
        assert self.line.recv().startswith("40")

    def wish(self, kind, **fields):
        self.line.send("42" + json.dumps(["wish", {"type": kind, **fields}]))

    def view(self):
        while (text := self.line.recv()) == "2":
            self.line.send("3")
        return json.loads(json.loads(text[2:])[1])

    def look_for(self, wanted):
        def found():
            self.wish("look")
            return wanted(self.view())

        return wait_for(found)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph")
    options = *BY_BRIGHTNESS, "dashboard:=true", "dashboard.port:=0", "bridge.deadline:=60"
    with serving(*options, cwd=folder) as graph, Dialect(graph.port, timeout=60) as graph.car:
        graph.address = dashboard_address(graph)
        yield graph
    assert "Traceback" not in graph.output


def test_it_listens_on_loopback_and_restricts_its_page(graph):
    sockets = graph.nodes()["dashboard"].net_connections()
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    policy = requests.get(graph.address).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize(
    "header",
    [
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "elsewhere.example"},
        {"Host": "127.0.0.1.elsewhere.example", "Origin": "http://127.0.0.1.elsewhere.example"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_origins_and_hosts_are_refused(graph, header):
    for path in "/", "/static/main.js", "/review/recordings":
        assert requests.get(graph.address + path, headers=header).status_code == 403
    others = {name: value for name, value in header.items() if name not in ("Host", "Origin")}
    with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
        Tab(graph.address, host=header.get("Host"), origin=header.get("Origin"), header=others)


@pytest.mark.parametrize("path", ["..%2Fnode.py", "%2E%2E/node.py", "..%5Cnode.py"])
def test_no_path_leads_out_of_the_pages_folder(graph, path):
    assert requests.get(f"{graph.address}/static/{path}").status_code == 404


def test_a_slow_tab_gets_the_newest_view_and_no_backlog(graph):
    slow, quick = Tab(graph.address), Tab(graph.address)
    slow.look_for(lambda view: "setup" in view)
    for level in range(0, 200, 5):
        graph.car.ask(grey(level))

    def sees_white(view):
        graph.car.ask(grey(255))
        return view.get("command", {}).get("steering") == 1

    quick.look_for(sees_white)
    slow.wish("look")
    view = slow.view()
    assert view["command"]["steering"] == 1 and "setup" not in view


def test_bad_wishes_change_nothing(graph):
    tab = Tab(graph.address)
    tab.look_for(lambda view: "health" in view)
    bad = [
        ("drive", {"steering": 2}),
        ("drive", {"steering": float("nan")}),
        ("drive", {"steering": 0.5, "mode": "drift"}),
        ("tune", {"name": "type", "value": 1}),
        ("tune", {"name": "speed", "value": "1 steering.type:=mine.py:Mine"}),
        ("tune", {"name": "speed", "value": -1}),
        ("switch", {"model": "../mine.keras"}),
        ("record", {"action": "delete"}),
        ("change", {}),
    ]
    for kind, fields in bad:
        tab.wish(kind, **fields)

    def all_refused(view):
        nodes = view.get("health", {}).get("nodes", [])
        return any(node["refused"] == len(bad) for node in nodes) and view["health"]

    assert tab.look_for(all_refused)["settings"]["changes"] == 0
    assert graph.car.ask(grey(255))[0] == 1


def test_a_second_tab_is_ignored_and_a_silent_one_loses_the_wheel(graph):
    first, second = Tab(graph.address), Tab(graph.address)

    def steering(wishes):
        for tab, value in wishes.items():
            tab.wish("drive", steering=value)
        return graph.car.ask(grey(255))[0]

    wait_for(lambda: steering({first: -0.5}) == -0.5)
    assert {steering({first: -0.5, second: 0.25}) for _ in range(10)} == {-0.5}
    wait_for(lambda: steering({second: 0.25}) == 0.25)
    second.line.close()
    wait_for(lambda: steering({}) == 1)


def test_a_busy_port_is_passed_over_and_the_choice_survives_a_restart(tmp_path):
    busy = socket.create_server(("127.0.0.1", 0))
    port = busy.getsockname()[1]
    with busy, Launched("review.yaml", f"dashboard.port:={port}", cwd=tmp_path) as graph:
        address = dashboard_address(graph)
        assert urlsplit(address).port != port
        busy.close()
        graph.nodes()["dashboard"].kill()
        assert graph.expect(r"(?s)is at \S+.*is at (\S+)")[1] == address
        assert requests.get(address).ok


@pytest.mark.parametrize(("action", "paused_at_first"), [("start", True), ("pause", False)])
def test_a_restarted_recorder_is_told_the_last_start_or_pause(tmp_path, action, paused_at_first):
    options = "dashboard.port:=0", f"recorder.paused:={paused_at_first}"
    with serving(*options, graph="record.yaml", cwd=tmp_path) as graph:
        tab = Tab(dashboard_address(graph))

        def obeyed(restarts):
            def seen(view):
                return any(
                    (node["name"], node["restarts"]) == ("recorder", restarts)
                    and "recorded" in node["status"]
                    and ("paused" in node["status"]) == (action == "pause")
                    for node in view.get("health", {}).get("nodes", [])
                )

            return tab.look_for(seen)

        tab.wish("record", action=action)
        tab.wish("record", action="discard")
        obeyed(restarts=0)
        graph.nodes()["recorder"].kill()
        obeyed(restarts=1)
