"""`topics`, `echo` and `hz`: listening in on a running graph."""

import contextlib
import itertools
import json
import secrets
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgpack
import msgspec
import zmq

from launch.supervision.run_folder import Note, Tap, running_graphs
from msgs.errors import UserError, suggest
from nodes.runtime.bus import ANY_LOOPBACK_PORT, ENVELOPE, dial, open_inbox

_RENEW_SECONDS = 1.0


def topics(pid: int | None) -> None:
    rows = [("TOPIC", "TYPE", "PUBLISHER", "READERS")]
    rows += [
        (name, kind, node, ", ".join(readers)) for name, (kind, node, readers) in _find(pid).topics.items()
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def echo(topic: str, pid: int | None, count: int | None) -> None:
    payloads = (data[ENVELOPE.size :] for data in _listen(topic, pid) if data)
    for payload in itertools.islice(payloads, count):
        print(json.dumps(msgpack.unpackb(payload, strict_map_key=False), default=_size_of), flush=True)


def hz(topic: str, pid: int | None, count: int | None) -> None:
    for line in itertools.islice(_rates(_listen(topic, pid)), count):
        print(line, flush=True)


def _rates(messages: Iterator[bytes | None]) -> Iterator[str]:
    times: list[float] = []  # By the publisher's clock, so that our own hiccups do not show.
    size = 0
    for data in messages:
        if data:
            times.append(ENVELOPE.unpack_from(data)[-1])
            size += len(data) - ENVELOPE.size
        elif gaps := [later - earlier for earlier, later in itertools.pairwise(times)]:
            yield (
                f"{1 / statistics.fmean(gaps):.1f} Hz, "
                f"gaps {1000 * min(gaps):.1f} to {1000 * max(gaps):.1f} ms, "
                f"{size / len(gaps):,.0f} bytes a message"
            )
            times, size = times[-1:], 0
        else:
            yield "no new messages"


def _listen(topic: str, pid: int | None) -> Iterator[bytes | None]:
    """A topic's messages until the graph ends, with a None after each second."""
    note = _find(pid)
    if topic not in note.topics:
        raise UserError(f"{note.graph} publishes no topic '{topic}' here. {suggest(topic, note.topics)}")
    inbox, launcher = open_inbox(ANY_LOOPBACK_PORT), dial(note.endpoint)
    tap = Tap(topic, inbox.endpoint, secrets.token_bytes(8))
    while note in running_graphs():
        with contextlib.suppress(zmq.Again):
            launcher.send(note.tag + msgspec.json.encode(tap), zmq.DONTWAIT)
        renew_at = time.perf_counter() + _RENEW_SECONDS
        while (left := renew_at - time.perf_counter()) > 0 and inbox.socket.poll(int(left * 1000) + 1):
            if (data := inbox.socket.recv()).startswith(tap.mark) and len(data) > ENVELOPE.size:
                yield data
        yield None


def _find(pid: int | None) -> Note:
    notes = [note for note in running_graphs() if pid in (None, note.pid)]
    notes = [note for note in notes if note.folder == str(Path.cwd())] or notes
    if not notes:
        raise UserError(f"No graph is running{f' as process {pid}' if pid else ''}.")
    if len(notes) > 1:
        choices = ", ".join(f"--pid {note.pid} ({note.graph} in {note.folder})" for note in notes)
        raise UserError(f"Several graphs are running. Add one of: {choices}.")
    return notes[0]


def _size_of(data: Any) -> str:
    return f"<{len(data):,} bytes>" if isinstance(data, bytes) else str(data)
