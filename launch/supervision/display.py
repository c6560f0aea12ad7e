"""The launcher's terminal: logs labelled by node, above one live status line."""

import re
import sys
import time
import zlib
from collections.abc import Iterable

from msgs.messages import NodeHealth

_COLOURS = ("cyan", "green", "yellow", "magenta", "blue", "bright_cyan")
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PLAIN_STATUS_SECONDS = 10.0


class Display:
    def __init__(self, names: Iterable[str]) -> None:
        self._width = max(map(len, names)) + 2
        self._live = None
        self._status, self._status_at = "", time.perf_counter()
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.live import Live

            console = Console(stderr=True, highlight=False)
            self._live = Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False)
            self._live.start()

    def log(self, name: str, text: str) -> None:
        label, text = f"[{name}]".ljust(self._width), _CONTROL_CHARACTERS.sub("", text)
        if self._live:
            from rich.text import Text

            colour = _COLOURS[zlib.crc32(name.encode()) % len(_COLOURS)]
            self._live.console.print(Text.assemble((label, colour), " ", text), soft_wrap=True)
        else:
            print(label, text, file=sys.stderr, flush=True)

    def status(self, nodes: list[NodeHealth]) -> None:
        parts = [f"{node.name}: {text}" for node in nodes if (text := _describe(node))]
        status = _CONTROL_CHARACTERS.sub("", " | ".join(parts))
        if status == self._status:
            return
        if self._live:
            from rich.text import Text

            self._live.update(Text(status, "bold", no_wrap=True, overflow="ellipsis"), refresh=True)
        elif time.perf_counter() - self._status_at > _PLAIN_STATUS_SECONDS:
            self.log("status", status)
        else:
            return
        self._status, self._status_at = status, time.perf_counter()

    def close(self) -> None:
        if self._live:
            self._live.stop()


def _describe(node: NodeHealth) -> str:
    return node.status if node.state == "running" else node.state
