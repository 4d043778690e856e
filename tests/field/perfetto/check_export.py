#!/usr/bin/env python3
"""Exports recordings, loads each in Perfetto, and checks what that finds against the report."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from devtools_pipe import CheckError
from perfetto_ui import Perfetto, open_perfetto

TOLERANCE = 0.001
STAND_IN = "'[not recorded]'"
IS_REAL = f"thread.tid != 0 and thread.name is not {STAND_IN}"
ERRORS = "select name, value from stats where severity in ('error', 'data_loss') and value > 0"
RUNS = f"""
    select tid, thread.name, sum(dur) from sched join thread using (utid)
    where dur > 0 and {IS_REAL} group by utid"""
# The waits that follow a sleep: all, those with a waker, and those whose waker is the stand-in.
WAKE_UPS = f"""
    select count(*), count(waker_utid), count(iif(waker.name = {STAND_IN}, 1, null))
    from (select state, waker_utid, lag(state) over (partition by utid order by ts, id) as before
          from thread_state)
    left join thread as waker on waker.utid = waker_utid
    where state = 'R' and before in ('S', 'D')"""
CALLERS = """
    select count(*), count(callsite_id), count(iif(depth > 0, 1, null))
    from perf_sample left join stack_profile_callsite as site on site.id = callsite_id"""


@dataclass(frozen=True)
class Score:
    subject: str
    truth: str
    figure: str
    right: bool


@dataclass(frozen=True)
class Exported:
    report: Any
    pftrace: Path
    json: Path


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        raise CheckError(done.stderr.strip())
    return done.stdout


def export(ringside: Path, recording: Path, folder: Path) -> Exported:
    report = json.loads(run(ringside, "report", recording, "--format", "json"))
    traces = folder / "run.pftrace", folder / "run.json"
    for trace in traces:
        run(ringside, "export", recording, "-o", trace)
    return Exported(report, *traces)


def import_errors(perfetto: Perfetto, subject: str) -> Score:
    errors = ", ".join(f"{name} {count}" for name, count in perfetto.query(ERRORS))
    return Score(subject, "none", errors or "none", not errors)


def compare_times(subject: str, truth_ns: int, figure_ns: int) -> Score:
    error = (figure_ns - truth_ns) / max(truth_ns, 1)
    figure = f"{figure_ns / 1e6:.3f} ms, {error:+.4%}"
    return Score(subject, f"{truth_ns / 1e6:.3f} ms", figure, abs(error) <= TOLERANCE)


def followed_threads(report: Any) -> list[Any]:
    """Without rights, only the workload's switches are seen, and /proc tells of the others."""
    sources = {source["name"]: source["state"] for source in report["health"]["sources"]}
    is_polled = sources.get("proc") == "on"
    return [
        thread for thread in report["threads"]
        if thread["cpu_ns"] and (thread["domain"] == "workload" or not is_polled)
    ]


def sched_sums(perfetto: Perfetto, report: Any) -> Iterator[Score]:
    threads = followed_threads(report)
    runs = perfetto.query(RUNS)
    if not threads and not runs:
        return
    # Where sched has this kernel's threads, Xen's vCPUs are slices.
    slices = perfetto.number("select sum(dur) from slice where category = 'cpu'")
    total = sum(run_ns for _, _, run_ns in runs) + slices
    yield compare_times("sched in all", sum(thread["cpu_ns"] for thread in threads), total)
    apart: dict[int, int] = {}
    for thread in threads:
        apart[thread["tid"]] = apart.get(thread["tid"], 0) + thread["cpu_ns"]
    for tid, _, run_ns in runs:
        if tid in apart:
            apart[tid] -= run_ns
    misplaced = sum(abs(time) for tid, time in apart.items() if tid is not None)
    figure = f"{misplaced / 1e6:.3f} ms differ"
    right = misplaced <= TOLERANCE * total
    yield Score("sched by thread", f"{len(threads)} threads", figure, right)


