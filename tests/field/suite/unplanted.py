"""Judges the stutters that nobody planted: whether they are real, and whether they name a thing."""

from collections.abc import Iterator
from statistics import median

from . import logs, reports
from .model import Json, Run, Score, Span

AFTERMATH_MS = 50
# Sentences have plain words for two kinds of library, and for a party that has no pid.
PLAIN_WORDS = ("compiling shaders", "the graphics driver", "this virtual machine's host")


def stutters(run: Run) -> list[Json]:
    planted = [stall.span.widened(AFTERMATH_MS) for stall in run.stalls]
    return [
        stutter
        for stutter in reports.stutters(run)
        if not any(map(reports.span_of(stutter).overlaps, planted))
    ]


def is_shown(stutter: Span, intervals: list[Span], usual_ms: float) -> bool:
    """The log must have half of its excess. It may be a frame ahead of the presenting thread."""
    around = stutter.widened(usual_ms)
    logged_ms = sum(
        max(0, each.duration_ms - usual_ms) for each in intervals if each.overlaps(around)
    )
    return logged_ms >= (stutter.duration_ms - usual_ms) / 2


def false_stutters(run: Run) -> list[Json]:
    """Of those in the time that the program's log covers."""
    intervals = logs.intervals(run)
    usual_ms = median(each.duration_ms for each in intervals)
    covered = Span(intervals[0].start_ms, intervals[-1].end_ms - intervals[0].start_ms)
    return [
        stutter
        for stutter in stutters(run)
        if covered.contains(reports.span_of(stutter).middle_ms)
        and not is_shown(reports.span_of(stutter), intervals, usual_ms)
    ]


def no_false_stutter(run: Run) -> Iterator[Score]:
    count = len(false_stutters(run))
    figure = f"{count} of {len(stutters(run))} stutters"
    yield Score("false stutters", "0", "its log", figure, count == 0)


def names_in(stutter: Json, pid: int) -> Iterator[str | None]:
    yield stutter["function"]
    yield stutter.get("zone")
    yield (stutter["file"] or "").rpartition("/")[2]
    yield from (portion["name"] for portion in stutter["hot"])
    for who in stutter["culprit"], *stutter["competitors"]:
        if who and (who["pid"] != pid or stutter["cause"] in ("blocked", "preempted")):
            yield who["name"]


def names_something(stutter: Json, run: Run) -> bool:
    """It counts only if it is in the sentence, and is not just the program's own name."""
    nothing = (run.scenario.program.process, "[unknown]")
    return any(
        name and name not in nothing and name in stutter["explanation"]
        for name in (*PLAIN_WORDS, *names_in(stutter, run.pid))
    )
