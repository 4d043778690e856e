"""Reads truths from what a program prints.

The project's own subjects print these lines, with times in milliseconds since 1970:

    field: frame TIME              after each present
    field: hitch TIME DURATION     after a stall
    field: slowdown TIME           as the pace drops
    field: hang TIME               as it stops drawing for good
    field: call TIME DURATION      after a command to a server; its client prints this
"""

import re
import time
from itertools import pairwise

from .model import Run, Span

FRAME_LINE = r"^field: frame "
CALL_LINE = r"^field: call "


def now_ms() -> float:
    return time.monotonic() * 1000


def monotonic_ms(unix_ms: str) -> float:
    return float(unix_ms) - time.time() * 1000 + now_ms()


def times_ms(run: Run, word: str) -> list[float]:
    found = re.findall(rf"^field: {word} ([\d.]+)\s", run.output, re.MULTILINE)
    offset_ms = monotonic_ms("0")
    return [float(each) + offset_ms for each in found]


def frames(run: Run) -> list[Span]:
    return [Span(start, end - start) for start, end in pairwise(times_ms(run, "frame"))]


def spans(run: Run, word: str) -> list[Span]:
    found = re.findall(rf"^field: {word} ([\d.]+) ([\d.]+)\s", run.output, re.MULTILINE)
    offset_ms = monotonic_ms("0")
    return [Span(float(start) + offset_ms, float(duration)) for start, duration in found]


def hitches(run: Run) -> list[Span]:
    return spans(run, "hitch")


def intervals(run: Run) -> list[Span]:
    """A server's commands, or else the program's frames."""
    return spans(run, "call") or frames(run)


def presents(run: Run) -> int:
    program = run.scenario.program
    if isinstance(program.presents, int):
        return program.presents
    return len(re.findall(program.presents, run.output, re.MULTILINE)) + program.unlogged_presents
