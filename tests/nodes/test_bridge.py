"""The bridge in a real graph, against the simulator's own habits."""

import base64
import queue
import re
import socket

import cv2
import numpy as np
import pytest
import socketio

from tests.commands import run
from tests.dialect import Dialect, Unity, fragments, grey, read_steer, telemetry
from tests.graphs import BY_BRIGHTNESS, serving, wait_for

MANUAL = '42["manual",{}]'


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    # The long deadline keeps a busy test machine from causing stops.
    with serving(*BY_BRIGHTNESS, "bridge.deadline:=1.5", cwd=tmp_path_factory.mktemp("bridge")) as launched:
        yield launched
        assert launched.interrupt() == 0, launched.output
        assert "Traceback" not in launched.output


@pytest.fixture
def line(graph):
    with Dialect(graph.port) as line:
        line.ask(grey())
        yield line


def test_each_fragmented_frame_buys_one_command_of_its_own(line):
    noise = np.random.default_rng(0).integers(-20, 20, (160, 320, 3))
    for level in (51, 102, 204):
        jpeg = cv2.imencode(".jpg", (level + noise).astype(np.uint8))[1].tobytes()
        assert len(fragments(telemetry(jpeg))) > 15
        assert line.ask(jpeg)[0] == pytest.approx(level / 255, abs=0.01)
    assert line.events_within(0.3) == []


def test_nothing_is_sent_unasked(graph):
    with Dialect(graph.port) as line:
        assert line.receive().startswith('0{"sid"')
        assert line.events_within(0.5) == []


def test_surplus_frames_are_shed(line):
    line.sock.sendall(
        b"".join(frame for level in (10, 20, 255) for frame in fragments(telemetry(grey(level))))
    )
    assert read_steer(line.event())[0] == 1.0
    assert line.events_within(0.3) == []


def test_null_telemetry_gets_manual(line):
    line.send('42["telemetry",null]')
    assert line.event() == MANUAL


def test_a_silence_gets_manual(line):
    assert line.event() == MANUAL


def test_a_ping_gets_a_pong(line):
    line.send("2")
    assert line.receive() == "3"


def test_decimal_commas_are_read(line):
    assert line.ask(grey(), speed=0.5, comma=True)[1] == 1.0
    assert line.ask(grey(), speed=30.1, comma=True)[1] < 0


def test_the_newest_connection_wins(graph, line):
    with Dialect(graph.port) as newer:
        assert newer.ask(grey(255))[0] == 1.0
    with pytest.raises(ConnectionError):
        line.event()


def test_a_stock_socketio_client_drives(graph):
    client, answers = socketio.Client(), queue.Queue()
    client.on("steer", answers.put)
    client.connect(f"http://127.0.0.1:{graph.port}", transports=["websocket"], wait_timeout=20)
    image = base64.b64encode(grey(255)).decode()
    client.emit("telemetry", {"steering_angle": "0", "throttle": "0", "speed": "3", "image": image})
    assert float(answers.get(timeout=20)["steering_angle"]) == 1.0
    client.disconnect()


def test_the_recorded_traffic_is_answered(graph, real_data):
    """Replays what the simulator's own client sent, with a picture in place of each elided one."""
    transcript = (real_data.parent / "udacity-transcript.txt").read_text(encoding="utf-8")
    picture, replayed = base64.b64encode(grey(255)).decode(), 0
    for section in transcript.split("\n===")[1:]:
        with Dialect(graph.port) as line:
            for text in re.findall(r"SIM> \[[^]]*\] (42.*|2)$", section, re.MULTILINE):
                line.send(re.sub(r'"image":"[^"]*"', f'"image":"{picture}"', text))
                if text == "2":
                    while line.receive() != "3":
                        pass
                elif "null" in text:
                    assert line.event() == MANUAL
                else:
                    assert read_steer(line.event())[0] == 1.0
                replayed += 1
    assert replayed > 30


WRONG_SIZE = cv2.imencode(".jpg", np.zeros((10, 10, 3), np.uint8))[1].tobytes()


@pytest.mark.parametrize(
    "text",
    [
        '42["telemetry",{"speed":',
        telemetry(grey()).replace('"/9j/', '"*é'),
        telemetry(grey()[:500]),
        telemetry(WRONG_SIZE),
        telemetry(grey(), speed=float("nan")),
    ],
    ids=["broken JSON", "bad base64", "cut JPEG", "wrong size", "NaN speed"],
)
def test_an_unusable_frame_is_answered_with_a_stop(line, text):
    line.send(text)
    assert read_steer(line.event()) == (0, -0.05)
    assert line.ask(grey(255))[0] == 1.0


def test_an_oversized_message_ends_only_its_connection(graph, line):
    with pytest.raises(OSError):
        line.send(telemetry(bytes(1 << 20)))
        line.event()
    with Dialect(graph.port) as line:
        assert line.ask(grey(255))[0] == 1.0


def test_a_flood_is_shed_and_the_last_frame_answered(line):
    line.sock.sendall(b"".join(fragments(telemetry(grey(0)))) * 3000)
    line.send(telemetry(grey(255)))
    answers = [read_steer(line.event())[0]]
    while answers[-1] != 1.0:
        answers.append(read_steer(line.event())[0])
    assert len(answers) < 1000


@pytest.mark.parametrize(
    "headers", [{"origin": "https://example.org"}, {"origin": "http://127.0.0.1:1"}, {"host": "example.org"}]
)
def test_web_pages_can_neither_drive_nor_evict_the_simulator(graph, line, headers):
    with Dialect(graph.port, **headers) as page:
        assert page.status == 403
    assert line.ask(grey(255))[0] == 1.0


def test_garbage_and_idle_callers_do_not_disturb_it(graph, line):
    callers = [socket.create_connection(("127.0.0.1", graph.port)) for _ in range(30)]
    callers[-1].sendall(b"\x16\x03\x01 not HTTP\r\n\r\n")
    assert line.ask(grey(255))[0] == 1.0
    for caller in callers:
        caller.close()


def test_it_listens_on_loopback_alone(graph):
    listening = [c.laddr.ip for c in graph.nodes()["bridge"].net_connections() if c.status == "LISTEN"]
    assert set(listening) == {"127.0.0.1"}


def test_a_busy_port_is_explained(graph, tmp_path):
    result = run("launch", "drive.yaml", "sim:=udacity", f"port:={graph.port}", *BY_BRIGHTNESS, cwd=tmp_path)
    assert result.returncode == 1
    assert f"Port {graph.port} is already in use" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("readable_speed", [True, False])
def test_unusable_frames_in_the_middle_of_a_stop_do_not_reverse_the_car(line, readable_speed):
    throttles = []
    for speed in (4, 3, 2, 1, 0.2, 0.2):
        line.send(telemetry(WRONG_SIZE, speed if readable_speed or speed >= 3 else float("nan")))
        throttles.append(read_steer(line.event())[1])
    assert min(throttles) < -0.5 and throttles[-1] > -0.01


def test_ctrl_c_parks_the_car(tmp_path):
    with serving(*BY_BRIGHTNESS, cwd=tmp_path) as graph, Unity(graph.port) as unity:
        wait_for(lambda: unity.mph > 15)
        assert graph.interrupt() == 0
        wait_for(lambda: unity.throttle == 0, 5)
        assert unity.mph < 2
        assert unity.lowest_mph > -0.3
    assert re.search(r"Drove \d+ m in [\d.]+ s; \d+ frames answered in [\d.]+ ms", graph.output)
