"""Real headless Chromium, and a gamepad to plug into it."""

import contextlib
import shutil

from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)

_PLUG_IN = """([id, mapping, axes]) => {
  const buttons = Array.from({ length: 17 }, () => ({ value: 0, pressed: false }));
  window.pad = { id, mapping, axes, buttons, index: 1, timestamp: 0, reads: 0 };
  navigator.getGamepads = () => (pad.reads++, [null, pad]);
}"""
_AFTER_A_READ = """async () => {
  for (const before = pad.reads; pad.reads === before; ) await new Promise((done) => setTimeout(done, 10));
}"""


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        yield browser


def dashboard_address(launched):
    return launched.expect(r"The dashboard is at (http://127\.0\.0\.1:\d+)")[1]


class Gamepad:
    """Each move returns once the page has read it."""

    def __init__(self, page, name="Xbox Wireless Controller", mapping="standard", axes=(0, 0, 0, 0)):
        self._page = page
        self._do(_PLUG_IN, [name, mapping, list(axes)])

    def axis(self, index, value):
        self._do("([index, value]) => { pad.axes[index] = value }", [index, value])

    def button(self, index, value):
        self._do(
            "([index, value]) => { pad.buttons[index] = { value, pressed: value > 0.1 } }", [index, value]
        )

    def tap(self, index):
        self.button(index, 1)
        self.button(index, 0)

    def _do(self, script, argument):
        self._page.evaluate(script, argument)
        self._page.evaluate(_AFTER_A_READ)
