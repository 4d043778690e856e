"""Runs a game many times, with and without a planted slowdown, and scores `ringside compare`."""

import itertools
import json
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace

from . import checks, processes, programs, replays
from .desktops import XVFB
from .model import RINGSIDE, Json, Run, Scenario, Score, SetupError
from .totals import at_least, percent, share
from .users import ROOT

RUNS = 10
RUNS_IN_A_SET = 5
PLANTED = "planted_slowdown"
SLOWED = "sh -c 'LD_PRELOAD=\"$LD_PRELOAD /opt/subjects/libslowdown.so\" exec \"$@\"' slowed"


def repeated(variation: str, wrapper: str) -> list[Scenario]:
    game = programs.openarena(waits=800)
    uncapped = game.command.replace("com_maxfps 60", "com_maxfps 0 +set timedemo 1")
    return [
        Scenario(
            f"openarena-xvfb-root-{variation}{number}-compared", replace(game, command=uncapped),
            XVFB, ROOT, (checks.frame_count,), wrapper=wrapper, ringside=replays.RECORD,
        )
        for number in range(RUNS)
    ]


UNCHANGED = repeated("same", "")
SLOWER = repeated("slow", SLOWED)
# In turns, so that both kinds meet the machine's drift alike.
COMPARED = [scenario for pair in zip(UNCHANGED, SLOWER) for scenario in pair]


def compare(before: Sequence[Run], after: Sequence[Run]) -> Json:
    first, second = ([str(run.folder / "run.data") for run in runs] for runs in (before, after))
    command = [RINGSIDE, "compare", "--warm-up", "2s", "--format", "json", *first, "--vs", *second]
    done = subprocess.run(command, capture_output=True, timeout=processes.PATIENCE_S)
    if done.returncode != 0:
        raise SetupError(f"compare ended with {done.returncode}: {done.stderr.decode()}")
    comparison: Json = json.loads(done.stdout)
    return comparison


def verdicts(comparison: Json) -> set[str]:
    """Those on the mean frame time: as it was measured, and at equal speed if that is given."""
    rows = [row for row in comparison["metrics"] if row["name"] == "mean_ms"]
    return {row["verdict"] for row in (*rows, comparison["at_equal_speed"]) if row}


def is_found(comparison: Json) -> bool:
    names = [row["name"] for row in comparison["functions"]]
    said = verdicts(comparison)
    return "worse" in said and "better" not in said and names[:1] == [PLANTED]


def false_score(subject: str, comparisons: list[Json]) -> Score:
    false = [not verdicts(each) <= {"same", "unclear"} for each in comparisons]
    return Score(subject, "5 % or less", "the same game", share(false), percent(false) <= 5)


def halves(runs: list[Run]) -> Iterator[tuple[list[Run], list[Run]]]:
    """A sample of the ways to split the runs into two sets."""
    for chosen in list(itertools.combinations(runs[1:], RUNS_IN_A_SET))[::6]:
        yield list(chosen), [run for run in runs if run not in chosen]


def scores(runs: list[Run]) -> Iterator[Score]:
    same = [run for run in runs if run.scenario in UNCHANGED]
    slow = [run for run in runs if run.scenario in SLOWER]
    if len(same) < RUNS or len(slow) < RUNS:
        return
    pairs = [compare([one], [other]) for one, other in itertools.combinations(same, 2)]
    yield false_score("false, 1 vs 1", pairs)
    found = [is_found(compare([one], [other])) for one, other in itertools.product(same, slow)]
    yield at_least("found, 1 vs 1", 95, "the planted tenth", found)
    yield false_score("false, 5 vs 5", [compare(*sets) for sets in halves(same)])
    sets = zip(halves(same), halves(slow))
    found = [is_found(compare(one, other)) for (one, _), (_, other) in sets]
    yield at_least("found, 5 vs 5", 95, "the planted tenth", found)
