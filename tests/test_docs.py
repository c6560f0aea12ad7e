import re

import pytest

from launch.offline import Pilot
from msgs import Frame, Telemetry
from tests.commands import ROOT
from tests.dialect import grey

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def first_block(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)[1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def test_the_example_node_damps_the_steering_in_the_example_graph(tmp_path):
    (tmp_path / "my_nodes.py").write_text(first_block("nodes.md", "python"))
    (tmp_path / "mine.yaml").write_text(first_block("graphs.md", "yaml"))
    steering = []
    for graph in ("drive.yaml", tmp_path / "mine.yaml"):
        with Pilot(graph) as pilot:
            steering.append(pilot(Frame(jpeg=grey()), Telemetry(speed=20))[0])
    assert steering[1] == pytest.approx(0.8 * steering[0]) and steering[0] != 0
