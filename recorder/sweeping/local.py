"""Running tasks on this machine."""

import contextlib
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from recorder.sweeping.process import Outcome, run_task
from recorder.sweeping.tasks import Task

Submit = Callable[[Task], Future[Outcome]]


@contextlib.contextmanager
def local_processes(count: int) -> Iterator[Submit]:
    """Each thread only waits for one task's process."""
    home, pool = Path.cwd(), ThreadPoolExecutor(count)
    lifeline, held = os.pipe()
    try:
        yield lambda task: pool.submit(run_task, task, home, lifeline)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        os.close(held)
        pool.shutdown()
        os.close(lifeline)
