"""Prints a row for each score as it comes, and the totals at the end."""

import time
from collections.abc import Iterable
from typing import TextIO

from .model import Score


class Scorecard:
    def __init__(self, outputs: list[TextIO], name_width: int) -> None:
        self.outputs = outputs
        self.widths = (max(name_width, len("Scenario")), 14, 22, 20, 26, 0)
        self.started = time.monotonic()
        self.scores: list[Score] = []
        self.scenarios: set[str] = set()
        self.failed: list[str] = []
        self.print_row("Scenario", "Checked", "Truth", "From", "ringside", "Verdict")

    def add(self, scenario: str, scores: Iterable[Score]) -> None:
        for score in scores:
            self.count(scenario, score.right)
            self.add_row(scenario, score)

    def add_totals(self, scores: Iterable[Score]) -> None:
        """These are of several scenarios together, and count against none of them."""
        for score in scores:
            self.add_row("in all", score)

    def add_row(self, name: str, score: Score) -> None:
        self.scores.append(score)
        verdict = "ok" if score.right else "MISS"
        self.print_row(name, score.subject, score.truth, score.source, score.figure, verdict)

    def add_error(self, scenario: str, reason: str) -> None:
        self.count(scenario, right=False)
        self.print_row(scenario, f"ERROR: {reason}")

    def finish(self) -> bool:
        """Returns whether everything was right."""
        right = sum(score.right for score in self.scores)
        self.print_line(
            f"\n{len(self.scenarios) - len(self.failed)} of {len(self.scenarios)} scenarios and"
            f" {right} of {len(self.scores)} checks are right,"
            f" in {time.monotonic() - self.started:.0f} s."
        )
        if self.failed:
            self.print_line(f"To repeat the others: scripts/field {' '.join(self.failed)}")
        return not self.failed and right == len(self.scores)

    def count(self, scenario: str, right: bool) -> None:
        self.scenarios.add(scenario)
        if not right and scenario not in self.failed:
            self.failed.append(scenario)

    def print_row(self, *cells: str) -> None:
        padded = (cell.ljust(width) for cell, width in zip(cells, self.widths))
        self.print_line("  ".join(padded).rstrip())

    def print_line(self, line: str) -> None:
        for output in self.outputs:
            print(line, file=output, flush=True)
