"""Sessions: MCAP files of msgpack messages that stay readable wherever they are cut.

Messages are written one by one, without chunks, so nothing waits in memory and no index is needed.
"""

import contextlib
import io
import os
import struct
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Header
from mcap.writer import MCAP0_MAGIC, CompressionType, Writer

from msgs.codec import encode
from msgs.errors import BadMessage, UserError
from msgs.messages import Message

SUFFIX = ".mcap"
VERSION = 1
SYNC_SECONDS = 1.0
MAX_RECORD_BYTES = 2 << 20  # Forty times a frame with three pictures.

_LIBRARY = "tiller-session/"
_RECORD = struct.Struct("<BQ")  # Opcode and length.
_CHECKSUM_BYTES = 4
_MESSAGE = struct.Struct("<HIQQ")  # Channel, sequence number and two times.


class SessionWriter:
    """Writes a new file, never an existing one. Each `write` has reached the system when it returns."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path.open("xb")
        self._mcap = Writer(self._file, use_chunking=False, compression=CompressionType.NONE)
        self._mcap.start(library=f"{_LIBRARY}{VERSION}")
        self._channels: dict[str, int] = {}
        self._synced = time.monotonic()

    def write(self, **messages: Message) -> None:
        """Append messages, each under the topic that names it."""
        encoded = {topic: encode(message) for topic, message in messages.items()}
        if any(len(data) + _MESSAGE.size > MAX_RECORD_BYTES for data in encoded.values()):
            raise BadMessage(f"a session cannot hold a message of over {MAX_RECORD_BYTES >> 20} MB")
        for topic, message in messages.items():
            if topic not in self._channels:
                about = {"type": type(message).__name__}
                self._channels[topic] = self._mcap.register_channel(topic, "msgpack", 0, about)
            when = min(max(0, round(message.stamp * 1e9)), 2**63)
            self._mcap.add_message(self._channels[topic], when, encoded[topic], when, message.seq % 2**32)
        self._file.flush()
        if time.monotonic() - self._synced >= SYNC_SECONDS:
            self._sync()

    def close(self) -> None:
        """Add the summary and footer that other MCAP tools expect."""
        self._mcap.finish()
        self._file.flush()
        self._sync()
        self._file.close()

    def abandon(self) -> None:
        """Let go of a file that cannot be written to. What it holds stays readable."""
        with contextlib.suppress(OSError):
            self._file.close()

    def _sync(self) -> None:
        os.fsync(self._file.fileno())
        self._synced = time.monotonic()


class Entry(NamedTuple):
    topic: str
    offset: int  # For `read_message`.
    data: bytes  # For `msgs.codec.decode`.


class SessionReader:
    """Every complete message, in the order written.

    After a pass, `finished` says whether the file was closed properly, and `unread` counts the bytes
    from the first record that is incomplete or damaged. `strange` counts records that we never write.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.finished = False
        self.unread = self.strange = 0

    def __iter__(self) -> Iterator[Entry]:
        topics: dict[int, str] = {}
        with self.path.open("rb") as file:
            if not MCAP0_MAGIC.startswith(file.read(len(MCAP0_MAGIC))):
                raise UserError(f"{self.path} is not an MCAP file.")
            offset = file.tell()
            with contextlib.suppress(McapError, struct.error, UnicodeDecodeError, KeyError):
                while record := _read_record(file):
                    opcode, body = record
                    if opcode == Opcode.MESSAGE:
                        yield Entry(topics[_MESSAGE.unpack_from(body)[0]], offset, body[_MESSAGE.size :])
                    elif opcode == Opcode.CHANNEL:
                        channel = Channel.read(ReadDataStream(io.BytesIO(body)))
                        topics[channel.id] = channel.topic
                    elif opcode == Opcode.HEADER:
                        self._check_version(Header.read(ReadDataStream(io.BytesIO(body))).library)
                    elif opcode == Opcode.CHUNK:
                        raise UserError(
                            f"Another tool has rewritten {self.path} in chunks. Use the original."
                        )
                    elif opcode == Opcode.DATA_END and len(body) == _CHECKSUM_BYTES:
                        self.finished = True
                        return
                    else:
                        self.strange += 1
                    offset = file.tell()
            self.unread = file.seek(0, os.SEEK_END) - offset

    def _check_version(self, library: str) -> None:
        if not library.startswith(_LIBRARY):
            raise UserError(f"{self.path} is an MCAP file, but Tiller did not write it.")
        if (version := library.removeprefix(_LIBRARY)) != str(VERSION):
            raise UserError(f"{self.path} has session format {version!r}, which needs a newer Tiller.")


def read_message(path: Path, offset: int) -> bytes:
    """The data of one `Entry`, without reading any other."""
    with path.open("rb") as file:
        file.seek(offset)
        record = _read_record(file)
    if record is None or record[0] != Opcode.MESSAGE:
        raise UserError(f"{path} has changed since it was opened.")
    return record[1][_MESSAGE.size :]


def _read_record(file: BinaryIO) -> tuple[int, bytes] | None:
    head = file.read(_RECORD.size)
    if len(head) < _RECORD.size:
        return None
    opcode, length = _RECORD.unpack(head)
    # A power cut can leave zeros where records should be.
    if opcode == 0 or length > MAX_RECORD_BYTES:
        return None
    body = file.read(length)
    return (opcode, body) if len(body) == length else None
