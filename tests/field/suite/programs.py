"""The real programs: how each runs unattended, and how it tells how often it presented."""

from dataclasses import replace

from .logs import CALL_LINE, FRAME_LINE
from .model import Program

OPENARENA_SETTINGS = {
    "r_fullscreen": 0,
    "r_mode": -1,
    "r_customwidth": 320,
    "r_customheight": 240,
    "r_vertexlight": 1,
    "r_picmip": 3,
    "r_speeds": 1,
    "cl_renderer": "opengl1",
    "com_introplayed": 1,
    "com_maxfps": 60,
    "net_enabled": 0,
    "s_initsound": 0,
}


def openarena(waits: int | None = 200, wayland: bool = False) -> Program:
    """Plays a demo, and quits after the waits. The engine counts off two in each frame."""
    end = f"+wait {waits} +quit" if waits else "+set nextdemo 'demo demo088-test1'"
    settings = " ".join(f"+set {name} {value}" for name, value in OPENARENA_SETTINGS.items())
    return Program(
        f"openarena {settings} +demo demo088-test1 {end}",
        process="ioquake3",
        # Unlike a timedemo's count, these lines include the loading screen.
        presents=r" shaders/surfs ",
        presents_source="its r_speeds lines",
        unlogged_presents=1,  # It clears its window as soon as it has made it.
        environment={"SDL_VIDEODRIVER": "wayland" if wayland else "x11"},
        wayland=wayland,
    )


def openarena_with_log() -> Program:
    game = openarena(waits=None)
    command = f"python3 /opt/subjects/openarena.py {game.command} +set com_speeds 1"
    return replace(game, command=command)


def godot(plot: str) -> Program:
    return Program(
        "godot3 --path /opt/subjects/godot --audio-driver Dummy",
        process="godot3",
        presents=FRAME_LINE,
        presents_source="its log",
        unlogged_presents=1,  # The splash screen.
        environment={"GODOT_PLOT": plot},
    )


def vkcube(frames: int = 200, wayland: bool = False, path: str = "vkcube") -> Program:
    # Under headless Mutter it hangs with its usual present mode, also without ringside.
    window = "--wsi wayland --present_mode 1" if wayland else "--wsi xcb"
    return Program(
        f"{path} --c {frames} --width 320 --height 240 {window}",
        process="vkcube",
        presents=frames,
        presents_source="its --c",
        wayland=wayland,
    )


def vkcube_32(frames: int = 200, wayland: bool = False) -> Program:
    return vkcube(frames, wayland, path="/opt/vulkan-tools-32/usr/bin/vkcube")


def glmark2_32(frames: int = 150) -> Program:
    return Program(
        f"glmark2 --size 320x240 --benchmark build:nframes={frames}:duration=60",
        process="glmark2",
        presents=frames,
        presents_source="its nframes",
    )


def d3d11(wayland: bool = False) -> Program:
    return Program(
        "wine /opt/subjects/d3d11.exe",
        process="d3d11.exe",
        presents=FRAME_LINE,
        presents_source="its log",
        environment={
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree=;mshtml=",
            "DXVK_LOG_PATH": "none",
            "DXVK_STATE_CACHE": "disable",
        },
        wayland=wayland,
    )


def wined3d() -> Program:
    """The same program on Wine's own Direct3D, which draws with OpenGL."""
    game = d3d11()
    overrides = f"{game.environment['WINEDLLOVERRIDES']};d3d11,dxgi=b"
    return replace(game, environment={**game.environment, "WINEDLLOVERRIDES": overrides})


def training_loop() -> Program:
    """With -X perf, Python's own functions show in stacks."""
    return Program(
        "python3 -X perf /opt/subjects/train.py",
        process="train",
        presents=FRAME_LINE,
        presents_source="its log",
    )


def redis() -> Program:
    """redis.py writes the container's config.json into the scenario's folder."""
    return Program(
        "runc run ringside-field",
        process="redis-server",
        presents=CALL_LINE,
        presents_source="its client's log",
    )


def in_flatpak(program: Program, overrides: str = "") -> Program:
    name, arguments = program.command.split(maxsplit=1)
    command = f"flatpak run {overrides} --command={name} org.ringside.Subjects {arguments}"
    return replace(program, command=command)


def under_mangohud(program: Program) -> Program:
    """It logs each frame into the scenario's folder, from a second after the start."""
    settings = "output_folder={folder},autostart_log=1,log_interval=0"
    return replace(
        program,
        command=f"mangohud --dlsym {program.command}",
        environment={**program.environment, "MANGOHUD_CONFIG": settings},
    )
