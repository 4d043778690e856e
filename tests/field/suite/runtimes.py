"""Starts real container runtimes, with their state in the suite's own /tmp and /run."""

import contextlib
import json
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from . import cgroups, processes
from .model import RINGSIDE, SetupError

HEADLESS = f"{RINGSIDE}-headless"
STATE = Path("/tmp/runtimes")
FILES = STATE / "files"
ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin", "HOME": str(STATE)}
PARENT = f"/{cgroups.NAME}"
PODMAN = (
    f"podman --root {STATE}/podman --storage-driver vfs --cgroup-manager cgroupfs"
    " --events-backend file --runtime runc"
)


def say(command: str) -> str:
    done = subprocess.run(
        shlex.split(command), env=ENVIRONMENT, capture_output=True, text=True,
        stdin=subprocess.DEVNULL, timeout=processes.PATIENCE_S,
    )
    if done.returncode != 0:
        raise SetupError(f"'{command}' failed: {done.stderr.strip()}")
    return done.stdout.strip()


def make_files() -> None:
    """busybox, and the headless ringside with just the libraries that it links."""
    for folder in "bin", "dev", "etc", "proc", "sys", "tmp", "usr":
        (FILES / folder).mkdir(parents=True)
    (FILES / "etc/os-release").write_text("ID=test\n")
    shutil.copy("/usr/bin/busybox", FILES / "bin")
    for name in "sh", "sleep":
        (FILES / "bin" / name).symlink_to("busybox")
    shutil.copy(HEADLESS, FILES / "bin/ringside")
    for library in re.findall(r"/\S+", say(f"ldd {HEADLESS}")):
        copy = FILES / library.lstrip("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, copy)
    say(f"tar -C {FILES} -cf {STATE}/files.tar .")


def remove_cgroups() -> None:
    for top in cgroups.MOUNTS.glob(f"*/{cgroups.NAME}"):
        for folder in [*sorted(top.glob("**/"), reverse=True)]:
            with contextlib.suppress(OSError):
                folder.rmdir()


class Runtimes:
    """Each method starts a container of that name, and returns its cgroup's path."""

    def __init__(self, log: Path) -> None:
        self.log = log

    def start(self, command: str) -> "subprocess.Popen[bytes]":
        return processes.start(shlex.split(command), "root", ENVIRONMENT, self.log)

    def start_daemons(self) -> None:
        """Docker's data root is moved, and Podman's store too."""
        (STATE / "containerd.toml").write_text(
            'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]\n'
        )
        self.start(f"containerd --config {STATE}/containerd.toml --root {STATE}/containerd")
        processes.wait_for("containerd", Path("/run/containerd/containerd.sock").exists)
        self.start(
            f"dockerd --data-root {STATE}/docker --storage-driver vfs --cgroup-parent {PARENT}"
            " --exec-opt native.cgroupdriver=cgroupfs --iptables=false --ip6tables=false"
            " --bridge=none --ip-forward=false --ip-masq=false"
        )
        processes.wait_for("dockerd", lambda: "API listen on" in self.log.read_text())
        say(f"docker import {STATE}/files.tar subject")
        say(f"{PODMAN} import {STATE}/files.tar subject")

    def docker(self, name: str, command: str, options: str = "--network none") -> str:
        return f"{PARENT}/" + say(f"docker run -d --name {name} {options} subject {command}")

    def podman(self, name: str, command: str) -> str:
        return f"{PARENT}/libpod-" + say(
            f"{PODMAN} run -d --name {name} --network none --cgroup-parent {PARENT}"
            f" --ulimit nofile=1024:1024 --ulimit nproc=1024:1024 subject {command}"
        )

    def containerd(self, name: str, command: str) -> str:
        path = f"{PARENT}/prod/{name}"
        say(f"ctr -n prod run -d --read-only --cgroup {path} --rootfs {FILES} {name} {command}")
        return path

    def runc(self, name: str, command: str) -> str:
        bundle = STATE / name
        bundle.mkdir()
        say(f"runc spec --bundle {bundle}")
        config = json.loads((bundle / "config.json").read_text())
        config["root"]["path"] = str(FILES)
        config["process"].update(terminal=False, args=shlex.split(command))
        config["linux"]["cgroupsPath"] = f"{PARENT}/{name}"
        (bundle / "config.json").write_text(json.dumps(config))
        self.start(f"runc run --detach --bundle {bundle} {name}").wait()
        return f"{PARENT}/{name}"

    def nspawn(self, name: str, command: str) -> str:
        """With no systemd to give it a scope, it makes its cgroups below the one that it is in."""
        folders = [cgroups.MOUNTS / top / cgroups.NAME / name for top in ("systemd", "unified")]
        for folder in folders:
            folder.mkdir(parents=True)
        enter = "; ".join(f"echo 0 >{folder}/cgroup.procs" for folder in folders)
        self.start(
            f"sh -c '{enter}; exec \"$@\"' sh systemd-nspawn --register=no --keep-unit -M {name}"
            f" --console=pipe --private-network -D {FILES} {command}"
        )
        return f"{PARENT}/{name}/payload"


def cpu_time_ns(path: str) -> int:
    with contextlib.suppress(FileNotFoundError):
        return int((cgroups.MOUNTS / f"cpuacct{path}/cpuacct.usage").read_text())
    return 1000 * int((cgroups.MOUNTS / f"unified{path}/cpu.stat").read_text().split()[1])


@contextlib.contextmanager
def running(log: Path) -> Iterator[Runtimes]:
    """All is mounted in the suite's own namespace, where Podman's caches are covered too."""
    covered = [STATE, Path("/var/lib/containers")]
    for folder in covered:
        folder.mkdir(exist_ok=True)
        say(f"mount -t tmpfs state {folder}")
    try:
        make_files()
        runtimes = Runtimes(log)
        runtimes.start_daemons()
        yield runtimes
    finally:
        processes.end_descendants()
        remove_cgroups()
        for folder in covered:
            say(f"umount --lazy {folder}")
