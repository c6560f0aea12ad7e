import io
import json
import struct

import msgpack
import pytest
from mcap.reader import make_reader
from mcap.writer import Writer

from msgs import BadMessage, Frame, UserError
from msgs.session import MAX_RECORD_BYTES, SessionReader, SessionWriter
from recorder.data import read_recordings
from tests.recorder.samples import exchange, jpeg, make_session, needs_limits, run_limited


def test_the_official_reader_opens_a_finished_session(tmp_path):
    with make_session(tmp_path / "a.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        assert reader.get_summary().statistics.message_count == 40
        messages = [(channel, message) for _, channel, message in reader.iter_messages(topics=["frame"])]
    assert [msgpack.unpackb(message.data)["jpeg"] for _, message in messages] == list(map(jpeg, range(20)))
    assert messages[1][0].message_encoding == "msgpack"
    assert messages[1][1].log_time == 100_100_000_000


def test_a_session_cut_at_any_byte_gives_every_whole_frame(tmp_path):
    path = tmp_path / "a.mcap"
    writer, ends = SessionWriter(path), []
    for frame, command in map(exchange, range(2)):
        writer.write(frame=frame, command=command)
        ends.append(path.stat().st_size)
    writer.close()
    with path.open("r+b", buffering=0) as file:
        for length in reversed(range(path.stat().st_size)):
            file.truncate(length)
            (recording,) = read_recordings(path)
            whole = [jpeg(number) for number, end in enumerate(ends) if end <= length]
            assert [recording.jpeg(row) for row in range(len(recording))] == whole
            assert recording.notes or length > ends[-1]


def unfinished(path):
    writer = SessionWriter(path)
    writer.write(**dict(zip(("frame", "command"), exchange(0), strict=True)))
    writer.abandon()
    return path.open("ab")


def test_zeros_after_a_power_cut_are_reported(tmp_path):
    with unfinished(tmp_path / "a.mcap") as file:
        file.write(bytes(4096))
    (recording,) = read_recordings(tmp_path / "a.mcap")
    assert (len(recording), recording.skipped) == (1, ("the last 4,096 bytes are cut or damaged",))


@needs_limits
def test_oversized_and_nested_records_are_refused_under_a_memory_cap(tmp_path):
    nested, boastful = b"\x91" * 1_000_000, b"\xdd\xff\xff\xff\xff"
    crowded = b"\xdd" + struct.pack(">I", 2_000_000) + b"\x80" * 2_000_000
    with unfinished(tmp_path / "a.mcap") as file:
        for data in nested, boastful, crowded:
            file.write(struct.pack("<BQHIQQ", 5, 22 + len(data), 1, 0, 0, 0) + data)
        file.write(struct.pack("<BQ", 5, 1 << 60))
    result = run_limited(
        "RLIMIT_AS", 1 << 30, "recorder.inspect", "a.mcap", "--json", "--no-sheet", cwd=tmp_path
    )
    figures = json.loads(result.stdout)
    assert (figures["frames"], figures["skipped"]) == (1, 4)


def test_a_message_that_could_not_be_read_back_is_not_written(tmp_path):
    writer = SessionWriter(tmp_path / "a.mcap")
    with pytest.raises(BadMessage, match="over 2 MB"):
        writer.write(frame=Frame(jpeg=bytes(MAX_RECORD_BYTES)))
    writer.write(frame=Frame())
    writer.close()
    assert len(list(SessionReader(writer.path))) == 1


def test_an_existing_file_is_never_replaced(tmp_path):
    with pytest.raises(FileExistsError):
        SessionWriter(make_session(tmp_path / "a.mcap"))


@pytest.mark.parametrize(
    ("library", "message"), [("ros2", "did not write it"), ("tiller-session/2", "newer Tiller")]
)
def test_other_formats_are_refused(tmp_path, library, message):
    data = io.BytesIO()
    writer = Writer(data)
    writer.start(library=library)
    writer.finish()
    (tmp_path / "a.mcap").write_bytes(data.getvalue())
    with pytest.raises(UserError, match=message):
        list(SessionReader(tmp_path / "a.mcap"))
