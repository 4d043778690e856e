"""The files that stalls read and write. They are on a real disk, unlike /tmp."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from .model import SetupError

MIB = 1 << 20
FOLDER = Path("/var/tmp/ringside-field")
LEVEL, SAVE, TABLE, FLOOD = "level.pak", "save.dat", "table.bin", "flood.bin"
SIZES_MIB = {LEVEL: 64, SAVE: 1, TABLE: 6, FLOOD: 16}


def drop_from_cache(name: str) -> None:
    with open(FOLDER / name, "rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@contextlib.contextmanager
def files_made() -> Iterator[None]:
    FOLDER.mkdir(exist_ok=True)
    try:
        for name, size in SIZES_MIB.items():
            (FOLDER / name).write_bytes(os.urandom(MIB) * size)
            drop_from_cache(name)
        yield
    finally:
        shutil.rmtree(FOLDER)


def device() -> Path:
    """The whole disk's folder in /sys."""
    number = FOLDER.stat().st_dev
    folder = Path(f"/sys/dev/block/{os.major(number)}:{os.minor(number)}").resolve()
    if not folder.exists():
        raise SetupError("the suite's cache must be on a block device")
    return folder.parent if (folder / "partition").exists() else folder
