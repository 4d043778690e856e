"""Every scenario. A name is the program, the desktop, the rights, and what else is special."""

from collections.abc import Iterator

from . import actions, checks, in_game, mangohud, screens, stacks
from .checks import USUAL
from .comparisons import COMPARED
from .desktops import MUTTER, MUTTER_ALONE, SWAY, XVFB
from .model import Scenario
from .programs import (
    d3d11,
    glmark2_32,
    godot,
    in_flatpak,
    openarena,
    under_mangohud,
    vkcube,
    vkcube_32,
    wined3d,
)
from .stall_scenarios import CALM, WITH_STALLS
from .users import ROOT, SUDO, USER

BWRAP = "bwrap --unshare-user --bind / / --dev-bind /dev /dev"
BWRAP_PID = f"{BWRAP} --unshare-pid --proc /proc"

WITH_HITCHES = (*USUAL, checks.logged_hitches)
FROZEN = (
    checks.frame_count,
    checks.one_stream,
    checks.planted_freeze,
    checks.exit_status(3, "--fail-if"),
)
FAIL_IF_FROZEN = "report --fail-if 'max_ms>3000'"

X11_CLIENTS = {
    "openarena": (openarena(), USUAL),
    "godot": (godot("hitches"), WITH_HITCHES),
    "vkcube": (vkcube(), USUAL),
    "vkcube32": (vkcube_32(), USUAL),
    "glmark32": (glmark2_32(), USUAL),
    "d3d11": (d3d11(), WITH_HITCHES),
}
WAYLAND_CLIENTS = {
    "openarena": (openarena(wayland=True), USUAL),
    "vkcube": (vkcube(wayland=True), USUAL),
    "vkcube32": (vkcube_32(wayland=True), USUAL),
    "d3d11": (d3d11(wayland=True), WITH_HITCHES),
}


def under_xvfb() -> Iterator[Scenario]:
    wrappers = {"plain": "", "bwrap": BWRAP, "bwrap-pid": BWRAP_PID}
    for name, (program, its_checks) in X11_CLIENTS.items():
        for who, rights in ("root", ROOT), ("user", USER):
            for how, wrapper in wrappers.items():
                full_name = f"{name}-xvfb-{who}-{how}"
                yield Scenario(full_name, program, XVFB, rights, its_checks, wrapper)


def under_compositors() -> Iterator[Scenario]:
    """Each program has rights under one compositor, and none under the other."""
    for name, (program, its_checks) in X11_CLIENTS.items():
        yield Scenario(f"{name}-sway-user-xwayland", program, SWAY, USER, its_checks)
        yield Scenario(f"{name}-mutter-sudo-xwayland", program, MUTTER, SUDO, its_checks)
    for name, (program, its_checks) in WAYLAND_CLIENTS.items():
        yield Scenario(f"{name}-sway-sudo-wayland", program, SWAY, SUDO, its_checks)
        yield Scenario(f"{name}-mutter-user-wayland", program, MUTTER, USER, its_checks)


BEHIND_WRAPPERS = [
    Scenario(
        "vkcube-xvfb-user-wrappers", vkcube(), XVFB, USER, USUAL,
        wrapper="env XDG_DATA_DIRS=/usr/share timeout 50 nice -n 1",
    ),
    Scenario(
        "vkcube-xvfb-user-launcher", vkcube(), XVFB, USER, USUAL,
        # Python closes every other descriptor in the child.
        wrapper="python3 -c 'import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))'",
    ),
    Scenario(
        "vkcube-xvfb-root-other-user", vkcube(), XVFB, ROOT, USUAL,
        wrapper="setpriv --reuid player --regid player --clear-groups",
    ),
]

# The overrides of docs/players.md.
FLATPAK_FILES = (
    "--filesystem=/opt/ringside/lib/ringside:ro"
    " --env=XDG_CONFIG_DIRS=/app/etc/xdg:/etc/xdg:/opt/ringside/lib/ringside"
    " --env=LD_PRELOAD=/opt/ringside/lib/ringside/platforms/$PLATFORM/libringside-shim.so"
)
FLATPAK_NETWORK = f"{FLATPAK_FILES} --share=network"
FLATPAK_TMP = f"{FLATPAK_FILES} --filesystem=/tmp"
# In a sandbox Godot can take over a second to quit, with its window open. That is a freeze.
SLOW_TO_QUIT = tuple(check for check in WITH_HITCHES if check is not checks.clean_end)
NOT_LOADED = (checks.missing_frames_explained("has not loaded"),)
CUT_OFF = (checks.missing_frames_explained("has not reached"),)

