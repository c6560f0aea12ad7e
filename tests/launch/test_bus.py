"""What the runtime promises about messages, on real processes."""

import contextlib
import re
import time

import psutil
import pytest
import yaml

from tests.graphs import Launched, misfit


def launch(folder, counter, collector, *arguments, realtime=True, name="graph.yaml", **options):
    nodes = {
        "counter": {"type": misfit("Counter"), **counter},
        "collector": {"type": misfit("Collector"), **collector},
    }
    (folder / name).write_text(yaml.safe_dump({"realtime": realtime, "nodes": nodes}))
    return Launched(name, *arguments, cwd=folder, **options)


def tally(graph):
    assert graph.wait() == 0, graph.output
    return tuple(
        map(int, graph.expect(r"got (\d+) from (\d+) to (\d+), lost (\d+), in order: True").groups())
    )


@pytest.mark.parametrize("transport", [(), ("--tcp",)])
def test_the_first_message_reaches_a_slow_joiner(tmp_path, transport):
    with launch(tmp_path, {"count": 200}, {"setup_seconds": 0.7}, *transport) as graph:
        assert tally(graph) == (200, 0, 199, 0)
    assert re.search(r"\[collector\] +got the first", graph.output)


def test_a_slow_reader_of_the_latest_gets_the_newest(tmp_path):
    collector = {"delay": 0.1, "inputs": {"number": {"queue": "latest"}}}
    with launch(tmp_path, {"count": 300, "period": 0.002, "linger": 1}, collector) as graph:
        count, _, last, lost = tally(graph)
    assert (last, lost) == (299, 0) and count < 150


def test_in_real_time_a_stalled_reader_holds_nobody_back_and_every_loss_is_counted(tmp_path):
    with launch(tmp_path, {"count": 20_000, "size": 20_000}, {"stall": 50}) as graph:
        graph.expect("got the first")
        processes, peak = graph.nodes().values(), 0
        with contextlib.suppress(psutil.Error):
            while graph.process.poll() is None:
                peak = max(peak, *(process.memory_info().rss for process in processes))
                time.sleep(0.05)
        count, _, _, lost = tally(graph)
    assert lost > 10_000 and count + lost == 20_000
    assert f"lost {lost:,}" in graph.output
    assert 0 < peak < 150 << 20


def test_in_lock_step_a_stalled_reader_holds_the_publisher_back(tmp_path):
    with launch(tmp_path, {"count": 12_000, "size": 5000}, {"stall": 1}, realtime=False) as graph:
        assert tally(graph) == (12_000, 0, 11_999, 0)


@pytest.mark.parametrize("transport", [(), ("--tcp",)])
def test_two_graphs_never_hear_each_other(tmp_path, transport):
    counter = {"count": 100, "period": 0.01}
    with (
        launch(tmp_path, counter, {}, *transport) as one,
        launch(tmp_path, counter | {"first": 1000}, {}, *transport, name="other.yaml") as other,
    ):
        assert (tally(one), tally(other)) == ((100, 0, 99, 0), (100, 1000, 1099, 0))


def test_a_users_files_cannot_hide_our_packages_from_a_node(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "nodes.py").write_text(
        "from nodes import Node\nclass Done(Node):\n    def start(self): self.host.finish(ok=False)"
    )
    (tmp_path / "graph.yaml").write_text("nodes: {done: {type: sub/nodes.py:Done}}")
    with Launched("graph.yaml", cwd=tmp_path) as graph:
        assert (graph.wait(), graph.output) == (1, "")
