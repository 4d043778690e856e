"""Prints ringside's figures beside those of this machine's own tools, under a load.

usage: compare.py RINGSIDE [nvidia|sysfs|cpu]...
It exits with 1 if any differ. If checks are named and none has its hardware, it exits with 77.
"""

import contextlib
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator, Optional

SECONDS = 5
MIB = 1 << 20

# A figure agrees if it is within this share of the truth, or within this amount of it.
MARGINS = {
    "busy_percent": (0, 10), "load_percent": (0, 10), "own_busy_percent": (0, 8),
    "temperature_c": (0, 3), "cpu_temperature_c": (0, 5), "power_w": (0.1, 2),
    "power_limit_w": (0, 1), "clock_mhz": (0.1, 50), "memory_clock_mhz": (0.1, 50),
    "memory_used_bytes": (0.05, 32 * MIB), "shared_memory_used_bytes": (0.05, 32 * MIB),
    "memory_total_bytes": (0, MIB), "own_memory_bytes": (0.05, MIB),
    "ecc_uncorrected_errors": (0, 0), "cycles": (0.05, 0), "instructions": (0.05, 0),
    "cpu_ms": (0.03, 0),
}

# ringside's key, nvidia-smi's, and the size of the latter's unit.
NVIDIA_FIELDS = [
    ("busy_percent", "utilization.gpu", 1), ("power_w", "power.draw", 1),
    ("power_limit_w", "enforced.power.limit", 1), ("temperature_c", "temperature.gpu", 1),
    ("clock_mhz", "clocks.gr", 1), ("memory_clock_mhz", "clocks.mem", 1),
    ("memory_used_bytes", "memory.used", MIB), ("memory_total_bytes", "memory.total", MIB),
    ("ecc_uncorrected_errors", "ecc.errors.uncorrected.volatile.total", 1),
]

# The same for files below a card's folder.
SYSFS_FIELDS = [
    ("load_percent", "device/gpu_busy_percent", 1),
    ("busy_percent", "device/gpu_busy_percent", 1),
    ("power_w", "device/hwmon/*/power1_average", 1e-6),
    ("power_w", "device/hwmon/*/power1_input", 1e-6),
    ("power_limit_w", "device/hwmon/*/power1_cap", 1e-6),
    ("temperature_c", "device/hwmon/*/temp1_input", 1e-3),
    ("clock_mhz", "device/hwmon/*/freq1_input", 1e-6),
    ("clock_mhz", "gt_act_freq_mhz", 1),
    ("clock_mhz", "device/tile0/gt0/freq0/act_freq", 1),
    ("clock_mhz", "device/devfreq/*/cur_freq", 1e-6),
    ("memory_used_bytes", "device/mem_info_vram_used", 1),
    ("memory_total_bytes", "device/mem_info_vram_total", 1),
    ("shared_memory_used_bytes", "device/mem_info_gtt_used", 1),
]

# By device and key.
Figures = dict[tuple[str, str], float]


class Absent(Exception):
    """Why a check cannot run here."""


@dataclass
class Row:
    device: str
    key: str
    ours: Optional[float]
    truth: float
    tool: str

    def agrees(self) -> bool:
        share, amount = MARGINS[self.key]
        margin = max(share * self.truth, amount)
        return self.ours is not None and abs(self.ours - self.truth) <= margin

    def __str__(self) -> str:
        key, unit = self.key.replace("_bytes", "_mib"), MIB if "_bytes" in self.key else 1
        ours = "null" if self.ours is None else f"{self.ours / unit:.1f}"
        return (f"{self.device:13} {key:23} {ours:>14} {self.truth / unit:14.1f}  {self.tool:11}"
                f"{'ok' if self.agrees() else 'DIFFERS'}")


def number_in(text: str) -> Optional[float]:
    try:
        return float(text)
    except ValueError:
        return None


def read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""


@contextlib.contextmanager
def load(kind: str) -> Iterator[int]:
    """Gives the pid of a process that keeps the GPUs busy."""
    command = [sys.executable, "-B", str(Path(__file__).with_name("load.py")), kind]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            if not (process.stdout and process.stdout.readline()):
                print(f"There is no {kind} load, so the GPUs are compared as they are.")
            time.sleep(2)  # Clocks and averages settle.
            yield process.pid
        finally:
            process.kill()


