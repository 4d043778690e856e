"""Named processes that hold a program up from outside, and note when they did."""

import contextlib
import ctypes
import mmap
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from multiprocessing.connection import Connection
from pathlib import Path

from . import disk, logs, processes
from .drivers import sleep_until
from .model import SetupError, Span

PTRACE_DETACH, PTRACE_SEIZE, PTRACE_INTERRUPT = 17, 0x4206, 0x4207
WAIT_FOR_THREADS = 0x40000000  # __WALL
FLOOD_THREADS = 16

Job = Callable[[Span], Span]  # From when it is to act, to when it did.


class Neighbour:
    """A process that does one job."""

    def __init__(self, name: str, job: Job, when: Span) -> None:
        self.name = name
        self.answer, its_end = multiprocessing.Pipe(duplex=False)
        fork = multiprocessing.get_context("fork")
        self.process = fork.Process(target=self.work, args=(job, when, its_end))
        self.process.start()
        its_end.close()

    def work(self, job: Job, when: Span, answer: Connection) -> None:
        Path("/proc/self/comm").write_text(self.name)
        answer.send(job(when))

    def finish(self) -> Span:
        self.process.join(processes.PATIENCE_S)
        if self.process.exitcode != 0:
            raise SetupError(f"{self.name} failed")
        span: Span = self.answer.recv()
        return span


def holding(hold: Callable[[], AbstractContextManager[object]]) -> Job:
    def job(when: Span) -> Span:
        sleep_until(when.start_ms)
        start_ms = logs.now_ms()
        with hold():
            sleep_until(start_ms + when.duration_ms)
        return Span(start_ms, logs.now_ms() - start_ms)

    return job


def hogging(cpu: int) -> Job:
    """At a real-time priority, since the program would get its share beside an ordinary hog."""

    def job(when: Span) -> Span:
        os.sched_setaffinity(0, {cpu})
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
        sleep_until(when.start_ms)
        start_ms = logs.now_ms()
        while logs.now_ms() < when.end_ms:
            pass
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
        return Span(start_ms, when.end_ms - start_ms)

    return job


@contextlib.contextmanager
def stopped(pid: int) -> Iterator[None]:
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def ptrace(request: int, tid: int, data: int = 0) -> bool:
    arguments = map(ctypes.c_long, (request, tid, 0, data))
    return bool(ctypes.CDLL(None).ptrace(*arguments) == 0)


def wait_for_stop(tid: int) -> int:
    """Returns the signal that the thread was about to get, if that is why it stopped."""
    _, status = os.waitpid(tid, WAIT_FOR_THREADS)
    is_interrupt = status >> 16 != 0
    return os.WSTOPSIG(status) if os.WIFSTOPPED(status) and not is_interrupt else 0


@contextlib.contextmanager
def debugged(pid: int) -> Iterator[None]:
    """Stops every thread, as a debugger does when it attaches."""
    threads = map(int, os.listdir(f"/proc/{pid}/task"))
    seized = [tid for tid in threads if ptrace(PTRACE_SEIZE, tid)]
    if pid not in seized:
        raise SetupError("ptrace was refused")
    for tid in seized:
        ptrace(PTRACE_INTERRUPT, tid)
    signals = {tid: wait_for_stop(tid) for tid in seized}
    yield
    for tid, number in signals.items():
        ptrace(PTRACE_DETACH, tid, number)


@contextlib.contextmanager
def disk_flooded() -> Iterator[None]:
    file = os.open(disk.FOLDER / disk.FLOOD, os.O_WRONLY | os.O_DIRECT)
    block = mmap.mmap(-1, disk.SIZES_MIB[disk.FLOOD] * disk.MIB, mmap.MAP_PRIVATE)
    over = threading.Event()

    def write() -> None:
        while not over.is_set():
            os.pwrite(file, block, 0)

    writers = [threading.Thread(target=write) for _ in range(FLOOD_THREADS)]
    for writer in writers:
        writer.start()
    try:
        yield
    finally:
        over.set()
        for writer in writers:
            writer.join()
