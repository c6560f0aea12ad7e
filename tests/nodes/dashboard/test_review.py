"""Reviewing recordings with no car running."""

import shutil

import numpy as np
import pytest
import requests
from playwright.sync_api import expect

from recorder.data import read_recordings
from tests.browser import dashboard_address
from tests.graphs import Launched, wait_for
from tests.recorder.samples import exchange, jpeg, make_folder, make_session, steering_at

NAME = "é &lt; #1.mcap"
# The samples' pictures are white in eight columns for each frame.
WHITE_COLUMNS = """(canvas) => canvas.getContext("2d").getImageData(0, 80, 320, 1).data
    .filter((level, index) => index % 4 === 0 && level > 200).length"""
LOOK_AND_DIAL = """(address) => {
  const picture = Object.assign(new Image(), { src: `${address}/review/picture?name=log/driving_log.csv` });
  const socket = new WebSocket(`ws${address.slice(4)}/socket.io/?EIO=4&transport=websocket`);
  const attempts = [picture.decode(), new Promise((...ends) => ([socket.onopen, socket.onerror] = ends))];
  return Promise.all(attempts.map((attempt) => attempt.then(() => "allowed", () => "refused")));
}"""


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    home = tmp_path_factory.mktemp("review")
    folder = home / "recordings"
    make_session(folder / NAME, map(exchange, range(100)))
    make_folder(folder / "log")
    (folder / "broken.mcap").write_text("<b>not a session</b>")
    for part in "one", "two":
        make_session(home / "private" / f"{part}.mcap")
    shutil.make_archive(folder / "both", "zip", home / "private")
    with Launched("review.yaml", "dashboard.port:=0", cwd=home) as graph:
        graph.folder, graph.routes = folder, f"{dashboard_address(graph)}/review"
        yield graph
    assert graph.process.returncode == 0 and "Traceback" not in graph.output


def excluded(path):
    return [np.flatnonzero(recording.excluded).tolist() for recording in read_recordings(path)]


def test_ranges_are_marked_and_put_back(graph, visit):
    before = (graph.folder / NAME).read_bytes()
    page = visit(graph)
    expect(page.get_by_role("button", name=NAME)).to_have_attribute("aria-pressed", "true")
    page.fill("#scrub", "11")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#label-now")).to_have_text(f"{steering_at(12):+.2f}")
    wait_for(lambda: page.locator("#center-picture").evaluate(WHITE_COLUMNS) == 8 * 12)
    page.keyboard.press("i")
    page.fill("#scrub", "30")
    page.keyboard.press("o")
    page.click("#exclude")
    expect(page.locator("#excluded-count")).to_have_text("19 of 100 frames")
    assert excluded(graph.folder / NAME) == [list(range(12, 31))]

    page.locator("#timeline").scroll_into_view_if_needed()
    box = page.locator("#timeline").bounding_box()
    page.mouse.move(box["x"] + 0.255 * box["width"], box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.205 * box["width"], box["y"] + 20)
    page.mouse.up()
    page.click("#include")
    expect(page.locator("#ranges button")).to_have_text(
        ["0:01.2 to 0:01.9, 8 frames", "0:02.6 to 0:03.0, 5 frames"]
    )
    assert excluded(graph.folder / NAME) == [[*range(12, 20), *range(26, 31)]]
    assert (graph.folder / NAME).read_bytes() == before

    page.get_by_role("button", name="broken.mcap").click()
    expect(page.locator("#review-message")).to_contain_text("broken.mcap is not an MCAP file")
    page.get_by_role("button", name="both.zip").click()
    page.get_by_role("button", name="both.zip: two").click()
    expect(page.get_by_role("button", name="both.zip: two")).to_have_attribute("aria-pressed", "true")
    page.click("#play")
    expect(page.locator("#row-now")).to_have_text("19")
    page.click("#range-start")
    page.click("#exclude")
    expect(page.locator("#excluded-count")).to_have_text("1 of 20 frames")
    assert excluded(graph.folder / "both.zip") == [[], [19]]


def test_only_listed_recordings_are_served(graph):
    log = "log/driving_log.csv"
    asked = {"name": log, "first": 3, "camera": "left"}
    assert requests.get(f"{graph.routes}/picture", asked).content == jpeg(3, "left")
    private = graph.folder.parent / "private/one.mcap"
    for wrong in (
        *({"name": name} for name in ("../private/one.mcap", private, "log/../../private", "", f"{log}@:3")),
        *({"name": log} | rest for rest in ({"first": 20}, {"first": -1}, {"last": "x"}, {"part": 1})),
    ):
        for method, route in ("GET", "recording"), ("GET", "picture"), ("POST", "marks"):
            answer = requests.request(method, f"{graph.routes}/{route}", params=wrong)
            assert answer.status_code == 400 and answer.json()["error"], wrong
    assert requests.get(f"{graph.routes}/marks", {"name": log}).status_code == 405
    assert excluded(graph.folder / "log") == excluded(private) == [[]]


def test_another_page_can_neither_look_nor_mark(graph, browser):
    """It is served by the same dashboard, but under another name, which makes it another site."""
    address = dashboard_address(graph)
    with browser.new_context(bypass_csp=True) as context:
        page = context.new_page()
        page.goto(f"{address}/static/style.css")
        assert page.evaluate(LOOK_AND_DIAL, address) == ["allowed", "allowed"]
        page.goto(f"{address.replace('127.0.0.1', 'localhost')}/static/style.css")
        assert page.evaluate(LOOK_AND_DIAL, address) == ["refused", "refused"]
        marks = f"{graph.routes}/marks?name=log/driving_log.csv&last=9"
        page.evaluate("(url) => fetch(url, { method: 'POST', mode: 'no-cors' }).then(String, String)", marks)
    assert excluded(graph.folder / "log") == [[]]
