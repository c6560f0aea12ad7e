"""From what the user typed to open recordings."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from launch.cli import note, progress
from msgs import UserError, session
from msgs.paths import user_path
from nodes.zip_file import ZIP_ERRORS
from recorder.data import marks
from recorder.data.logs.reading import LOG_NAME, read_log
from recorder.data.recording import Recording
from recorder.data.sessions import read_session
from recorder.data.stores import Folder, Store, Zip

SOURCE_HELP = "sessions, simulator folders, logs, zips, or folders of these; PATH@FIRST:END picks frames"
_ROWS = re.compile(r"(.+)@(-?\d{1,18})?:(-?\d{1,18})?")
_TABLES = (".csv", ".tsv")
_MOST_NAMED = 5


def open_recordings(sources: Iterable[str | Path]) -> list[Recording]:
    """The recordings that have frames to use. Whatever is left out is reported on standard error."""
    recordings = read_with_progress(sources)
    for recording in recordings:
        if len(recording) and not recording.has(0):
            raise UserError(
                f"None of the pictures of {recording.path} was found. Put its IMG folder beside it."
            )
        for line in remarks(recording):
            note(f"{recording.name}: {line}")
    if not any(recordings):
        raise UserError(f"There is no usable frame in {', '.join(str(each.path) for each in recordings)}.")
    return [recording for recording in recordings if len(recording)]


def read_with_progress(sources: Iterable[str | Path]) -> list[Recording]:
    """Like `read_recordings`, for several sources. What is named twice is read once."""
    recordings = {}
    with progress() as bar:
        for source in sources:
            task = bar.add_task(f"Reading {source}", total=None)
            for recording in read_recordings(source):
                recordings[recording.path, recording.time.tobytes()] = recording
            bar.remove_task(task)
    return list(recordings.values())


def read_recordings(source: str | Path) -> list[Recording]:
    """All that one source holds, in silence: also sessions without frames, and logs without pictures."""
    path, rows = locate(source)
    return [recording.rows(rows) for recording in _read(path)]


def locate(source: str | Path) -> tuple[Path, slice]:
    """The absolute path that a source names, and the frames that it picks."""
    picked = None if Path(source).exists() else _ROWS.fullmatch(str(source))
    path = user_path(picked[1] if picked else source)
    if not path.exists() and not _zip_around(path):
        raise UserError(f"There is no file or folder {path}.")
    rows = slice(*(int(end) if end else None for end in picked.groups()[1:])) if picked else slice(None)
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name, rows


def find_recordings(folder: Path) -> list[Path]:
    """The sessions, logs and zips in and below a folder, without opening any."""
    names = sorted(Folder(folder).names()) if folder.is_dir() else []
    return [folder / name for name in sorted({*_choose(names), *_with_ending(names, ".zip")})]


def remarks(recording: Recording) -> Iterator[str]:
    """What a user should be told about how a recording was read, in a few lines."""
    for kind, lines in (("skipped", recording.skipped), ("note", recording.notes)):
        yield from (f"{kind}: {line}" for line in lines[:_MOST_NAMED])
        if len(lines) > _MOST_NAMED:
            yield f"{kind}: {len(lines):,} in all; `python -m recorder.inspect --json` lists them"


def _read(path: Path) -> Iterator[Recording]:
    if path.is_dir():
        yield from _read_store(Folder(path))
    elif archive := _zip_around(path):
        try:
            yield from _read_zip(Zip(archive), "/".join(path.relative_to(archive).parts))
        except ZIP_ERRORS as error:
            raise UserError(f"{archive} is not a whole zip file ({error}).") from error
    else:
        yield _read_file(Folder(path.parent), path.name)


def _zip_around(path: Path) -> Path | None:
    """The zip that a path names, or leads into as if it were a folder."""
    return next((at for at in (path, *path.parents) if at.suffix.lower() == ".zip" and at.is_file()), None)


def _read_zip(store: Zip, inside: str) -> Iterator[Recording]:
    if not inside:
        yield from _read_store(store)
    elif any(store.names(f"{inside}/")):
        yield from _read_store(store, f"{inside}/")
    elif not store.may_hold(inside):
        raise UserError(f"There is no file or folder {inside} in {store.path}.")
    elif inside.lower().endswith(".zip"):
        raise UserError(f"{store.path / inside} is a zip in a zip. Unpack {store.path} first.")
    else:
        yield _read_file(store, inside)


def _read_store(store: Store, under: str = "") -> Iterator[Recording]:
    names = sorted(store.names(under))
    chosen, zips = _choose(names), _with_ending(names, ".zip")
    # Beside recordings, a zip is most likely their copy.
    if not chosen and zips and isinstance(store, Folder):
        yield from (recording for name in zips for recording in _read(store.path / name))
        return
    others = [store.path / name for name in _with_ending(names, *_TABLES, ".zip") if name not in chosen]
    if not chosen:
        advice = f" Name the file that you mean, such as {others[0]}." if others else ""
        raise UserError(
            f"{store.path / under} holds no session ({session.SUFFIX}) and no {LOG_NAME}.{advice}"
        )
    recordings = [_read_file(store, name) for name in chosen]
    copies = _copies([each for each in recordings if each.path.suffix.lower() != session.SUFFIX])
    notes = tuple(f"{other} was not read; name it to include it" for other in others)
    notes += tuple(f"{copy.path} was left out, as other logs hold the same frames" for copy in copies)
    for recording in recordings:
        if recording not in copies:
            yield replace(recording, notes=recording.notes + notes)
            notes = ()


def _copies(logs: list[Recording]) -> list[Recording]:
    """Logs that only repeat others, as a merged one does. Their frames would count twice."""
    seen: set[complex] = set()
    copies = []
    for log in sorted(logs, key=len) if len(logs) > 1 else []:
        frames = set((log.time + 1j * log.steering).tolist()) if len(log) and log.has(0) else set()
        if frames and frames <= seen:
            copies.append(log)
        seen |= frames
    return copies


def _choose(names: list[str]) -> list[str]:
    """Sessions and logs. Beside a `driving_log.csv`, other tables are taken to be made from it."""
    tables = _with_ending(names, *_TABLES)
    logs = [name for name in tables if posixpath.basename(name).lower() == LOG_NAME]
    settled = set(map(posixpath.dirname, logs))
    for name in tables:
        folder, file = posixpath.split(name)
        if folder not in settled and file.lower().startswith("driving_log"):
            logs.append(name)
    return sorted(logs + _with_ending(names, session.SUFFIX)) or (tables if len(tables) == 1 else [])


def _with_ending(names: list[str], *endings: str) -> list[str]:
    return [name for name in names if name.lower().endswith(endings)]


def _read_file(store: Store, name: str) -> Recording:
    recording = read_session(store, name) if name.lower().endswith(session.SUFFIX) else read_log(store, name)
    found = marks.read_marks(recording.marks_path)
    if isinstance(store, Zip) and store.may_hold(inside := name + marks.SUFFIX):
        with store.open(inside) as file:
            packed = marks.parse_marks(file, store.path / inside)
        if recording.marks_path.exists():
            packed.excluded = found.excluded
        found = packed
    return marks.apply_marks(recording, found)
