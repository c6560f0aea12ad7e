"""A person at the page, in real Chromium, with a whole graph behind it."""

import itertools
import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect
from pytest import approx

from nodes.model.file import SHIPPED_MODEL
from recorder.data import read_recordings
from tests.browser import Gamepad
from tests.dialect import Unity
from tests.graphs import Launched, serving, wait_for
from tests.nodes.dashboard.witness import NAME, WITNESS

WATCHED = WITNESS, "dashboard.port:=0"
EVERY_FRAME = "recorder.rate:=1000"
STICK, STICK_STEERING = 0.55, 0.5**1.5  # Half of the way from the dead zone to the rim.
RECORD, DISCARD, RECOVERY, RIGHT_TRIGGER = 0, 1, 2, 7
TEN_SECONDS_PASS = """() => {
  const now = performance.now.bind(performance);
  performance.now = () => now() + 1e4;
}"""


def at_the_controls(page):
    expect(page.locator("#drive-hint")).to_contain_text("arrow keys")
    return page


def wait_until_let_go(page, commands):
    def last_sent():
        page.wait_for_timeout(10)  # Playwright delivers what it has overheard only during a call.
        return page.sent[-1]["steering"], page.sent[-1]["pedal"]

    wait_for(lambda: last_sent() == (None, None), seconds=9)  # Sooner than an untouched page would anyway.
    commands.next(driver=None, count=2)


def figure(page, name):
    return int(page.inner_text(f"#{name}").replace(",", ""))


def assert_session_holds(session, commands):
    assert session.time.tolist() == [command.stamp for command in commands]
    assert session.steering.tolist() == [command.steering for command in commands]
    assert session.recovery.tolist() == [command.mode == "recovery" for command in commands]
    labels = [command.steering if command.driver == "person" else np.nan for command in commands]
    np.testing.assert_array_equal(session.label, labels)


def test_a_person_drives_records_and_discards(visit, commands, tmp_path):
    options = "driver:=human", "speed:=4", "side_cameras:=false", EVERY_FRAME
    with Launched("record.yaml", *options, *WATCHED, cwd=tmp_path) as graph:
        page = at_the_controls(visit(graph))
        keys = page.keyboard
        expect(page.locator("#driver")).to_contain_text("nobody is steering")
        expect(page.locator("#lap")).to_have_text("Lap 1, 0%")

        # Driving alone records nothing.
        keys.down("ArrowUp")
        commands.next(driver="person", steering=0, throttle=1)
        keys.up("ArrowUp")
        unrecorded = commands.next(driver="person", count=3)
        keys.press("r")
        expect(page.locator("#recording-light")).to_be_visible()
        started = commands.next()

        for key, side in ("ArrowRight", 1), ("a", -1):
            keys.down(key)
            commands.next(lambda command, side=side: side * command.steering > 0.2)
            keys.up(key)
            commands.next(driver="person", steering=0)
        ramp = [0, *(sent["steering"] for sent in page.sent)]
        assert max(abs(np.diff(ramp))) < 0.17

        # Nor does an empty seat.
        keys.press("Escape")
        wait_until_let_go(page, commands)

        pad = Gamepad(page)
        pad.axis(0, 0.09)
        commands.next(driver=None)
        pad.tap(RECOVERY)
        pad.axis(0, STICK)
        pad.button(RIGHT_TRIGGER, 0.145)
        commands.next(steering=approx(STICK_STEERING), throttle=approx(0.1), mode="recovery")
        pad.button(RIGHT_TRIGGER, 0)
        pad.axis(0, -0.19)
        last = commands.next(lambda command: command.stamp > started.stamp + 6, driver="person")
        pad.tap(RECORD)
        expect(page.locator("#recording-light")).to_be_hidden()
        paused = commands.next(driver="person", count=2)

        frames = figure(page, "frames")
        pad.tap(DISCARD)
        expect(page.locator("#discarded")).not_to_have_text("0")
        discarded = figure(page, "discarded")
        page.click("#discard")
        expect(page.locator("#discarded")).not_to_have_text(str(discarded))
        keys.press("u")
        expect(page.locator("#discarded")).to_have_text(str(discarded))
        kept, recovery = figure(page, "frames"), figure(page, "recovery-frames")
        assert graph.interrupt() == 0, graph.output

    (session,) = read_recordings(tmp_path / "recordings")
    first, final = session.time[[0, -1]]
    driven = [command for command in commands.all() if command.driver == "person"]
    assert not [each for each in driven if started.stamp <= each.stamp < first]
    assert unrecorded.stamp < first and last.stamp <= final < paused.stamp
    assert_session_holds(session, [each for each in driven if first <= each.stamp <= final])
    assert set(session.label) <= {sent["steering"] for sent in page.sent}
    assert session.label[session.recovery].max() == approx(STICK_STEERING)
    assert session.label[~session.recovery].min() < -0.2
    assert session.excluded.tolist() == (session.time > final - 5).tolist()
    assert (frames, discarded) == (len(session), session.excluded.sum())
    assert (kept, recovery) == (session.trainable.sum(), (session.trainable & session.recovery).sum())


