"""Runs one scenario, and leaves its command, report and logs in a folder."""

import json
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from . import desktops, processes, users
from .model import RINGSIDE, Environment, Json, Run, Scenario, SetupError


def command_of(scenario: Scenario) -> list[str]:
    return shlex.split(
        f"{scenario.rights.prefix} {RINGSIDE} {scenario.ringside} --format json -o report.json"
        f" -- {scenario.wrapper} {scenario.program.command}"
    )


def environment_of(
    scenario: Scenario, desktop: Environment, scratch: Path, folder: Path
) -> Environment:
    program = scenario.program
    display = desktops.wayland_display if program.wayland else desktops.x11_display
    return {
        **users.log_in(scenario.rights.user, scratch / "home"),
        **display(desktop),
        **{name: value.format(folder=folder) for name, value in program.environment.items()},
    }


def save_command(run: Run) -> None:
    variables = [f"{name}={value}" for name, value in run.environment.items()]
    lines = [
        f"# As {run.scenario.rights.user}:",
        shlex.join(["env", "-i", *variables]) + " \\",
        shlex.join(command_of(run.scenario)),
    ]
    (run.folder / "command.txt").write_text("\n".join(lines) + "\n")


def find_program(name: str, ringside: "subprocess.Popen[bytes]") -> int | None:
    pid = processes.find(name)
    if pid is None and ringside.poll() is not None:
        raise SetupError(f"no process called {name} ran; see output.log")
    return pid


def read_report(run: Run) -> Json:
    try:
        report: Json = json.loads((run.folder / "report.json").read_text())
    except (OSError, ValueError) as error:
        raise SetupError(f"ringside ended with {run.status} and left no report: {error}") from error
    return report


def measure(run: Run) -> None:
    scenario = run.scenario
    name = scenario.program.process
    ringside = processes.start(
        command_of(scenario), scenario.rights.user, run.environment, run.folder / "output.log"
    )
    run.pid = processes.wait_for(name, lambda: find_program(name, ringside))
    if scenario.action:
        scenario.action(run)
    processes.wait_for("ringside to end", lambda: ringside.poll() is not None)
    run.status = ringside.returncode
    run.report = read_report(run)


def measure_in_setting(run: Run) -> None:
    with run.scenario.setting(run):
        try:
            measure(run)
        finally:
            processes.end_descendants()


def run(scenario: Scenario, folder: Path) -> Run:
    folder.mkdir()
    shutil.chown(folder, scenario.rights.user)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        scratch.chmod(0o755)
        try:
            desktop = desktops.start(scenario.desktop, scratch, folder / "desktop.log")
            environment = environment_of(scenario, desktop, scratch, folder)
            result = Run(scenario, folder, environment, desktop)
            save_command(result)
            measure_in_setting(result)
            return result
        finally:
            processes.end_descendants()
