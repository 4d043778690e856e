"""The suite's own cgroup: a child of the one that it runs in, in each hierarchy."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from .model import SetupError

NAME = f"ringside-field-{os.getpid()}"
MOUNTS = Path("/sys/fs/cgroup")
VERSION_2 = "unified"
NEEDED = ("blkio", "cpu", "freezer", "memory", VERSION_2)


def folders() -> dict[str, Path]:
    """By the controller's name."""
    found = {}
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        for name in (controllers.removeprefix("name=") or VERSION_2).split(","):
            found[name] = MOUNTS / name / path.lstrip("/") / NAME
    return found


@contextlib.contextmanager
def made() -> Iterator[None]:
    """Its processes must have ended before this is left. runc makes it in every hierarchy."""
    everywhere = folders()
    for name in NEEDED:
        if name not in everywhere or not everywhere[name].parent.is_dir():
            raise SetupError(f"this needs cgroups of version 1, with {MOUNTS / name}")
    try:
        for name in NEEDED:
            everywhere[name].mkdir()
        yield
    finally:
        for folder in everywhere.values():
            with contextlib.suppress(FileNotFoundError):
                folder.rmdir()


def read(controller: str, file: str) -> str:
    return (folders()[controller] / file).read_text()


def write(controller: str, file: str, value: object) -> None:
    try:
        (folders()[controller] / file).write_text(str(value))
    except OSError as error:
        raise SetupError(f"cannot write {value} to {file}: {error.strerror}") from error


def add(pid: int) -> None:
    for name in NEEDED:
        write(name, "cgroup.procs", pid)


@contextlib.contextmanager
def changed(controller: str, file: str, during: object, after: object) -> Iterator[None]:
    try:
        write(controller, file, during)
        yield
    finally:
        write(controller, file, after)
