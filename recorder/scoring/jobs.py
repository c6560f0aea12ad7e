"""Scoring every driver on every course, over several processes where that pays."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Any

from launch.cli import progress
from msgs import UserError
from recorder.scoring.courses import Course, Result
from recorder.scoring.drivers import Driver

Job = tuple[Driver, Course]

_FRAMES_WORTH_A_PROCESS = 1000  # Starting one costs about as much as a few hundred frames.
_frames_done: Any = None  # In a worker: a count for each job, shared with the parent.


def score_all(
    drivers: Sequence[Driver], courses: Sequence[Course], processes: int | None = None
) -> list[Result]:
    """The results, driver by driver. They are the same for any number of processes."""
    jobs = [(driver, course) for driver in drivers for course in courses]
    costs = [course.frames * driver.sees for driver, course in jobs]
    if processes is None:
        processes = min(usable_cores(), 1 + (sum(costs) - max(costs)) // _FRAMES_WORTH_A_PROCESS)
    with progress() as bar:
        task = bar.add_task("Driving", total=sum(course.frames for _, course in jobs))
        if processes == 1:
            _use_one_thread()
            return [course.run(driver, lambda: bar.advance(task)) for driver, course in jobs]
        return _spread(jobs, costs, min(processes, len(jobs)), lambda done: bar.update(task, completed=done))


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 60)  # Windows can wait on no more processes than that.


def _spread(jobs: list[Job], costs: list[int], processes: int, show: Callable[[int], None]) -> list[Result]:
    context = multiprocessing.get_context("spawn")
    done = context.RawArray("q", len(jobs))
    lifeline, held = context.Pipe(duplex=False)
    longest_first = sorted(range(len(jobs)), key=lambda index: -costs[index])
    pool = ProcessPoolExecutor(processes, context, _start_worker, (done, lifeline))
    try:
        futures = {index: pool.submit(_work, index, *jobs[index]) for index in longest_first}
        running = set(futures.values())
        while running:
            finished, running = wait(running, 0.2, FIRST_EXCEPTION)
            for future in finished:
                future.result()
            show(sum(done))
        # The parent's own course, rather than a copy of it for each driver.
        return [replace(futures[index].result(), course=course) for index, (_, course) in enumerate(jobs)]
    except BrokenProcessPool:
        raise UserError("A scoring process died. If memory ran out, try --processes 1.") from None
    finally:
        held.close()
        pool.shutdown(cancel_futures=True)


def _start_worker(done: Any, lifeline: Connection) -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    global _frames_done
    _frames_done = done
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    _use_one_thread()


def _work(index: int, driver: Driver, course: Course) -> Result:
    def tick() -> None:
        _frames_done[index] += 1

    return course.run(driver, tick)


def _use_one_thread() -> None:
    import cv2

    cv2.setNumThreads(0)  # On pictures this small, more threads only spin.