IN_FLATPAK = [
    Scenario(name, in_flatpak(program, overrides), XVFB, USER, its_checks)
    for name, program, overrides, its_checks in (
        ("vkcube-xvfb-user-flatpak", vkcube(), FLATPAK_NETWORK, USUAL),
        ("godot-xvfb-user-flatpak", godot("hitches"), FLATPAK_NETWORK, SLOW_TO_QUIT),
        ("vkcube-xvfb-user-flatpak-tmp", vkcube(), FLATPAK_TMP, USUAL),
        ("vkcube-xvfb-user-flatpak-closed", vkcube(), "", NOT_LOADED),
        ("vkcube-xvfb-user-flatpak-cut-off", vkcube(), FLATPAK_FILES, CUT_OFF),
    )
]

BESIDE_MANGOHUD = [
    Scenario(
        name, under_mangohud(program), XVFB, rights, (*WITH_HITCHES, mangohud.same_frames),
        ringside=mangohud.RECORD,
    )
    for name, program, rights in (
        ("godot-xvfb-user-mangohud", godot("hitches"), USER),
        ("d3d11-xvfb-root-mangohud", d3d11(), ROOT),
    )
]

WITH_STACKS = [
    Scenario(
        f"{name}-xvfb-{who}-stacks", program, XVFB, rights, (*USUAL, stacks.whole_stacks),
        ringside=stacks.RECORD,
    )
    for name, program in (("openarena", openarena(waits=500)), ("godot", godot("hitches")))
    for who, rights in (("user", USER), ("sudo", SUDO))
]

WITH_TROUBLE = [
    Scenario("godot-xvfb-root-loading", godot("loading"), XVFB, ROOT, WITH_HITCHES),
    Scenario(
        "godot-xvfb-root-slowdown", godot("slowdown"), XVFB, ROOT, (*USUAL, checks.logged_slowdown)
    ),
    Scenario(
        "openarena-xvfb-root-stopped", openarena(), XVFB, ROOT, (*USUAL, checks.planted_stop),
        action=actions.stop_and_continue,
    ),
    Scenario(
        "openarena-xvfb-user-killed", openarena(), XVFB, USER, FROZEN,
        ringside=FAIL_IF_FROZEN, action=actions.stop_and_kill,
    ),
    Scenario(
        "godot-xvfb-root-killed", godot("hang"), XVFB, ROOT, FROZEN,
        ringside=FAIL_IF_FROZEN, action=actions.kill_while_hung,
    ),
    Scenario(
        "godot-xvfb-user-hung", godot("hang"), XVFB, USER, FROZEN,
        wrapper=BWRAP_PID, ringside=FAIL_IF_FROZEN, action=actions.quit_ringside_while_hung,
    ),
    Scenario(
        "godot-xvfb-root-paused", godot("steady"), XVFB, ROOT,
        (checks.one_stream, checks.clean_end, checks.no_invented_stutter),
        action=actions.pause_ringside,
    ),
]

# As Steam starts a game for Proton: with no terminal, through a shell, and in a container.
AS_FROM_STEAM = [
    Scenario(
        "d3d11-xvfb-user-elevate", d3d11(), XVFB, USER, (*WITH_HITCHES, checks.has_rights),
        wrapper=f"sh -c '\"$@\"; exit' launcher {BWRAP}", ringside="report --elevate",
    ),
]

WITH_THE_HUD = [
    Scenario(
        name, program, desktop, SUDO, (*USUAL, screens.hud_on_screen),
        ringside=screens.HUD, action=screens.take_screenshot,
    )
    for name, program, desktop in (
        ("openarena-xvfb-sudo-hud", openarena(waits=500), XVFB),
        ("openarena-sway-sudo-hud", openarena(waits=500, wayland=True), SWAY),
    )
]

# Under Mutter with no XWayland, ringside chooses that by itself.
IN_GAME = [
    Scenario(
        f"{name}-user-in-game", program, desktop, USER, (*USUAL, in_game.hud_in_frames),
        ringside=in_game.FORCED if desktop is XVFB else in_game.HUD, action=in_game.wait_for_hud,
    )
    for name, program, desktop in (
        ("openarena-xvfb", openarena(), XVFB),
        ("d3d11-xvfb", d3d11(), XVFB),
        ("wined3d-xvfb", wined3d(), XVFB),
        ("vkcube32-xvfb", vkcube_32(frames=1500), XVFB),
        ("glmark32-xvfb", glmark2_32(frames=1500), XVFB),
        ("openarena-mutter", openarena(wayland=True), MUTTER_ALONE),
        ("vkcube-mutter", vkcube(frames=1500, wayland=True), MUTTER_ALONE),
    )
]

SCENARIOS = [
    *under_xvfb(),
    *under_compositors(),
    *BEHIND_WRAPPERS,
    *AS_FROM_STEAM,
    *IN_FLATPAK,
    *BESIDE_MANGOHUD,
    *WITH_STACKS,
    *WITH_TROUBLE,
    *WITH_THE_HUD,
    *IN_GAME,
    *WITH_STALLS,
    *CALM,
    *COMPARED,
]
