"""Running a task in a process of its own, which is the same here and on a Ray worker.

So a crash costs one task, no task inherits another's state, and the threads are the same everywhere.
"""

import gc
import json
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import traceback
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from msgs import UserError
from recorder.sweeping.digests import TILLER_ROOT

if TYPE_CHECKING:
    from recorder.sweeping.tasks import Task

LOG, FIGURES = "log.txt", "figures.json"
_TASK, _ERROR, _MADE = "task.pickle", "error.txt", "made"
_THREAD_COUNTS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"


@dataclass
class Outcome:
    error: str | None
    files: dict[str, bytes] = field(default_factory=dict)  # Of a failed task, only the log.


def run_task(task: "Task", home: Path, lifeline: int) -> Outcome:
    """Run it in the folder `home`. It ends early once the other end of the pipe `lifeline` is closed."""
    for _ in range(2):  # A process that was killed, perhaps for memory, gets a second chance.
        with tempfile.TemporaryDirectory(prefix="tiller-task-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            outcome, killed = _attempt(task, home, lifeline, folder)
        if not killed:
            break
    return outcome


def _attempt(task: "Task", home: Path, lifeline: int, folder: Path) -> tuple[Outcome, bool]:
    (folder / _TASK).write_bytes(pickle.dumps(task))
    (made := folder / _MADE).mkdir()
    # With -P, a user's nodes.py comes after our package of that name.
    command = [sys.executable, "-P", "-u", "-m", __name__, str(folder)]
    error, status = None, 0
    with (made / LOG).open("wb") as log:
        try:
            status = subprocess.call(
                command,
                cwd=home,
                env=_environment(task, home),
                stdin=lifeline,
                stdout=log,
                stderr=log,
                timeout=task.time_limit,
            )
        except subprocess.TimeoutExpired:
            error = f"It took longer than the time limit of {task.time_limit:g} s."
    killed = False
    if (folder / _ERROR).exists():
        error = (folder / _ERROR).read_text("utf-8")
    elif not error and (status or not (made / FIGURES).exists()):
        error, killed = f"Its process died, with status {status}.", True
    kept = [made / LOG] if error else filter(Path.is_file, made.iterdir())
    return Outcome(error, {file.name: file.read_bytes() for file in kept}), killed


def _environment(task: "Task", home: Path) -> dict[str, str]:
    paths = [str(TILLER_ROOT), *filter(None, [os.environ.get("PYTHONPATH")]), str(home)]
    return {
        **os.environ,
        **dict.fromkeys(_THREAD_COUNTS, str(task.cores)),
        "PYTHONPATH": os.pathsep.join(paths),
        "PYTHONHASHSEED": "0",
        "PYTHONIOENCODING": "utf-8",
        "TF_FORCE_GPU_ALLOW_GROWTH": "true",  # Or the first task takes all of a GPU's memory.
    }


def main() -> None:
    folder = Path(sys.argv[1])
    _end_with_parent()
    gc.set_threshold(50_000)  # Importing TensorFlow makes many objects and little garbage.
    try:
        figures = pickle.loads((folder / _TASK).read_bytes()).perform(folder / _MADE)
        (folder / _MADE / FIGURES).write_text(json.dumps(figures, indent=1), "utf-8")
    except Exception as error:
        traceback.print_exc()
        message = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        (folder / _ERROR).write_text(message, "utf-8", "replace")
    gc.freeze()  # Or the exit would search them all once more.


def _end_with_parent() -> None:
    def wait() -> None:
        os.read(lifeline, 1)
        os._exit(1)

    # Off standard input, because on Windows a read that is pending there blocks libraries from loading.
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=wait, daemon=True).start()


if __name__ == "__main__":
    main()