def wakers(perfetto: Perfetto, report: Any) -> Iterator[Score]:
    """Xen's wake-ups name no waker, and without rights there are none."""
    waits, with_waker, unrecorded = perfetto.query(WAKE_UPS)[0]
    if waits:
        is_xen = all(thread["tid"] is None for thread in report["threads"])
        right = with_waker == waits and (is_xen or unrecorded <= waits / 100)
        figure = f"{with_waker - unrecorded}, and {unrecorded} not recorded"
        yield Score("wakers", f"{waits} wake-ups", figure, right)


def samples(perfetto: Perfetto, report: Any) -> Iterator[Score]:
    """The trace has the main event's, and unwound stacks stand for several samples each."""
    if total := report["samples"]["total"]:
        count, with_stack, with_callers = perfetto.query(CALLERS)[0]
        figure = f"{count}, {with_callers} with callers"
        yield Score("samples", f"up to {total}", figure, 0 < count == with_stack)


def slices(perfetto: Perfetto, report: Any) -> Iterator[Score]:
    def total(figure: str, category: str) -> int:
        return perfetto.number(f"select {figure} from slice where category = '{category}'")

    traced = [engine for engine in report["engines"] if engine["jobs"]]
    if traced:
        busy = sum(engine["busy_ns"] for engine in traced)
        yield compare_times("GPU jobs", busy, total("sum(dur)", "gpu"))
    if report["frames"]:
        stutters = sum(len(stream["stutters"]) for stream in report["frames"])
        said = {stutter["explanation"] for each in report["frames"] for stutter in each["stutters"]}
        names = {row[0] for row in perfetto.query("select name from slice")}
        figure = f"{total('count(*)', 'stutter')}, {len(said - names)} in other words"
        yield Score("stutters", str(stutters), figure, said <= names)


def size(exported: Exported) -> Score:
    """The JSON holds no samples, so a recording of nothing else is not judged."""
    ours, theirs = exported.pftrace.stat().st_size, exported.json.stat().st_size
    is_judged = bool(followed_threads(exported.report) or not exported.report["samples"]["total"])
    figure = f"{ours} bytes, {ours / theirs:.1%}" + ("" if is_judged else ", samples alone")
    return Score("size", f"JSON {theirs} bytes", figure, ours <= theirs / 4 or not is_judged)


def check(perfetto: Perfetto, exported: Exported, options: argparse.Namespace) -> Iterator[Score]:
    perfetto.load(exported.pftrace)
    yield import_errors(perfetto, "import errors")
    for part in (sched_sums, wakers, samples, slices):
        yield from part(perfetto, exported.report)
    yield size(exported)
    for sql in options.query:
        print(*perfetto.query(sql), sep="\n")
    if options.screenshot:
        perfetto.save_picture(options.screenshot)
    if options.json:
        perfetto.load(exported.json)
        yield import_errors(perfetto, "JSON's errors")


def print_row(recording: str, subject: str, truth: str, figure: str, verdict: str) -> None:
    print(f"{recording:32} {subject:16} {truth:22} {figure:36} {verdict}", flush=True)


def check_all(perfetto: Perfetto, options: argparse.Namespace) -> bool:
    is_right = True
    print_row("Recording", "Checked", "ringside's report", "Perfetto", "Verdict")
    for recording in options.recordings:
        with tempfile.TemporaryDirectory() as folder:
            try:
                exported = export(options.ringside.absolute(), recording, Path(folder))
                for score in check(perfetto, exported, options):
                    verdict = "ok" if score.right else "MISS"
                    print_row(recording.name, score.subject, score.truth, score.figure, verdict)
                    is_right = is_right and score.right
            except CheckError as error:
                print(f"{recording.name:32} ERROR: {error}", flush=True)
                is_right = False
    return is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ringside", type=Path, help="the program")
    parser.add_argument("recordings", type=Path, nargs="+")
    parser.add_argument("--json", action="store_true", help="load the JSON export too")
    parser.add_argument("--query", action="append", default=[], help="print this SQL's rows")
    parser.add_argument("--screenshot", type=Path, help="save a PNG of the last trace")
    options = parser.parse_args()
    try:
        with open_perfetto() as perfetto:
            return 0 if check_all(perfetto, options) else 1
    except (CheckError, OSError) as error:
        print(f"check.py: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