def observe(ringside: str, sample: Callable[[], Figures]) -> tuple[Any, Figures]:
    """Gives ringside's report, and the means of the samples that were taken meanwhile."""
    samples: dict[tuple[str, str], list[float]] = {}
    with tempfile.TemporaryFile() as output:
        command = [ringside, "report", "--format=json", "--frames=off", f"--duration={SECONDS}s"]
        with subprocess.Popen(command, stdout=output) as process:
            while process.poll() is None:
                for name, value in sample().items():
                    samples.setdefault(name, []).append(value)
                time.sleep(0.2)
        output.seek(0)
        return json.load(output), {name: statistics.mean(each) for name, each in samples.items()}


def figure_of(report: Any, device: str, key: str, pid: int) -> Optional[float]:
    gpu: Any = next((gpu for gpu in report["gpus"] if gpu["device"] == device), {})
    engines = [engine for engine in report["engines"]
               if engine["device"] == device and engine["known_ns"]]
    if key == "own_memory_bytes":
        users = [user for user in gpu.get("processes") or [] if user["pid"] == pid]
        return float(users[0]["memory_bytes"]) if users else None
    if key == "own_busy_percent":
        shares = [100 * (client["busy_ns"] or 0) / engine["known_ns"]
                  for engine in engines for client in engine["clients"] if client["pid"] == pid]
        return sum(shares) if shares else None
    if key == "busy_percent":
        shares = [100 * (engine["busy_ns"] or 0) / engine["known_ns"] for engine in engines]
        return min(sum(shares), 100) if shares else figure_of(report, device, "load_percent", pid)
    return None if gpu.get(key) is None else float(gpu[key])


def gpu_rows(report: Any, truths: Figures, tool: str, pid: int) -> list[Row]:
    for gpu in report["gpus"]:
        if any(device == gpu["device"] for device, _ in truths):
            qualities = {engine["quality"] for engine in report["engines"]
                         if engine["device"] == gpu["device"]}
            print(gpu["device"], gpu["name"], gpu["driver"], *sorted(qualities), sep="  ")
    return [Row(device, key, figure_of(report, device, key, pid), truth, tool)
            for (device, key), truth in truths.items()]


def ask_nvidia_smi(kind: str, *fields: str) -> list[list[str]]:
    command = ["nvidia-smi", f"--query-{kind}={','.join(fields)}", "--format=csv,noheader,nounits"]
    result = subprocess.run(command, capture_output=True, text=True)
    rows = [line.split(", ") for line in result.stdout.splitlines()]
    return [row for row in rows if len(row) == len(fields)] if result.returncode == 0 else []


def sample_nvidia() -> Figures:
    figures = {}
    for bus, *cells in ask_nvidia_smi("gpu", "pci.bus_id", *(field[1] for field in NVIDIA_FIELDS)):
        for (key, _, unit), cell in zip(NVIDIA_FIELDS, cells):
            if (value := number_in(cell)) is not None:
                figures[bus[-12:].lower(), key] = value * unit
    return figures


def check_nvidia(ringside: str) -> list[Row]:
    if not shutil.which("nvidia-smi") or not sample_nvidia():
        raise Absent("nvidia-smi is missing, or finds no GPU")
    print("NVIDIA's driver", ask_nvidia_smi("gpu", "driver_version")[0][0])
    with load("cuda") as pid:
        report, truths = observe(ringside, sample_nvidia)
        # In a pid namespace, it lists the host's pids, and ringside none.
        for bus, user, size in ask_nvidia_smi("compute-apps", "gpu_bus_id", "pid", "used_memory"):
            if user == str(pid) and (value := number_in(size)) is not None:
                truths[bus[-12:].lower(), "own_memory_bytes"] = value * MIB
    return gpu_rows(report, truths, "nvidia-smi", pid)


def device_of(node: Path) -> str:
    lines = read(node / "device/uevent").splitlines()
    slots = [line.partition("=")[2] for line in lines if line.startswith("PCI_SLOT_NAME=")]
    return slots[0] if slots else (node / "device").resolve().name


def sample_sysfs() -> Figures:
    figures: Figures = {}
    for node in sorted(Path("/sys/class/drm").glob("*")):
        if "-" in node.name or read(node / "device/power/runtime_status") == "suspended\n":
            continue
        for key, pattern, unit in SYSFS_FIELDS:
            for path in node.glob(pattern):
                value = number_in(read(path))
                if value is not None and (value or key != "power_limit_w"):
                    figures.setdefault((device_of(node), key), value * unit)
    return figures


