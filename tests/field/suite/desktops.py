"""The window systems. Each scenario gets a new one, which belongs to the ordinary user."""

import shlex
from pathlib import Path

from . import processes, users
from .model import Desktop, Environment, SetupError

# Without -ac, root could not connect from a user namespace, where it cannot read the user's cookie.
XVFB = Desktop(
    "xvfb-run --auto-servernum --server-args '-ac -screen 0 1920x800x24'"
    " openbox --startup {client}",
    screenshot="xwd -root -silent | xwdtopnm -quiet | pnmdepth -quiet 255",
)
SWAY = Desktop(
    "env WLR_BACKENDS=headless WLR_RENDERER=pixman CLIENT={client}"
    " sway --config /opt/subjects/sway.conf",
    screenshot="grim -t ppm -",
)
MUTTER = Desktop(
    "dbus-run-session -- mutter --headless --wayland --virtual-monitor 800x600 -- {client}"
)
MUTTER_ALONE = Desktop(MUTTER.command.replace("--wayland", "--wayland --no-x11"))

CLIENT = """#!/bin/sh
env >"$HOME/environment.partial"
mv "$HOME/environment.partial" "$HOME/environment"
exec sleep infinity
"""


def start(desktop: Desktop, scratch: Path, log: Path) -> Environment:
    """Returns the environment that the desktop gives its clients."""
    environment = users.log_in(users.PLAYER, scratch / "desktop")
    home = Path(environment["HOME"])
    client = home / "client"
    client.write_text(CLIENT)
    client.chmod(0o755)
    command = shlex.split(desktop.command.format(client=client))
    server = processes.start(command, users.PLAYER, environment, log)
    saved = home / "environment"
    processes.wait_for("the desktop", lambda: saved.exists() or server.poll() is not None)
    if not saved.exists():
        raise SetupError(f"the desktop did not start; see {log.name}")
    lines = (line.partition("=") for line in saved.read_text().splitlines())
    return {name: value for name, _, value in lines}


def x11_display(desktop: Environment) -> Environment:
    return {name: desktop[name] for name in ("DISPLAY", "XAUTHORITY") if name in desktop}


def wayland_display(desktop: Environment) -> Environment:
    return {"WAYLAND_DISPLAY": str(Path(desktop["XDG_RUNTIME_DIR"], desktop["WAYLAND_DISPLAY"]))}
