"""What a scenario is made of, and what is known after it has run."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Environment = Mapping[str, str]

RINGSIDE = "/opt/ringside/bin/ringside"


class SetupError(Exception):
    """The scenario did not run as planned, so there is nothing to compare."""


@dataclass(frozen=True)
class Span:
    """A stretch of time on CLOCK_MONOTONIC, which is also the clock of ringside's reports."""

    start_ms: float
    duration_ms: float

    @property
    def end_ms(self) -> float:
        return self.start_ms + self.duration_ms

    @property
    def middle_ms(self) -> float:
        return self.start_ms + self.duration_ms / 2

    def contains(self, time_ms: float) -> bool:
        return self.start_ms <= time_ms <= self.end_ms

    def overlaps(self, other: "Span") -> bool:
        return self.start_ms < other.end_ms and other.start_ms < self.end_ms

    def shared_ms(self, other: "Span") -> float:
        return max(0, min(self.end_ms, other.end_ms) - max(self.start_ms, other.start_ms))

    def widened(self, margin_ms: float) -> "Span":
        return Span(self.start_ms - margin_ms, self.duration_ms + 2 * margin_ms)


@dataclass(frozen=True)
class Program:
    command: str
    process: str  # The kernel's name for the process that draws.
    presents: int | str  # How many it is told to make, or a pattern for the line that each logs.
    presents_source: str
    unlogged_presents: int = 0
    environment: Environment = field(default_factory=dict)  # {folder} is the scenario's folder.
    wayland: bool = False  # It is given only one display, so it cannot fall back to the other.


@dataclass(frozen=True)
class Desktop:
    command: str  # It runs the program {client} once it is ready.
    screenshot: str | None = None  # A shell command that prints the screen as PPM.


@dataclass(frozen=True)
class Rights:
    user: str
    prefix: str = ""  # What comes before ringside on the command line.


@dataclass(frozen=True)
class Score:
    subject: str
    truth: str
    source: str
    figure: str
    right: bool


@dataclass(frozen=True)
class Truth:
    """What the explanation of a planted stall should say."""

    kind: str  # Its row in the table.
    cause: str
    party: str | None = None  # The name of the thread that is to blame, if not the program itself.
    party_optional: bool = False
    main_thread: bool = False  # The stall is in that thread of the program, and in no other.
    reasons: tuple[str, ...] = ()  # Any of these is right.
    details: Mapping[str, str] = field(default_factory=dict)  # Keys, and a pattern for each value.


@dataclass(frozen=True)
class Stall:
    truth: Truth
    span: Span


@dataclass
class Run:
    """The runner fills this in as the scenario goes on. Checks get it complete."""

    scenario: "Scenario"
    folder: Path
    environment: Environment
    desktop_environment: Environment
    pid: int = 0  # Of the process that draws, as the machine sees it.
    planted: Span | None = None
    stalls: list[Stall] = field(default_factory=list)
    status: int | None = None
    report: Json = field(default_factory=dict)

    @property
    def output(self) -> str:
        """What ringside and the program have printed so far."""
        return (self.folder / "output.log").read_text(errors="replace")


Action = Callable[[Run], None]
Setting = Callable[[Run], AbstractContextManager[object]]
Check = Callable[[Run], Iterable[Score]]


@dataclass(frozen=True)
class Scenario:
    name: str
    program: Program
    desktop: Desktop
    rights: Rights
    checks: tuple[Check, ...]
    wrapper: str = ""  # What comes between ringside's "--" and the program.
    ringside: str = "report"  # Its command and options.
    action: Action | None = None  # What is done while the program runs.
    setting: Setting = nullcontext  # Entered before the program starts, and left once it is gone.


@dataclass(frozen=True)
class Trial:
    """A scenario with no game, which runs and scores itself in the folder that it is given."""

    name: str
    run: Callable[[Path], Iterable[Score]]
