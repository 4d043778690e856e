"""The kinds of stall. Each function plants one of about that length, and returns its truth."""

import os
from collections.abc import Callable
from dataclasses import replace

from . import cgroups, disk, logs, neighbours
from .drivers import Driver, sleep_until
from .model import Span, Stall, Truth
from .neighbours import Job, Neighbour, holding

Kind = Callable[[Driver, int], Stall]

NOTICE_MS = 40  # For a neighbour to start and get ready.
QUOTA_PERIOD_US = 1_000_000
ROOMY_QUOTA_US = QUOTA_PERIOD_US * (os.cpu_count() or 1)
ROOMY_MEMORY = 2048 * disk.MIB
SLOW_DISK_READS_PER_S = 200


def set_roomy_limits() -> None:
    """The program has a quota and a memory limit throughout. Stalls tighten them."""
    cgroups.write("cpu", "cpu.cfs_period_us", QUOTA_PERIOD_US)
    cgroups.write("cpu", "cpu.cfs_quota_us", ROOMY_QUOTA_US)
    cgroups.write("memory", "memory.limit_in_bytes", ROOMY_MEMORY)


def ordered(order: str, truth: Truth) -> Kind:
    return lambda driver, ms: Stall(replace(truth, main_thread=True), driver.order(order, ms))


def slow_function(**details: str) -> Kind:
    return ordered("find_path", Truth("A slow function", "cpu_bound", details=details))


sleep = ordered("sleep", Truth("A sleep", "sleep"))
lock = ordered("take_lock", Truth("A lock", "blocked", "field-worker"))
worker = ordered("wait_for_worker", Truth("A busy worker thread", "blocked", "field-worker"))
loader = ordered("wait_for_loader", Truth("A busy loader process", "blocked", "field-loader"))
child = ordered("run_child", Truth("A busy child", "blocked", "field-child"))
fsync = ordered(
    "save", Truth("An fsync", "io", reasons=("fsync", "write"), details={"file": disk.SAVE})
)
direct_read = ordered(
    "read_level", Truth("An uncached read", "io", reasons=("read",), details={"file": disk.LEVEL})
)


def slow_read(driver: Driver, ms: int) -> Stall:
    """From a fast disk, small reads would take as much running as waiting."""
    disk.drop_from_cache(disk.LEVEL)
    number = (disk.device() / "dev").read_text().strip()
    limit = f"{number} {SLOW_DISK_READS_PER_S}"
    with cgroups.changed("blkio", "blkio.throttle.read_iops_device", limit, f"{number} 0"):
        return direct_read(driver, ms)


def disk_flood(driver: Driver, ms: int) -> Stall:
    """The program syncs once, which alone takes a few milliseconds."""
    when = Span(logs.now_ms() + NOTICE_MS, 2 * ms)
    flood = Neighbour("field-flood", holding(neighbours.disk_flooded), when)
    sleep_until(when.start_ms + NOTICE_MS)
    span = driver.order("save", 0)
    flood.finish()
    details = {"device": disk.device().name}
    return Stall(Truth("A flooded disk", "io", flood.name, details=details), span)


def from_outside(driver: Driver, ms: int, name: str, *jobs: Job) -> Span:
    when = Span(logs.now_ms() + NOTICE_MS * len(jobs), ms)
    started = [Neighbour(name, job, when) for job in jobs]
    with driver.at_work(when.start_ms):
        spans = [neighbour.finish() for neighbour in started]
    return max(spans, key=lambda span: span.start_ms)


def hogs(driver: Driver, ms: int) -> Stall:
    jobs = map(neighbours.hogging, os.sched_getaffinity(0))
    span = from_outside(driver, ms, "field-hog", *jobs)
    return Stall(Truth("Hogs on all CPUs", "preempted", "field-hog"), span)


def changing(controller: str, file: str, during: object, after: object) -> Job:
    return holding(lambda: cgroups.changed(controller, file, during, after))


def quota(driver: Driver, ms: int) -> Stall:
    job = changing("cpu", "cpu.cfs_quota_us", 1000, ROOMY_QUOTA_US)
    return Stall(Truth("A CPU quota", "throttled"), from_outside(driver, ms, "field-limiter", job))


def memory_limit(driver: Driver, ms: int) -> Stall:
    """It leaves room for a third of the table that each step uses."""
    figures = dict(map(str.split, cgroups.read("memory", "memory.stat").splitlines()))
    uncached = int(cgroups.read("memory", "memory.usage_in_bytes")) - int(figures["cache"])
    limit = uncached + disk.SIZES_MIB[disk.TABLE] * disk.MIB // 3
    job = changing("memory", "memory.limit_in_bytes", limit, ROOMY_MEMORY)
    truth = Truth(
        "A memory limit", "memory",
        reasons=("reclaim", "refault"), details={"memory_limit": cgroups.NAME},
    )
    return Stall(truth, from_outside(driver, ms, "field-limiter", job))


def stop_signal(driver: Driver, ms: int) -> Stall:
    job = holding(lambda: neighbours.stopped(driver.run.pid))
    truth = Truth("SIGSTOP", "stopped", "field-stopper", reasons=("signal",))
    return Stall(truth, from_outside(driver, ms, "field-stopper", job))


def debugger(driver: Driver, ms: int) -> Stall:
    job = holding(lambda: neighbours.debugged(driver.run.pid))
    truth = Truth("A debugger", "stopped", "field-debugger", reasons=("debugger",))
    return Stall(truth, from_outside(driver, ms, "field-debugger", job))


def freezer(kind: str, job: Job) -> Kind:
    truth = Truth(kind, "stopped", "field-freezer", party_optional=True, reasons=("freezer",))
    return lambda driver, ms: Stall(truth, from_outside(driver, ms, "field-freezer", job))


freezer_1 = freezer("The freezer, v1", changing("freezer", "freezer.state", "FROZEN", "THAWED"))
freezer_2 = freezer("The freezer, v2", changing(cgroups.VERSION_2, "cgroup.freeze", 1, 0))
