"""Spread independent jobs over processes.

The standard pools do not serve: one waits for ever for a killed worker, and the other gives up
every job for it, and cannot let its workers finish their files when told to stop.
"""

import multiprocessing
import os
import signal
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_STOP = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def _unwind(signum: int, _frame: object) -> None:
    for each in _STOP:  # A second signal must not cut the unwinding short.
        signal.signal(each, signal.SIG_IGN)
    raise SystemExit(128 + signum)


def unwind_on_signals(but: int | None = None) -> None:
    """Turn the signals that ask a process to stop into `SystemExit`, so that files are finished."""
    for each in _STOP:
        under_nohup = each.name == "SIGHUP" and signal.getsignal(each) is signal.SIG_IGN
        if each != but and not under_nohup:
            signal.signal(each, _unwind)


def _serve(work: Callable[[Any], Any], pipe: Connection) -> None:
    """Answer each item with (result, None) or (None, exception), until the parent hangs up."""
    unwind_on_signals(but=signal.SIGINT)
    with suppress(EOFError, ConnectionError):
        while True:
            item = pipe.recv()
            try:
                answer: tuple[Any, Exception | None] = work(item), None
            except Exception as error:
                answer = None, error
            pipe.send(answer)


class _Worker:
    """A process, and the index of the item that it has."""

    def __init__(self, work: Callable[[Any], Any]) -> None:
        context, self.index = multiprocessing.get_context("spawn"), -1
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(work, theirs), daemon=True)
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Inherited: Ctrl-C is the parent's.
        try:
            self.process.start()
        finally:
            signal.signal(signal.SIGINT, handler)
        theirs.close()

    def give(self, index: int, item: object) -> None:
        self.index = index
        with suppress(ConnectionError):  # Its death shows when its answer is read.
            self.pipe.send(item)


def in_parallel(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    jobs: int,
    lost: Callable[[Item, str], Result] | None = None,
) -> Generator[Result, None, None]:
    """Yield `work(item)` in order, from up to `jobs` processes; 0 means one for each core.

    If an item's process is killed, `lost(item, cause)` stands in for its result and the rest go
    on. Without `lost`, that raises `ChildProcessError`.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    jobs = min(jobs or cores or 1, len(items))
    if jobs <= 1:
        yield from map(work, items)
        return
    waiting, results = enumerate(items), dict[int, Result]()
    workers: list[_Worker] = []
    busy: dict[Any, _Worker] = {}

    def keep_busy(worker: _Worker | None) -> None:
        if task := next(waiting, None):
            if not worker:
                workers.append(worker := _Worker(work))
            busy[worker.pipe] = worker
            worker.give(*task)

    def collect(worker: _Worker) -> None:
        try:
            results[worker.index], error = worker.pipe.recv()
        except (EOFError, OSError):
            worker.process.join()
            cause = f"its process was killed (status {worker.process.exitcode}); out of memory?"
            if not lost:
                raise ChildProcessError(f"job {worker.index + 1} failed: {cause}") from None
            results[worker.index] = lost(items[worker.index], cause)
            return keep_busy(None)
        if error:
            raise error
        return keep_busy(worker)

    try:
        for _ in range(jobs):
            keep_busy(None)
        for index in range(len(items)):
            while index not in results:
                for pipe in wait(list(busy)):
                    collect(busy.pop(pipe))
            yield results.pop(index)
    finally:
        for worker in workers:
            worker.pipe.close()
            if worker.pipe in busy:
                worker.process.terminate()
        for worker in workers:
            worker.process.join()
