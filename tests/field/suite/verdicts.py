"""Judges ringside's explanation of each planted stall."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from statistics import median

from . import logs, reports
from .model import Json, Run, Score, SetupError, Span, Stall, Truth

LEAST_EFFECT_MS = 40


class Verdict(Enum):
    RIGHT = "Right"
    WRONG_PARTY = "Wrong party"
    WRONG_CAUSE = "Wrong cause"
    MISSED = "Missed or unknown"


@dataclass(frozen=True)
class Judged:
    stall: Stall
    stutter: Json | None
    verdict: Verdict
    faults: list[str]  # The details that a right explanation lacks or has wrong.


def effective_stalls(run: Run) -> list[Stall]:
    """Those that the program's own log shows. A stop can fall between two commands, for one."""
    intervals = logs.intervals(run)
    usual_ms = median(each.duration_ms for each in intervals)
    least_ms = max(usual_ms + LEAST_EFFECT_MS, 2 * usual_ms)
    slow = [each for each in intervals if each.duration_ms > least_ms]
    return [
        stall
        for stall in run.stalls
        if any(each.shared_ms(stall.span) >= LEAST_EFFECT_MS for each in slow)
    ]


def stutter_during(run: Run, span: Span) -> Json | None:
    found = [each for each in reports.stutters(run) if reports.span_of(each).overlaps(span)]
    if not found:
        return None
    return max(found, key=lambda each: reports.span_of(each).shared_ms(span))


def is_itself(who: Json, truth: Truth, pid: int) -> bool:
    return who["pid"] == pid and (not truth.main_thread or who.get("tid") == pid)


def blamed(stutter: Json, truth: Truth, pid: int) -> Json | None:
    """Whom it names besides the program. For a shared disk, that can be the first competitor."""
    named = [stutter["culprit"]]
    if truth.cause == "io" and truth.party:
        named += stutter["competitors"][:1]
    return next((who for who in named if who and not is_itself(who, truth, pid)), None)


def verdict_on(stutter: Json | None, truth: Truth, pid: int) -> Verdict:
    if stutter is None or stutter["cause"] == "unknown":
        return Verdict.MISSED
    party = blamed(stutter, truth, pid)
    if party and party["name"] != truth.party:
        return Verdict.WRONG_PARTY
    if stutter["cause"] != truth.cause:
        return Verdict.WRONG_CAUSE
    if truth.party and not truth.party_optional and not party:
        return Verdict.MISSED
    return Verdict.RIGHT


def faults_of(stutter: Json, truth: Truth) -> list[str]:
    faults = [
        key
        for key, pattern in truth.details.items()
        if not stutter.get(key) or not re.search(pattern, str(stutter[key]))
    ]
    if truth.reasons and stutter["reason"] not in truth.reasons:
        faults.append("reason")
    return faults


def judge(run: Run) -> Iterator[Judged]:
    for stall in effective_stalls(run):
        stutter = stutter_during(run, stall.span)
        verdict = verdict_on(stutter, stall.truth, run.pid)
        faults = faults_of(stutter, stall.truth) if stutter and verdict is Verdict.RIGHT else []
        yield Judged(stall, stutter, verdict, faults)


def stalls_seen(run: Run) -> Iterator[Score]:
    stalls = effective_stalls(run)
    if len(stalls) < 0.75 * len(run.stalls):
        raise SetupError(f"only {len(stalls)} of {len(run.stalls)} stalls held the program up")
    seen = sum(stutter_during(run, stall.span) is not None for stall in stalls)
    truth = f"{len(stalls)}, of {len(run.stalls)} planted"
    yield Score("stalls", truth, "its log", f"{seen} stutters", seen >= 0.95 * len(stalls))
