"""Plants a seeded series of stalls in a running program, and logs the truth about each."""

import contextlib
import json
import random
from collections.abc import Iterator, Mapping
from dataclasses import asdict

from . import cgroups, disk, kinds
from .drivers import ORDERS, Driver
from .kinds import Kind
from .model import Action, Run

ENVIRONMENT = {"FIELD_ORDERS": str(ORDERS), "FIELD_DATA": str(disk.FOLDER)}
LENGTHS_MS = (90, 180)
RESTS_S = (0.35, 0.55)
CALM_S = 10


@contextlib.contextmanager
def setting(run: Run) -> Iterator[None]:
    ORDERS.write_text("")
    with disk.files_made(), cgroups.made():
        yield


def take_charge(run: Run, driver_type: type[Driver]) -> Driver:
    driver = driver_type(run)
    cgroups.add(run.pid)
    kinds.set_roomy_limits()
    driver.wait_until_ready()
    driver.rest(1)
    return driver


def plant(counts: Mapping[Kind, int], driver_type: type[Driver]) -> Action:
    """The scenario's name is the seed of the order, the lengths and the rests between."""

    def action(run: Run) -> None:
        dice = random.Random(run.scenario.name)
        series = [kind for kind, count in counts.items() for _ in range(count)]
        dice.shuffle(series)
        driver = take_charge(run, driver_type)
        with open(run.folder / "planted.jsonl", "w") as log:
            for kind in series:
                stall = kind(driver, dice.randint(*LENGTHS_MS))
                run.stalls.append(stall)
                print(json.dumps(asdict(stall)), file=log)
                driver.rest(dice.uniform(*RESTS_S))
        driver.end()

    return action


def leave_calm(driver_type: type[Driver]) -> Action:
    def action(run: Run) -> None:
        driver = take_charge(run, driver_type)
        driver.rest(CALM_S)
        driver.end()

    return action
