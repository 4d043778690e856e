"""A training loop with a loader process. It writes each step to ringside's FIFO.

It obeys orders as suite/drivers.py describes, and logs as suite/logs.py does.
"""

import mmap
import os
import queue
import subprocess
import threading
import time
from collections.abc import Callable
from multiprocessing import Pipe, get_context
from multiprocessing.connection import Connection
from pathlib import Path

USUAL_LOAD_MS = 2
USUAL_STEP_MS = 10
READ_BYTES = 8 << 20


def unix_ms() -> float:
    return time.time() * 1000


def name_thread(name: str) -> None:
    Path("/proc/thread-self/comm").write_text(name)


def compute(ms: float) -> None:
    end = unix_ms() + ms
    while unix_ms() < end:
        sum(range(1000))


def serve_batches(trainer: Connection) -> None:
    name_thread("field-loader")
    while True:
        compute(trainer.recv())
        trainer.send_bytes(bytes(4096))


class Trainer:
    def __init__(self, data: Path) -> None:
        self.data = data
        self.table: mmap.mmap | bytes = b""
        self.checkpoint = os.open(data / "save.dat", os.O_WRONLY)
        self.level = os.open(data / "level.pak", os.O_RDONLY | os.O_DIRECT)
        self.buffer = mmap.mmap(-1, READ_BYTES, mmap.MAP_PRIVATE)
        self.buffer.write(bytes(READ_BYTES))
        self.loader, its_end = Pipe()
        get_context("fork").Process(target=serve_batches, args=(its_end,), daemon=True).start()
        self.lock = threading.Lock()
        self.locked = threading.Semaphore(0)
        self.jobs: queue.SimpleQueue[int] = queue.SimpleQueue()
        threading.Thread(target=self.work, daemon=True).start()

    def work(self) -> None:
        name_thread("field-worker")
        while True:
            ms = self.jobs.get()
            with self.lock:
                self.locked.release()
                compute(ms)

    def step(self) -> None:
        self.wait_for_loader(USUAL_LOAD_MS)
        sum(self.table[::mmap.PAGESIZE])
        compute(USUAL_STEP_MS)

    def map_table(self, _: int) -> None:
        """From now on, each step uses every page of this file."""
        with open(self.data / "table.bin", "rb") as file:
            self.table = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        self.table.madvise(mmap.MADV_RANDOM)

    def find_path(self, ms: int) -> None:
        end = unix_ms() + ms
        while unix_ms() < end:
            position = 0
            for step in range(2000):
                position = (position * 31 + step) % 1009

    def sleep(self, ms: int) -> None:
        time.sleep(ms / 1000)

    def take_lock(self, ms: int) -> None:
        self.jobs.put(ms)
        self.locked.acquire()
        with self.lock:
            pass

    def wait_for_loader(self, ms: int) -> None:
        self.loader.send(ms)
        self.loader.recv_bytes()

    def run_child(self, ms: int) -> None:
        subprocess.run([Path(__file__).with_name("field-child"), str(ms)], check=True)

    def save(self, ms: int) -> None:
        """Syncs once, and again until the time is up."""
        end = unix_ms() + ms
        while True:
            os.pwrite(self.checkpoint, bytes(65536), 0)
            os.fsync(self.checkpoint)
            if unix_ms() >= end:
                return

    def read_level(self, ms: int) -> None:
        end = unix_ms() + ms
        while unix_ms() < end:
            os.preadv(self.level, [self.buffer], 0)


def obey(trainer: Trainer, order: str) -> None:
    name, ms = order.split()
    stall: Callable[[int], None] = getattr(trainer, name)
    start = unix_ms()
    stall(int(ms))
    print(f"field: hitch {start:.1f} {unix_ms() - start:.1f}", flush=True)


def main() -> None:
    name_thread("train")
    trainer = Trainer(Path(os.environ["FIELD_DATA"]))
    orders = open(os.environ["FIELD_ORDERS"])
    with open(os.environ["RINGSIDE_FIFO"], "w", buffering=1) as steps:
        while not (order := orders.readline()).startswith("quit"):
            if order:
                obey(trainer, order)
            trainer.step()
            print("step", file=steps)
            print(f"field: frame {unix_ms():.1f}", flush=True)


if __name__ == "__main__":
    main()
