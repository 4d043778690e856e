"""Prints the figures of one of the arm64 scenarios, and fails if any is out of bounds.

usage: check.py counters|profiles|stacks FOLDER
"""

import json
import sys
from pathlib import Path
from typing import Any

PMU_COUNTERS = 7


def verdict(is_good: bool, text: str) -> bool:
    print(f"{'ok  ' if is_good else 'FAIL'} {text}")
    return is_good


def domain_named(report: Path, name: str) -> Any:
    domains = json.loads(report.read_text())["domains"]
    return next(domain for domain in domains if domain["name"] == name)


def perf_cycles(stat: Path) -> int:
    rows = [line.split(",") for line in stat.read_text().splitlines()]
    row = next(row for row in rows if len(row) > 4 and row[2].startswith("cycles"))
    if float(row[4]) != 100:
        sys.exit(f"{stat}: perf's own count is scaled, so it is no truth")
    return int(row[0])


def check_count(stat: Path) -> bool:
    run, load, _ = stat.name.split(".")
    counters = domain_named(stat.with_name(f"{run}.json"), load)["counters"]
    cycles = counters["cpu_cycles"]
    label = f"{run:12} {load:8}"
    if cycles["value"] is None:
        return verdict(False, f"{label} was never counted")
    truth = perf_cycles(stat)
    error = cycles["value"] / truth - 1
    was_rotated = cycles["running_fraction"] < 0.99
    return verdict(
        abs(error) <= 0.05 and was_rotated == (len(counters) > PMU_COUNTERS),
        f"{label} {cycles['value']:11} cycles, perf stat {truth:11}: {error:+6.1%}, "
        f"counted {cycles['running_fraction']:4.0%} of its time",
    )


def check_counters(folder: Path) -> list[bool]:
    stats = sorted(folder.glob("*.stat"), key=lambda path: (int(path.name.split("-")[0]), path))
    return [check_count(stat) for stat in stats]


def check_profiles(folder: Path) -> list[bool]:
    def share(load: str, mode: str, name: str | None = None) -> float:
        rows = domain_named(folder / "profiles.json", load)["profiles"]["instructions"]
        found = [row for row in rows if row["mode"] == mode and name in (None, row["name"])]
        return float(sum(row["weight"] for row in found) / sum(row["weight"] for row in rows))

    planted = share("spinner", "user", "planted_function")
    kernel = share("reader", "kernel")
    strays = share("reader", "user", "planted_function")
    return [
        verdict(planted >= 0.9, f"spinner: {planted:.1%} in planted_function, in user mode"),
        verdict(kernel >= 0.9, f"reader: {kernel:.1%} in kernel mode"),
        verdict(strays == 0, f"reader: {strays:.1%} in planted_function"),
    ]


def check_stacks(folder: Path) -> list[bool]:
    total = whole = 0
    for line in (folder / "stacks.folded").read_text().splitlines():
        stack, count = line.rsplit(" ", 1)
        frames = stack.split(";")
        if frames[0] == "nested":
            total += int(count)
            whole += int(count) if "main" in frames else 0
    is_good = total >= 300 and whole >= 0.99 * total
    return [verdict(is_good, f"nested: {whole} of {total} stacks reach main")]


def main() -> int:
    checks = {"counters": check_counters, "profiles": check_profiles, "stacks": check_stacks}
    if len(sys.argv) != 3 or sys.argv[1] not in checks:
        sys.exit(__doc__)
    results = checks[sys.argv[1]](Path(sys.argv[2]))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