def test_what_was_saved_after_the_person_left_is_discarded(visit, commands, tmp_path):
    def walk_away(steering):
        """Returns the last command before the hands came off, and one that was clearly after."""
        touched = commands.next(lambda command: command.steering < 0, driver="person")
        page.keyboard.up("ArrowLeft")
        untouched = commands.next(driver="person", steering=approx(steering), count=8)
        before = figure(page, "discarded")
        commands.next(driver="person", count=3)
        page.evaluate(TEN_SECONDS_PASS)
        wait_until_let_go(page, commands)
        wait_for(lambda: figure(page, "discarded") > before)
        return touched.stamp, untouched.stamp

    options = *WATCHED, EVERY_FRAME, "recorder.paused:=false"
    with serving(*options, graph="record.yaml", cwd=tmp_path) as graph, Unity(graph.port):
        page = at_the_controls(visit(graph))
        page.keyboard.down("ArrowLeft")
        touched, untouched = walk_away(0)

        # A wheel does not spring back, so being turned is no sign of a hand.
        Gamepad(page, "Racing wheel", "", axes=(0, 1, 1)).axis(0, -STICK)
        _, wheel_untouched = walk_away(-0.5)
        (session,) = read_recordings(tmp_path / "recordings")
        page.keyboard.press("u")
        wait_for(lambda: not read_recordings(tmp_path / "recordings")[0].excluded[-1])

    assert session.trainable[session.time <= touched].all()
    assert session.excluded[(session.time >= untouched) & (session.label == 0)].all()
    assert session.excluded[session.time >= wheel_untouched].all()
    assert session.excluded[session.time == untouched].tolist() == [True]


def test_taking_over_from_the_model_is_saved_as_recovery(visit, commands, tmp_path):
    options = "record:=true", "speed:=6", "laps:=0", "off_road:=put_back", EVERY_FRAME
    with Launched("drive.yaml", *options, *WATCHED, cwd=tmp_path) as graph:
        page = at_the_controls(visit(graph))
        expect(page.locator("#driver")).to_have_text("Model driving")
        expect(page.locator("#tensor-shape")).to_have_text(re.compile(r"\d+ \D \d+ \D \d \w+"))
        expect(page.locator("#diagram g")).to_have_count(9)
        for part in "#diagram", "#nodes":
            expect(page.locator(part)).to_contain_text(NAME)
        expect(page.locator("#waiting")).to_be_hidden()

        page.keyboard.down("ArrowLeft")
        commands.next(lambda command: command.steering < -0.1, driver="person")
        page.keyboard.up("ArrowLeft")
        commands.next(driver="model")

        pad = Gamepad(page)
        pad.axis(0, STICK)
        commands.next(driver="person", steering=approx(STICK_STEERING))
        pad.axis(0, 0)
        commands.next(driver="model")

        width = page.evaluate("windscreen.clientWidth")
        page.mouse.move(400, 200)
        page.mouse.down()
        assert commands.next(count=8).driver != "person"  # A click alone is no take-over.
        page.mouse.move(400 - 50, 200)
        commands.next(driver="person", steering=approx(-100 / width))
        page.mouse.up()
        commands.next(driver="model")

        # A pedal alone leaves the steering to the model, and teaches nothing.
        page.keyboard.down("w")
        commands.next(driver="model", throttle=1)
        page.keyboard.up("w")
        assert graph.interrupt() == 0, graph.output

    (session,) = read_recordings(tmp_path / "recordings")
    assert_session_holds(session, commands.all())
    assert session.trainable.tolist() == session.recovery.tolist()
    assert set(session.label[session.trainable]) <= {sent["steering"] for sent in page.sent}
    assert len([taught for taught, _ in itertools.groupby(session.trainable) if taught]) >= 3


