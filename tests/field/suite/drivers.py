"""Tells a running program what to do.

In each frame, the project's own subjects read a line from the file that FIELD_ORDERS names. A line
is `quit 0`, or the name of a stall and its milliseconds. They log each stall as a hitch.
"""

import contextlib
import os
import signal
import time
from collections.abc import Iterator
from pathlib import Path

from . import logs, processes
from .model import Run, Span

ORDERS = Path("/tmp/orders")
GRACE_S = 5


def sleep_until(time_ms: float) -> None:
    time.sleep(max(0, time_ms - logs.now_ms()) / 1000)


class Driver:
    """For a program that reads orders. One that is told in another way overrides these."""

    def __init__(self, run: Run) -> None:
        self.run = run

    def wait_until_ready(self) -> None:
        processes.wait_for("60 frames", lambda: len(logs.frames(self.run)) >= 60)

    def rest(self, seconds: float) -> None:
        """Lets it do its usual work."""
        time.sleep(seconds)

    def order(self, stall: str, ms: int) -> Span:
        earlier = len(logs.hitches(self.run))
        self.send(f"{stall} {ms}")
        time.sleep(ms / 1000)
        return processes.wait_for(stall, lambda: logs.hitches(self.run)[earlier:])[0]

    @contextlib.contextmanager
    def at_work(self, time_ms: float) -> Iterator[None]:
        """Sees to it that a frame is under way at that time, as a game's always is."""
        yield

    def ask_to_quit(self) -> None:
        self.send("quit 0")

    def end(self) -> None:
        self.ask_to_quit()
        deadline = time.monotonic() + GRACE_S
        while processes.find(self.run.scenario.program.process) == self.run.pid:
            if time.monotonic() > deadline:
                os.kill(self.run.pid, signal.SIGKILL)
                return
            time.sleep(0.1)

    def send(self, line: str) -> None:
        with open(ORDERS, "a") as orders:
            print(line, file=orders)


class TrainingDriver(Driver):
    def wait_until_ready(self) -> None:
        """It is in the suite's cgroup by now, so the table's pages are charged to that."""
        self.order("map_table", 0)
        super().wait_until_ready()