def engine_seconds(pid: int) -> dict[str, float]:
    """What the process's fdinfo says that it has used of each device."""
    clients = {}
    for path in Path(f"/proc/{pid}/fdinfo").glob("*"):
        keys = {key: value.strip() for key, _, value in
                (line.partition(":") for line in read(path).splitlines())}
        times = [int(value.split()[0]) for value in keys.values() if value.endswith(" ns")]
        if times and "drm-pdev" in keys:
            clients[keys["drm-pdev"], keys.get("drm-client-id")] = sum(times) / 1e9
    return {device: sum(used for (other, _), used in clients.items() if other == device)
            for device, _ in clients}


def check_sysfs(ringside: str) -> list[Row]:
    drivers = [read(node / "device/uevent") for node in Path("/sys/class/drm").glob("renderD*")]
    if all("DRIVER=nvidia\n" in driver for driver in drivers):
        raise Absent("there is no GPU with a driver of the kernel's own")
    with load("egl") as pid:
        start, before = time.monotonic(), engine_seconds(pid)
        report, truths = observe(ringside, sample_sysfs)
        for device, used in engine_seconds(pid).items():
            share = (used - before.get(device, 0)) / (time.monotonic() - start)
            truths[device, "own_busy_percent"] = 100 * share
    if not truths:
        raise Absent("the GPUs' drivers have no sensors in sysfs, and no times in fdinfo")
    return gpu_rows(report, truths, "sysfs", pid)


def perf_counts(text: str) -> dict[str, float]:
    """On a CPU with two kinds of core, an event has a line for each."""
    counts: dict[str, float] = {}
    for cells in (line.split(",") for line in text.splitlines()):
        if len(cells) > 2 and (value := number_in(cells[0])) is not None:
            name = cells[2].rstrip("/").split("/")[-1].partition(":")[0]
            counts[name] = counts.get(name, 0) + value
    return counts


def sample_cpu_temperature() -> Figures:
    degrees = [number_in(read(folder / "temp1_input"))
               for folder in Path("/sys/class/hwmon").glob("*")
               if read(folder / "name").strip() in ("coretemp", "k10temp")]
    known = [value / 1000 for value in degrees if value is not None]
    return {("cpu", "cpu_temperature_c"): max(known)} if known else {}


def check_cpu(ringside: str) -> list[Row]:
    perf = ["perf", "stat", "-x,", "-e", "task-clock,cycles,instructions"]
    if not shutil.which("perf") or "cycles" not in perf_counts(
            subprocess.run([*perf, "true"], capture_output=True, text=True).stderr):
        raise Absent("perf is missing, or the CPU has no counters that this user may read")
    # On one CPU, so that perf need not scale a count that moved between kinds of core.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    spin = f"import time\nwhile time.process_time() < {SECONDS}: sum(range(100000))"
    result = subprocess.run(
        [ringside, "report", "--format=json", "-e", "cycles,instructions", "--",
         *perf, sys.executable, "-c", spin], capture_output=True, text=True, check=True)
    counts = perf_counts(result.stderr)
    workload = next(domain for domain in json.loads(result.stdout)["domains"]
                    if domain["id"] == "workload")
    rows = [Row("cpu", "cpu_ms", workload["cpu_ns"] / 1e6, counts["task-clock"], "perf stat")]
    for key in ("cycles", "instructions"):
        ours = (workload.get("counters") or {}).get(key, {}).get("value")
        rows.append(Row("cpu", key, ours, counts[key], "perf stat"))
    if sample_cpu_temperature():
        report, truths = observe(ringside, sample_cpu_temperature)
        rows += [Row(device, key, report.get("system", {}).get(key), truth, "sysfs")
                 for (device, key), truth in truths.items()]
    return rows


CHECKS = {"nvidia": check_nvidia, "sysfs": check_sysfs, "cpu": check_cpu}


def main() -> int:
    ringside, *named = sys.argv[1:]
    os.environ["LC_ALL"] = "C"
    os.environ["XDG_CONFIG_HOME"] = os.devnull  # The user's own settings could leave sources out.
    version = subprocess.run([ringside, "--version"], capture_output=True, text=True).stdout
    print(f"{version.strip()}, Linux {platform.release()}, {platform.machine()}, "
          f"{'as root' if os.geteuid() == 0 else 'without root'}")
    rows = []
    for name in named or CHECKS:
        try:
            rows += CHECKS[name](ringside)
        except Absent as reason:
            print(f"{name}: skipped, because {reason}")
    if rows:
        print(f"\n{'device':13} {'figure':23} {'ringside':>14} {'truth':>14}  from")
        print(*rows, sep="\n")
    if named and not rows:
        return 77
    return 0 if all(row.agrees() for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
