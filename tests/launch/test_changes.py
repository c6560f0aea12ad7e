"""Changing a graph while it drives."""

import time

from tests.dialect import Unity, grey
from tests.graphs import BY_BRIGHTNESS, misfit, serving, wait_for


def test_parameters_change_with_no_gap_and_bad_changes_change_nothing(tmp_path):
    def change(override, outcome):
        (tmp_path / "draft").write_text(override)
        (tmp_path / "draft").rename(tmp_path / "change")
        graph.expect(outcome)

    overrides = (*BY_BRIGHTNESS, f"changer.type:={misfit('Changer')}", "bridge.deadline:=3")
    with serving(*overrides, cwd=tmp_path) as graph, Unity(graph.port, grey(255)) as unity:
        wait_for(lambda: unity.steering == 1.0)
        before = graph.nodes()
        change("steering.gain:=0.05", "Changed: steering.gain")
        wait_for(lambda: unity.steering == 0.05)
        wait_for(lambda: not before["steering"].is_running())
        change("speed:=10", "Changed: speed")
        since = time.monotonic()
        wait_for(lambda: len(unity.since(since)) > 30 and abs(unity.mph - 10) < 1)
        change("speed:=fast", "Nothing was changed.*'fast'")
        change("port:=1", "Nothing was changed.*'bridge' cannot change")
        change("record:=true", "Nothing was changed.*wiring")
        change(f"steering.type:={misfit('BrokenSetup')}", "Nothing was changed.*crashed")
        assert unity.steering == 0.05 and graph.nodes()["speed"] == before["speed"]
        assert "stopping the car" not in graph.output
        assert graph.interrupt() == 0
        assert "lost" not in graph.output
