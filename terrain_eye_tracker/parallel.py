"""Spread independent jobs over processes."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def _leave(signum: int, _frame: object) -> None:
    signal.signal(signum, signal.SIG_IGN)
    raise SystemExit


def _prepare_worker() -> None:
    """Unwind when the parent says stop, so that open files are finished."""
    signal.signal(signal.SIGTERM, _leave)


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> Iterator[Result]:
    """Yield `work(item)` in order, from up to `jobs` processes; 0 means one for each core."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    jobs = min(jobs or cores or 1, len(items))
    if jobs <= 1:
        yield from map(work, items)
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Workers inherit this; Ctrl-C is ours.
    try:
        pool = multiprocessing.get_context("spawn").Pool(jobs, _prepare_worker)
    finally:
        signal.signal(signal.SIGINT, handler)
    with pool:
        yield from pool.imap(work, items, chunksize=max(1, min(8, len(items) // (8 * jobs))))
        pool.close()
        pool.join()
