"""Crashing, killing and freezing real processes while a car drives."""

import os
import socket
import time
from pathlib import Path

import psutil
import pytest

from tests.commands import run
from tests.dialect import Dialect, Unity, grey
from tests.graphs import BY_BRIGHTNESS, is_running, misfit, serving, wait_for


@pytest.fixture
def drive(tmp_path):
    with serving(*BY_BRIGHTNESS, cwd=tmp_path) as graph, Unity(graph.port) as unity:
        wait_for(lambda: unity.mph > 8)
        yield graph, unity


def expect_stop(unity, since):
    """After the frames that were already on their way, the very next command brakes."""
    wait_for(lambda: any(command.throttle < 0 for command in unity.since(since)))
    assert [command.throttle < 0 for command in unity.since(since)].index(True) <= 2


def expect_driving(unity):
    since = time.monotonic()
    wait_for(lambda: unity.mph > 8 and sum(command.throttle > 0 for command in unity.since(since)) > 5)
    assert unity.lowest_mph > -0.3


def test_a_node_that_is_killed_or_frozen_stops_the_car_is_named_and_rejoins(drive):
    graph, unity = drive
    for name, fault, report in [
        ("speed", psutil.Process.kill, "'speed' (was killed|crashed)"),
        ("steering", psutil.Process.suspend, "'steering' hung"),
    ]:
        fault(graph.nodes()[name])
        expect_stop(unity, time.monotonic())
        graph.expect(report + ".*Starting it again")
        expect_driving(unity)
    assert graph.interrupt() == 0
    assert graph.output.count("It was started again") == 2


def test_a_dead_or_frozen_bridge_comes_back(drive):
    graph, unity = drive
    for fault, report in [(psutil.Process.kill, "(was killed|crashed)"), (psutil.Process.suspend, "hung")]:
        fault(graph.nodes()["bridge"])
        graph.expect(f"'bridge' {report}.*Starting it again")
        expect_driving(unity)


def test_a_bridge_that_comes_back_stops_the_car_until_commands_are_fresh(drive, tmp_path):
    graph, unity = drive
    graph.nodes()["bridge"].kill()
    (tmp_path / "nan").touch()
    time.sleep(0.1)
    since = time.monotonic()
    assert wait_for(lambda: unity.since(since))[0].throttle < 0
    (tmp_path / "nan").unlink()
    expect_driving(unity)


def test_a_node_that_keeps_raising_uses_up_its_budget(drive, tmp_path):
    graph, unity = drive
    (tmp_path / "raise").touch()
    expect_stop(unity, time.monotonic())
    assert graph.wait() == 1
    assert graph.output.count("Starting it again") == 3
    graph.expect(r"\[steering\] +ValueError: a bug in the user's code")
    assert graph.output.endswith("Error: Node 'steering' crashed with status 1.\n")
    assert unity.mph < 2


def test_a_node_that_hangs_while_it_floods_the_log_is_found(drive, tmp_path):
    graph, _ = drive
    culprit = graph.nodes()["steering"]
    (tmp_path / "hang").touch()
    wait_for(lambda: not is_running(culprit))
    (tmp_path / "hang").unlink()
    graph.expect("'steering' hung")


def test_a_killed_recorder_is_never_silent(tmp_path):
    with serving(*BY_BRIGHTNESS, "record:=true", cwd=tmp_path) as graph, Unity(graph.port):
        wait_for(lambda: list(tmp_path.glob("recordings/*.mcap")))
        graph.nodes()["recorder"].kill()
        wait_for(lambda: len(list(tmp_path.glob("recordings/*.mcap"))) == 2)
        assert graph.interrupt() == 1
    assert "missed messages" in graph.output


def test_a_users_mistake_is_one_sentence_and_no_restart(drive, tmp_path):
    graph, _ = drive
    (tmp_path / "refuse").touch()
    assert graph.wait() == 1
    assert graph.output.endswith("Error: Node 'steering': the user asked for the impossible.\n")
    assert "again" not in graph.output and "Traceback" not in graph.output


def test_a_huge_answer_is_clamped_and_nan_stops_the_car(drive, tmp_path):
    _, unity = drive
    (tmp_path / "nan").touch()
    expect_stop(unity, time.monotonic())
    (tmp_path / "wild").touch()
    (tmp_path / "nan").unlink()
    assert wait_for(lambda: unity.steering > 0.9 and unity.steering) == 1.0


def test_a_late_answer_is_not_used_for_a_later_frame(tmp_path):
    with serving(*BY_BRIGHTNESS, "steering.delay:=0.35", cwd=tmp_path) as graph, Dialect(graph.port) as line:
        assert [line.ask(grey(255)) for _ in range(4)] == [(0, -0.05)] * 4


@pytest.mark.parametrize(("node", "cause"), [("BrokenSetup", "it never got going"), ("Vanishing", "quit")])
def test_a_death_during_set_up_starts_nothing(tmp_path, node, cause):
    result = run("launch", "drive.yaml", *BY_BRIGHTNESS, f"steering.type:={misfit(node)}", cwd=tmp_path)
    assert result.returncode == 1
    assert cause in result.stderr and "Node 'steering'" in result.stderr


def test_the_car_drives_on_without_a_bystander_but_the_loss_is_not_silent(tmp_path):
    with serving(*BY_BRIGHTNESS, f"extra.type:={misfit('Sidekick')}", cwd=tmp_path) as graph:
        with Unity(graph.port) as unity:
            for report in ("Starting it again", "goes on without it"):
                wait_for(lambda: graph.nodes().get("extra")).kill()
                graph.expect(report)
            expect_driving(unity)
        assert graph.interrupt() == 1
        assert "Error: Node 'extra'" in graph.output


@pytest.mark.parametrize("transport", [(), ("--tcp",)])
def test_killing_the_launcher_leaves_nothing_behind(tmp_path, transport):
    with serving(*BY_BRIGHTNESS, *transport, cwd=tmp_path) as graph, Unity(graph.port) as unity:
        wait_for(lambda: unity.mph > 8)
        processes = graph.nodes()
        sockets = [c.laddr for c in processes["speed"].net_connections("unix" if os.name != "nt" else "tcp")]
        (tmp_path / "hang").touch()
        graph.process.kill()
        wait_for(lambda: not any(map(is_running, processes.values())), 10)
        assert len(processes) == 3
        assert unity.mph < 2
    socket.create_server(("127.0.0.1", graph.port)).close()
    assert not any(Path(path).exists() for path in sockets if path and isinstance(path, str))


def test_a_lock_step_run_with_no_answers_ends(tmp_path):
    (tmp_path / "nan").touch()
    result = run("launch", "drive.yaml", "realtime:=false", *BY_BRIGHTNESS, cwd=tmp_path)
    assert result.returncode == 1
    assert "no usable steering came" in result.stderr.lower()
