"""Sums the stalls and the calm runs of all scenarios, and saves their sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from . import reports, unplanted, verdicts
from .model import Json, Run, Score
from .scorecard import Scorecard
from .stall_scenarios import CALM, GAMES, WITH_STALLS
from .verdicts import Judged, Verdict

LEAST_STALLS = 200


def table_row(kind: str, cause: str, stalls: list[Judged]) -> list[object]:
    counts = Counter(each.verdict for each in stalls)
    detailed = sum(each.verdict is Verdict.RIGHT and not each.faults for each in stalls)
    return [kind, cause, len(stalls), *(counts[verdict] for verdict in Verdict), detailed]


def by_kind(stalls: list[Judged]) -> dict[str, list[Judged]]:
    kinds = defaultdict(list)
    for each in sorted(stalls, key=lambda each: (each.stall.truth.cause, each.stall.truth.kind)):
        kinds[each.stall.truth.kind].append(each)
    return kinds


def table(stalls: list[Judged]) -> Iterator[str]:
    """In Markdown."""
    head = ["Planted", "Cause", "Stalls", *(each.value for each in Verdict), "Right in detail"]
    rows = [table_row(kind, its[0].stall.truth.cause, its) for kind, its in by_kind(stalls).items()]
    cells = [head, *([str(cell) for cell in row] for row in (*rows, table_row("All", "", stalls)))]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        yield f"| {' | '.join(cell.ljust(width) for cell, width in zip(row, widths))} |"


def percent(flags: list[bool]) -> float:
    return 100 * sum(flags) / len(flags)


def share(flags: list[bool]) -> str:
    return f"{percent(flags):.1f} %, {sum(flags)} of {len(flags)}"


def at_least(subject: str, least: int, source: str, flags: list[bool]) -> Score:
    return Score(subject, f"{least} % or more", source, share(flags), percent(flags) >= least)


def are(verdict: Verdict, stalls: list[Judged]) -> list[bool]:
    return [each.verdict is verdict for each in stalls]


def stall_scores(stalls: list[Judged], all_ran: bool) -> Iterator[Score]:
    if all_ran:
        enough = len(stalls) >= LEAST_STALLS
        yield Score("stalls", f"{LEAST_STALLS} or more", "their logs", str(len(stalls)), enough)
    yield at_least("right", 95, "the planter", are(Verdict.RIGHT, stalls))
    worst = min((are(Verdict.RIGHT, its) for its in by_kind(stalls).values()), key=percent)
    yield at_least("worst kind", 85, "the planter", worst)
    wrong = are(Verdict.WRONG_PARTY, stalls)
    yield Score("wrong party", "1 % or less", "the planter", share(wrong), percent(wrong) <= 1)
    detailed = [not each.faults for each in stalls if each.verdict is Verdict.RIGHT]
    if detailed:
        yield at_least("their details", 90, "the planter", detailed)


def calm_score(runs: list[Run]) -> Score:
    frames = sum(stream["count"] for run in runs for stream in reports.streams(run))
    false = sum(len(unplanted.false_stutters(run)) for run in runs)
    return Score("false stutters", "0", "their logs", f"{false} in {frames} frames", false == 0)


def sentence(stutter: Json | None) -> str:
    if stutter is None:
        return "no stutter"
    return f"[{stutter['cause']}, {stutter['reason']}] {stutter['explanation']}"


def planted_lines(run: Run) -> Iterator[str]:
    for each in verdicts.judge(run):
        span = each.stall.span
        faults = f" but for its {' and '.join(each.faults)}" if each.faults else ""
        yield (
            f"{each.verdict.value}{faults}\t{run.scenario.name}\t{each.stall.truth.kind}"
            f"\t{span.duration_ms:.0f} ms at {span.start_ms:.0f}\t{sentence(each.stutter)}\n"
        )


def unplanted_lines(run: Run) -> Iterator[str]:
    false = unplanted.false_stutters(run)
    for stutter in unplanted.stutters(run):
        named = "Names something" if unplanted.names_something(stutter, run) else "Names nothing"
        yield (
            f"{named}{', false' if stutter in false else ''}\t{run.scenario.name}"
            f"\tat {reports.span_of(stutter).start_ms:.0f}\t{sentence(stutter)}\n"
        )


def save_sentences(runs: list[Run], results: Path) -> None:
    for name, lines in ("planted.txt", planted_lines), ("unplanted.txt", unplanted_lines):
        (results / name).write_text("".join(line for run in runs for line in lines(run)))


def add(runs: list[Run], scorecard: Scorecard, results: Path) -> None:
    stalled = [run for run in runs if run.scenario in WITH_STALLS]
    calm = [run for run in runs if run.scenario in CALM]
    if not stalled and not calm:
        return
    save_sentences(stalled + calm, results)
    stalls = [each for run in stalled for each in verdicts.judge(run)]
    if stalls:
        scorecard.print_line("\n".join(["", *table(stalls), ""]))
        scorecard.add_totals(stall_scores(stalls, all_ran=len(stalled) == len(WITH_STALLS)))
    if calm:
        scorecard.add_totals([calm_score(calm)])
    games = [run for run in stalled + calm if run.scenario.name.startswith(GAMES)]
    named = [
        unplanted.names_something(each, run) for run in games for each in unplanted.stutters(run)
    ]
    if named:
        scorecard.add_totals([at_least("name something", 90, "unplanted stutters", named)])
