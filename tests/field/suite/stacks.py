"""Checks the unwound stacks of a recorded run."""

from collections.abc import Iterator

from .actions import run_ringside
from .model import Run, Score, SetupError

RECORD = "report --record run.data"
GENERATED_CODE = "[unknown]"
INCOMPLETE = {"[cut]", "[broken]"}
# Where the C library starts a program's main function, and a thread.
STARTS = ("__libc_start_main", "start_thread", "clone")


def folded_stacks(run: Run) -> Iterator[tuple[list[str], int]]:
    """The workload's, outermost frame first, each with its count."""
    folded = run.folder / "run.folded"
    run_ringside(run, "export", str(run.folder / "run.data"), "-o", str(folded))
    for line in folded.read_text().splitlines():
        stack, count = line.rsplit(" ", 1)
        domain, *frames = stack.split(";")
        if domain == run.scenario.program.process:
            yield frames, int(count)


def is_whole(frames: list[str]) -> bool:
    has_start = any(start in frame for start in STARTS for frame in frames[:3])
    return has_start and frames[0] not in INCOMPLETE


def whole_stacks(run: Run) -> Iterator[Score]:
    outside = [stack for stack in folded_stacks(run) if stack[0][-1] != GENERATED_CODE]
    total = sum(count for _, count in outside)
    if total < 100:
        raise SetupError("the program was hardly sampled")
    share = sum(count for frames, count in outside if is_whole(frames)) / total
    figure = f"{100 * share:.1f} %"
    yield Score("whole stacks", "90 % or more", "libc's symbols", figure, share >= 0.9)
