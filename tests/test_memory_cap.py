"""Oversized and deeply nested files get one message, from a command that may take far less than they ask."""

import struct
import zipfile
import zlib

import h5py
import pytest

from msgs.session import SessionWriter
from nodes.model.archive import CARD, CONFIG, LITERT, WEIGHTS
from tests.recorder.samples import exchange, needs_limits, run_limited

CAP = 256 << 20
NESTED = "[" * 100_000
MODEL = {CONFIG: "{}", WEIGHTS: "", CARD: '{"preprocessing": []}'}
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))

GRAPH, TRACK = "launch check {}", "recorder.evaluate --no-report --track {}"
INSPECT, CONVERT = "recorder.inspect --no-sheet {}", "recorder.convert {}"
DRIVE, EXPORT = "recorder.evaluate {} --no-report --track lake", "recorder.export {} --out exported"


def text(content):
    return lambda path: path.write_text(content, "utf-8")


def zeros(path):
    with path.open("wb") as file:
        file.truncate(2 << 30)


def members(contents, method=zipfile.ZIP_DEFLATED):
    def write(path):
        with zipfile.ZipFile(path, "w", method) as archive:
            for name, content in contents.items():
                archive.writestr(name, content)

    return write


def bomb(name, beside=()):
    """A member that really does unpack to 900 MB, made by repeating one packed megabyte."""

    def write(path):
        packer = zlib.compressobj(wbits=-15)
        megabyte = packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
        members(dict(beside))(path)
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr(name, megabyte * 900 + packer.flush())
            member = archive.getinfo(name)
            member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, 900 << 20

    return write


def long_index(path):
    index = (b"PK\1\2" + bytes(42)) * 1_000_000
    path.write_bytes(index + struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 0xFFFF, 0xFFFF, len(index), 0, 0))


def message_record(data, length=None):
    return struct.pack("<BQHIQQ", 5, length or 22 + len(data), 1, 0, 0, 0) + data


def session(record, times=1):
    def write(path):
        writer = SessionWriter(path)
        writer.write(frame=exchange(0)[0])
        writer.abandon()
        with path.open("ab") as file:
            file.write(record * times)

    return write


def hdf5(fill):
    def write(path):
        with h5py.File(path, "w") as file:
            fill(file)

    return write


FILES = {
    "large.yaml": (zeros, GRAPH, "limit of 256 kB"),
    "nested.yaml": (text(NESTED), TRACK, "more than 20 levels"),
    "aliases.yaml": (text(ALIASES), GRAPH, "uses the alias"),
    "large.csv": (zeros, INSPECT, "8 MB of zero bytes"),
    "bomb.zip": (bomb("driving_log.csv"), INSPECT, "would unpack to 900 MB"),
    "crowded.zip": (long_index, INSPECT, "limit of 500,000 files"),
    "lzma.zip": (members({"driving_log.csv": ""}, zipfile.ZIP_LZMA), INSPECT, "unusual method"),
    "large.mcap": (session(message_record(b"", length=1 << 60)), EXPORT, "no usable frame"),
    "nested.mcap": (session(message_record(b"\x81\xa1x" + b"\x91" * 1_000_000)), EXPORT, "no usable frame"),
    "crowded.mcap": (session(message_record(b""), 2_000_000), INSPECT, "over 1,000 messages"),
    "large.keras": (zeros, DRIVE, "too large: 2,048 MB"),
    "bomb.keras": (bomb(LITERT, beside=MODEL), DRIVE, "would unpack to 900 MB"),
    "crowded.keras": (long_index, CONVERT, "limit of 1,000 files"),
    "nested.keras": (members(MODEL | {CARD: NESTED}), DRIVE, "more than 64 levels"),
    "nested.json": (text(NESTED), CONVERT, "more than 64 levels"),
    "large.h5": (hdf5(lambda file: file.create_dataset("w", (900 << 18,), "f4")), CONVERT, "claims 943,"),
    "nested.h5": (hdf5(lambda file: file.create_group("a/" * 2000)), CONVERT, "more than 64 levels"),
}


@needs_limits
@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused_under_a_memory_cap(tmp_path, name):
    write, command, cause = FILES[name]
    write(tmp_path / name)
    result = run_limited("RLIMIT_DATA", CAP, *command.format(name).split(), cwd=tmp_path)
    (tmp_path / name).unlink()
    assert (result.returncode, result.stdout) == (1, "")
    assert "Traceback" not in result.stderr
    message = result.stderr.splitlines()[-1]
    assert name in message and cause in message
