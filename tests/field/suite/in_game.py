"""Looks for the HUD's pixels in what a game has handed to its desktop."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from . import processes
from .model import Run, Score

HUD = "--preset game --opacity 1"
FORCED = f"{HUD} --draw in-game"
BACKGROUND = bytes((0x11, 0x15, 0x1C))
LEAST_PIXELS = 10_000


def pixels_on_screen(run: Run, tool: str) -> int:
    picture = subprocess.run(
        tool, shell=True, env=run.desktop_environment, capture_output=True, check=True
    ).stdout
    (run.folder / "screen.ppm").write_bytes(picture)
    return picture.count(BACKGROUND)


def pixels_in_buffers() -> int:
    """Mutter has no tool for screenshots. In software, a game's frames are memory that it maps."""
    folder = Path(f"/proc/{processes.find('mutter')}")
    most = 0
    with open(folder / "mem", "rb", buffering=0) as memory:
        for line in (folder / "maps").read_text().splitlines():
            if "mesa" in line and "(deleted)" in line:
                start, end = (int(word, 16) for word in line.split()[0].split("-"))
                memory.seek(start)
                most = max(most, memory.read(end - start).count(BACKGROUND[::-1]))
    return most


def wait_for_hud(run: Run) -> None:
    tool = run.scenario.desktop.screenshot

    def count() -> int:
        pixels = pixels_on_screen(run, tool) if tool else pixels_in_buffers()
        (run.folder / "hud-pixels.txt").write_text(str(pixels))
        return pixels

    processes.wait_for("the HUD", lambda: count() >= LEAST_PIXELS)


def hud_in_frames(run: Run) -> Iterator[Score]:
    pixels = int((run.folder / "hud-pixels.txt").read_text())
    said = (run.folder / "output.log").read_text(errors="replace")
    is_drawn = pixels >= LEAST_PIXELS and "--draw window" not in said
    yield Score("HUD", "its background", "the desktop", f"{pixels} pixels", is_drawn)
