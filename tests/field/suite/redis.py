"""Runs redis in a container, and is its only client."""

import contextlib
import json
import os
import signal
import socket
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import cgroups, disk, logs, processes
from .drivers import Driver, sleep_until
from .model import Run, SetupError, Span

PORT = 6379
SERVER = "/usr/bin/redis-server"
STEP = f"--step {SERVER}:processCommand"
SETTINGS = {
    "bind": "127.0.0.1",
    "port": str(PORT),
    "dir": "/var/tmp",
    "save": "",
    "enable-debug-command": "yes",
    "slowlog-log-slower-than": "1000",
}
ROOT = Path("/tmp/container")
SEARCH_MS = 24  # The command that is under way when a stall comes from outside.


def bind(source: Path | str, place: str, mode: str) -> dict[str, object]:
    return {"source": str(source), "destination": place, "options": ["bind", mode]}


def write_container(run: Run) -> None:
    """It shares only the suite's network, which is loopback alone."""
    ROOT.mkdir(exist_ok=True)
    options = [word for name, value in SETTINGS.items() for word in (f"--{name}", value)]
    config = {
        "ociVersion": "1.0.2",
        "root": {"path": str(ROOT)},
        "process": {"args": [SERVER, *options], "cwd": "/", "user": {"uid": 0, "gid": 0}},
        "mounts": [
            {"source": "proc", "destination": "/proc", "type": "proc"},
            {"source": "tmpfs", "destination": "/dev", "type": "tmpfs"},
            *(bind(folder, folder, "ro") for folder in ("/usr", "/lib", "/lib64")),
            bind(disk.FOLDER, "/var/tmp", "rw"),
        ],
        "linux": {
            "cgroupsPath": cgroups.NAME,
            "namespaces": [{"type": name} for name in ("pid", "mount", "ipc", "uts")],
        },
    }
    (run.folder / "config.json").write_text(json.dumps(config, indent=2))


class RedisDriver(Driver):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        processes.wait_for("redis", lambda: "Ready to accept connections" in run.output)
        connection = socket.create_connection(("127.0.0.1", PORT), processes.PATIENCE_S)
        self.stream = connection.makefile("rwb")
        self.letters_per_ms = 1.0

    def wait_until_ready(self) -> None:
        for number in range(200):
            self.call("SET", f"{'a' * 4000}{number}", "value")
        self.rest(0.5)
        shortest_ms = min(self.order("find_path", 20).duration_ms for _ in range(3))
        self.letters_per_ms = 20 / shortest_ms

    def rest(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self.call("INCR", "visits")
            time.sleep(0.002)

    def order(self, stall: str, ms: int) -> Span:
        commands = {
            "find_path": self.search(ms),
            "sleep": ("DEBUG", "SLEEP", str(ms / 1000)),
            "save": ("SAVE",),
        }
        return self.finish_slow_call(self.begin_call(*commands[stall]))

    @contextlib.contextmanager
    def at_work(self, time_ms: float) -> Iterator[None]:
        sleep_until(time_ms - SEARCH_MS / 2)
        start_ms = self.begin_call(*self.search(SEARCH_MS))
        yield
        self.finish_slow_call(start_ms)

    def ask_to_quit(self) -> None:
        os.kill(self.run.pid, signal.SIGTERM)

    def search(self, ms: int) -> tuple[str, ...]:
        """The pattern nearly matches at each letter of each key, so its length sets the time."""
        return "KEYS", f"*{'a' * max(1, round(ms * self.letters_per_ms))}b"

    def call(self, *words: str) -> Any:
        start_ms = self.begin_call(*words)
        reply = self.read_reply()
        self.log_call(Span(start_ms, logs.now_ms() - start_ms))
        return reply

    def begin_call(self, *words: str) -> float:
        start_ms = logs.now_ms()
        request = f"*{len(words)}\r\n" + "".join(f"${len(word)}\r\n{word}\r\n" for word in words)
        self.stream.write(request.encode())
        self.stream.flush()
        return start_ms

    def finish_slow_call(self, start_ms: float) -> Span:
        """The round trip includes stalls beside the command, so redis's own time is logged."""
        self.read_reply()
        round_trip = Span(start_ms, logs.now_ms() - start_ms)
        entries = self.call("SLOWLOG", "GET", "1")
        self.call("SLOWLOG", "RESET")
        microseconds = entries[0][2] if entries else 0
        self.log_call(Span(start_ms, min(microseconds / 1000, round_trip.duration_ms)))
        return round_trip

    def read_reply(self) -> Any:
        line = self.stream.readline().decode().rstrip()
        kind, text = line[:1], line[1:]
        if kind == "*":
            return [self.read_reply() for _ in range(int(text))]
        if kind == "$":
            return self.stream.read(int(text) + 2)[:-2]
        if kind == ":":
            return int(text)
        if kind == "+":
            return text
        raise SetupError(f"redis answered '{line}'")

    def log_call(self, call: Span) -> None:
        unix_ms = call.start_ms - logs.monotonic_ms("0")
        with open(self.run.folder / "output.log", "a") as log:
            print(f"field: call {unix_ms:.2f} {call.duration_ms:.2f}", file=log)
