"""The scenarios that plant many stalls in a program, and their calm twins."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from . import checks, kinds, planter, programs, redis, replays, unplanted, verdicts
from .desktops import XVFB
from .drivers import Driver, TrainingDriver
from .kinds import Kind
from .model import Action, Check, Program, Run, Scenario, Setting
from .users import ROOT

GAMES = ("openarena", "godot", "d3d11", "wined3d")

FROM_OUTSIDE = {
    kinds.hogs: 4, kinds.quota: 4, kinds.stop_signal: 3, kinds.debugger: 3,
    kinds.freezer_1: 2, kinds.freezer_2: 2,
}
IN_GODOT = {
    kinds.slow_function(hot="."): 4,  # Debian's build has no symbols.
    kinds.sleep: 4, kinds.lock: 4, kinds.worker: 4, kinds.child: 6, kinds.slow_read: 4,
}
IN_WINE = {
    kinds.slow_function(function="find_path"): 4,
    kinds.sleep: 4, kinds.lock: 4, kinds.worker: 4, kinds.fsync: 3, kinds.slow_read: 3,
}
IN_PYTHON = {
    kinds.slow_function(function="find_path"): 4,
    kinds.sleep: 4, kinds.lock: 4, kinds.loader: 10, kinds.child: 6, kinds.fsync: 8,
    kinds.direct_read: 4, kinds.disk_flood: 8, kinds.memory_limit: 12,
}
IN_REDIS = {
    kinds.slow_function(function="keysCommand|stringmatch"): 4,
    kinds.sleep: 4, kinds.disk_flood: 6,
}


@contextlib.contextmanager
def with_container(run: Run) -> Iterator[None]:
    with planter.setting(run):
        redis.write_container(run)
        yield


@dataclass(frozen=True)
class Subject:
    name: str
    program: Program
    own_stalls: Mapping[Kind, int]  # How many of each, besides those from outside.
    driver: type[Driver] = Driver
    options: str = ""  # For ringside.
    setting: Setting = planter.setting

    def scenario(self, variation: str, command: str, action: Action, *more: Check) -> Scenario:
        environment = {**self.program.environment, **planter.ENVIRONMENT}
        return Scenario(
            f"{self.name}-xvfb-root-{variation}", replace(self.program, environment=environment),
            XVFB, ROOT, (checks.frame_count, checks.one_stream, *more),
            ringside=f"{command} {self.options}", action=action, setting=self.setting,
        )


SUBJECTS = [
    Subject("openarena", programs.openarena_with_log(), {}),
    Subject("godot", programs.godot("orders"), IN_GODOT),
    Subject("d3d11", programs.d3d11(), IN_WINE),
    Subject("wined3d", programs.wined3d(), IN_WINE),
    Subject(
        "python", programs.training_loop(), IN_PYTHON, TrainingDriver, "--frame-fifo /tmp/steps"
    ),
    Subject("redis", programs.redis(), IN_REDIS, redis.RedisDriver, redis.STEP, with_container),
]

WITH_STALLS = [
    each.scenario(
        "stalls", replays.RECORD, planter.plant({**FROM_OUTSIDE, **each.own_stalls}, each.driver),
        verdicts.stalls_seen, replays.same_in_replay,
    )
    for each in SUBJECTS
]
CALM = [
    each.scenario("calm", "report", planter.leave_calm(each.driver), unplanted.no_false_stutter)
    for each in SUBJECTS
]