def test_the_real_simulator_is_driven_by_one_tab_and_only_while_someone_is_there(visit, commands, tmp_path):
    with serving(*WATCHED, graph="record.yaml", cwd=tmp_path) as graph:
        page = at_the_controls(visit(graph))
        expect(page.locator("#waiting")).to_contain_text(f"simulator on port {graph.port}")
        expect(page.get_by_text("Autonomous Mode")).to_be_visible()
        with Unity(graph.port) as unity:
            expect(page.locator("#waiting")).to_be_hidden()
            page.keyboard.down("ArrowRight")
            wait_for(lambda: unity.steering > 0.1 and unity.mph > 1)

            other = visit(graph)
            expect(other.locator("#drive-hint")).to_have_text("Another tab is driving.")
            other.keyboard.down("ArrowLeft")
            commands.next(driver="person", count=5)
            assert min(command.steering for command in commands.all()) >= 0
            other.close()

            # Playwright keeps each page focused unless told not to. The key stays down.
            devtools = page.context.new_cdp_session(page)
            devtools.send("Emulation.setFocusEmulationEnabled", {"enabled": False})
            with page.expect_popup() as popup:
                page.evaluate("void open('about:blank')")
            wait_until_let_go(page, commands)
            popup.value.close()
            devtools.send("Emulation.setFocusEmulationEnabled", {"enabled": True})
            page.keyboard.up("ArrowRight")

            # Without cruise control the car coasts. Ten seconds with no touch mean that nobody is there.
            page.keyboard.press("c")
            page.keyboard.press("ArrowRight")
            commands.next(driver="person", steering=0, throttle=0)
            page.evaluate(TEN_SECONDS_PASS)
            wait_until_let_go(page, commands)

            # A wheel that was left turned does nothing, and its pedals can be on any axis.
            wheel = Gamepad(page, "Racing wheel", "", axes=(0.5, 1, 1))
            commands.next(driver=None)
            page.click("summary")
            page.fill("#dead-zone", "0")
            page.fill("#sensitivity", "2")
            page.click("#learn-accelerator")
            wheel.axis(2, -1)
            wheel.axis(2, 1)
            expect(page.locator("#pad-hint")).to_have_text("The accelerator is set.")
            wheel.axis(0, -0.125)
            wheel.axis(2, -0.05)
            wait_for(lambda: (unity.steering, unity.throttle) == (-0.25, 0.5))

            page.close()
            commands.next(driver=None, count=2)
            assert unity.throttle <= 0
    assert "Nothing was recorded" in graph.output


@pytest.fixture
def model_driving(visit, commands, tmp_path):
    with serving(*WATCHED, cwd=tmp_path) as graph, Unity(graph.port) as unity:
        commands.next(driver="model")
        yield graph, at_the_controls(visit(graph)), unity


def test_settings_and_the_model_change_while_the_car_drives(model_driving, commands, tmp_path):
    graph, page, unity = model_driving
    before = graph.nodes()
    expect(page.locator("#speed")).to_have_value("25")
    for name, value in ("ki", "0"), ("kp", "0.5"), ("speed", "8"):
        page.fill(f"#{name}", value)
        page.keyboard.press("Enter")
        graph.expect(f"Changed: speed.{name}:={value}")
    expect(page.locator("#outcome")).to_have_text("Applied.")
    wait_for(lambda: 7.5 < unity.mph < 8.5 and 0 < unity.throttle < 0.35)
    assert graph.nodes() == before

    name = "é &lt; [mine] #1.keras"
    (tmp_path / "models").mkdir()
    shutil.copy(SHIPPED_MODEL, tmp_path / "models" / name)
    (tmp_path / "models/broken.keras").write_text("not a model")
    page.select_option("#model", "broken.keras")
    expect(page.locator("#outcome")).to_contain_text("broken.keras")
    expect(page.locator("#model")).to_have_value("The shipped model")
    page.select_option("#model", label=name)
    graph.expect(f"Driving with models.{re.escape(name)}")
    expect(page.locator("#outcome")).to_have_text("Applied.")
    expect(page.locator("#model")).to_have_value(name)
    expect(page.locator("#speed")).to_have_value("8")
    wait_for(lambda: not before["steering"].is_running())
    commands.next(driver="model", count=3)
    assert graph.nodes()["bridge"] == before["bridge"]
    assert graph.interrupt() == 0 and "lost" not in graph.output, graph.output


def test_a_dead_dashboard_stops_the_car_only_if_a_person_was_driving(model_driving, commands):
    graph, page, _ = model_driving
    dashboard = graph.nodes()["dashboard"]
    dashboard.suspend()
    commands.next(driver="model", count=30)
    dashboard.resume()

    page.keyboard.down("ArrowLeft")
    commands.next(driver="person")
    dashboard.suspend()
    stop = commands.next(driver=None, count=3)
    assert stop.throttle <= 0 and commands.all()[-1].driver is None

    # Its successor lets go of the wheel, and the page finds it again, with no key held.
    dashboard.kill()
    commands.next(driver="model", count=3)
    page.locator("#nodes").scroll_into_view_if_needed()
    expect(page.locator("#nodes")).to_contain_text("restarted 1")
    assert commands.next(count=3).driver != "person"
