"""Chooses scenarios by name, and lists or runs them."""

import argparse
import signal
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from . import comparisons, fleet, processes, runner, totals
from .model import Run, Scenario, SetupError, Trial
from .scenarios import SCENARIOS
from .scorecard import Scorecard

RESULTS = Path("/results")
EVERYTHING: list[Scenario | Trial] = [*SCENARIOS, *fleet.TRIALS]


def choose(patterns: list[str]) -> list[Scenario | Trial]:
    for pattern in patterns:
        if not any(fnmatchcase(scenario.name, pattern) for scenario in EVERYTHING):
            raise ValueError(f"no scenario matches '{pattern}'; --list names them")
    return [
        scenario
        for scenario in EVERYTHING
        if any(fnmatchcase(scenario.name, pattern) for pattern in patterns)
    ]


def run_and_score(scenario: Scenario | Trial, scorecard: Scorecard, runs: list[Run]) -> None:
    try:
        if isinstance(scenario, Trial):
            (RESULTS / scenario.name).mkdir()
            scorecard.add(scenario.name, scenario.run(RESULTS / scenario.name))
            return
        run = runner.run(scenario, RESULTS / scenario.name)
        for check in scenario.checks:
            scorecard.add(scenario.name, check(run))
        runs.append(run)
    except SetupError as error:
        scorecard.add_error(scenario.name, str(error))


def run_all(scenarios: list[Scenario | Trial]) -> bool:
    processes.adopt_orphans()
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    with open(RESULTS / "scorecard.txt", "w") as copy:
        scorecard = Scorecard([sys.stdout, copy], max(len(each.name) for each in scenarios))
        runs: list[Run] = []
        for scenario in scenarios:
            run_and_score(scenario, scorecard, runs)
        totals.add(runs, scorecard, RESULTS)
        scorecard.add_totals(comparisons.scores(runs))
        return scorecard.finish()


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/field")
    parser.add_argument("--list", action="store_true")
    parser.add_argument("patterns", metavar="NAME|GLOB", nargs="*")
    arguments = parser.parse_args()
    try:
        scenarios = choose(arguments.patterns or ["*"])
    except ValueError as error:
        parser.error(str(error))
    if arguments.list:
        print("\n".join(scenario.name for scenario in scenarios))
        return 0
    return 0 if run_all(scenarios) else 1


sys.exit(main())
