"""Checks that a recording explains itself where none of the programs are."""

import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import replace

from . import processes, reports
from .model import RINGSIDE, Json, Run, Score, SetupError

RECORD = "report --record run.data"


def bare_sandbox(run: Run) -> list[str]:
    """It has ringside, the libraries that ringside links, the recording, and no other process."""
    linked = subprocess.run(["ldd", RINGSIDE], capture_output=True, text=True, check=True).stdout
    files = [RINGSIDE, *re.findall(r"(/\S+) \(0x", linked), str(run.folder / "run.data")]
    binds = [word for file in files for word in ("--ro-bind", file, file)]
    return ["bwrap", "--unshare-pid", "--proc", "/proc", "--dev", "/dev", "--dir", "/tmp", *binds]


def replayed(run: Run) -> Run:
    command = [RINGSIDE, "report", str(run.folder / "run.data"), "--format", "json"]
    output = run.folder / "replay.json"
    with open(output, "wb") as report, open(run.folder / "tools.log", "ab") as log:
        status = subprocess.call(
            bare_sandbox(run) + command, stdout=report, stderr=log, timeout=processes.PATIENCE_S
        )
    if status != 0:
        raise SetupError(f"the replay ended with {status}; see tools.log")
    return replace(run, report=json.loads(output.read_text()))


def explained(run: Run) -> list[Json]:
    return reports.stutters(run) + reports.slowdowns(run)


def same_in_replay(run: Run) -> Iterator[Score]:
    live, again = explained(run), explained(replayed(run))
    same = sum(entry in live for entry in again)
    figure = f"{same} of {len(again)} the same"
    right = same == len(live) == len(again)
    yield Score("replay", f"{len(live)} explanations", "the live report", figure, right)
