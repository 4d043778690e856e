"""Starts and finds the scenario's processes, and ends all of them."""

import contextlib
import ctypes
import os
import pwd
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from .model import Environment, SetupError

PR_SET_CHILD_SUBREAPER = 36
PATIENCE_S = 60

T = TypeVar("T")


def adopt_orphans() -> None:
    """Keeps every process that is started among this one's descendants, daemons included."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "cannot become a subreaper")


def start(
    command: list[str], user: str, environment: Environment, log: Path
) -> "subprocess.Popen[bytes]":
    """Runs the command in the log's folder."""
    account = pwd.getpwnam(user)
    with open(log, "ab") as output:
        return subprocess.Popen(
            command,
            cwd=log.parent,
            env=environment,
            user=account.pw_uid,
            group=account.pw_gid,
            extra_groups=[],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )


def run(command: list[str], user: str, environment: Environment, log: Path) -> None:
    process = start(command, user, environment, log)
    wait_for(f"{command[0]} to end", lambda: process.poll() is not None)
    if process.returncode != 0:
        raise SetupError(f"'{shlex.join(command)}' failed; see {log.name}")


def wait_for(what: str, look: Callable[[], T | None]) -> T:
    """Returns the first true value that `look` gives."""
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        found = look()
        if found:
            return found
        time.sleep(0.05)
    raise SetupError(f"waited {PATIENCE_S} s for {what}")


def names_and_parents() -> Iterator[tuple[int, str, int]]:
    for entry in filter(str.isdigit, os.listdir("/proc")):
        try:
            stat = Path("/proc", entry, "stat").read_text(errors="replace")
        except OSError:
            continue
        name, _, rest = stat.partition("(")[2].rpartition(")")
        yield int(entry), name, int(rest.split()[1])


def descendants() -> list[tuple[int, str]]:
    """Their pids and names, parents before their children."""
    everyone = list(names_and_parents())
    found: list[tuple[int, str]] = []
    parents = {os.getpid()}
    while parents:
        children = [(pid, name) for pid, name, parent in everyone if parent in parents]
        found += children
        parents = {pid for pid, _ in children}
    return found


def find(name: str) -> int | None:
    return next((pid for pid, its_name in descendants() if its_name == name), None)


def send(pid: int, number: signal.Signals) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


def signal_descendants(number: signal.Signals) -> None:
    for pid, _ in descendants():
        send(pid, number)


def reap_children() -> bool:
    """Returns whether none is left."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0] != 0:
            pass
    except ChildProcessError:
        return True
    return False


def end_descendants() -> None:
    signal_descendants(signal.SIGTERM)
    deadline = time.monotonic() + 2
    while not reap_children():
        if time.monotonic() > deadline:
            signal_descendants(signal.SIGKILL)
        time.sleep(0.05)
