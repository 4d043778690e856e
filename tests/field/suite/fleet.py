"""Real containers under ringside, and a real Prometheus that scrapes two of it."""

import json
import re
import signal
import time
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path

from . import processes, runtimes, users
from .model import RINGSIDE, Json, Score, Trial
from .runtimes import Runtimes, say

SHIPPED = Path("/opt/ringside/share/ringside")
# About two seconds of work in short-lived children, and then none.
WORK = """/bin/sh -c 'for i in 1 2 3 4 5 6 7 8 9 10; do
    /bin/sh -c "n=0; while [ \\$((n+=1)) -lt 150000 ]; do :; done"; done; exec /bin/sleep 600'"""
SPIN = "/bin/sh -c 'while :; do :; done'"
# Those of docs/servers.md.
IN_DOCKER = (
    "--pid host --cgroupns host --cap-add SYS_ADMIN --cap-add SYS_PTRACE --cap-add SYSLOG"
    " -v /sys/fs/cgroup:/sys/fs/cgroup:ro --network host"
)
MOST_STOLEN_MS = 20
REPORT = "report --format json -o"
ORIGINS = {
    "in-docker": {"image": "subject"},
    "in-podman": {"image": "localhost/subject:latest"},
    "in-containerd": {"namespace": "prod"},
}


def settled_cpu_times(paths: dict[str, str]) -> dict[str, int]:
    times: dict[str, int] = {}
    while True:
        time.sleep(1)
        earlier, times = times, {name: runtimes.cpu_time_ns(path) for name, path in paths.items()}
        if times == earlier:
            return times


def score_container(observer: str, report: Json, name: str, truth_ns: int) -> Score:
    domain = next((each for each in report["domains"] if each["name"] == name), None)
    if domain is None or domain["kind"] != "container":
        return Score(observer, name, "its runtime", "no such container", False)
    error = domain["cpu_ns"] / truth_ns - 1
    wrong = [key for key, value in ORIGINS.get(name, {}).items() if domain[key] != value]
    figure = " ".join([f"{error:+.2%}", *(f"{key} {domain[key]}" for key in wrong)])
    is_right = abs(error) <= 0.01 and not wrong
    return Score(observer, f"{name} {truth_ns / 1e9:.2f} s", "its cgroup", figure, is_right)


def start_observers(started: Runtimes, folder: Path) -> list[int]:
    """As root; through the broker; and the headless program in a container."""
    folder.chmod(0o777)
    environment = users.log_in("player", runtimes.STATE / "home")
    processes.start(
        f"sudo {RINGSIDE} {REPORT} sudo.json".split(), "player", environment, started.log
    )
    started.start(f"{RINGSIDE} {REPORT} root.json")
    started.docker(
        "observer", f"/bin/ringside {REPORT} /out/headless.json", f"{IN_DOCKER} -v {folder}:/out"
    )
    time.sleep(3)
    return [pid for pid, name in processes.descendants() if name == "ringside"]


def score_doctor() -> Iterator[Score]:
    bare = say("docker run --rm --network none subject /bin/ringside doctor")
    flags = ["--pid host", "--cap-add SYS_PTRACE", "-v /sys/fs/cgroup:", "-v /sys/kernel/tracing:"]
    named = [flag for flag in flags if flag in bare]
    is_right = named == flags
    yield Score("doctor", f"{len(flags)} flags", "a bare container", str(len(named)), is_right)
    first = say(f"docker run --rm {IN_DOCKER} subject /bin/ringside doctor").splitlines()[0]
    yield Score("doctor", "ok", "the manual's flags", first.split("  ")[-1], first.endswith(" ok"))


def run_containers(folder: Path) -> Iterator[Score]:
    for old in folder.iterdir():
        old.unlink()
    with runtimes.running(folder / "output.log") as started:
        yield from score_doctor()
        observers = start_observers(started, folder)
        starts: list[Callable[[str, str], str]] = [
            started.docker, started.podman, started.containerd, started.runc, started.nspawn
        ]
        paths = {f"in-{start.__name__}": start(f"in-{start.__name__}", WORK) for start in starts}
        times = settled_cpu_times(paths)
        for pid in observers:
            processes.send(pid, signal.SIGINT)
        for observer in "root", "sudo", "headless":
            file = folder / f"{observer}.json"
            processes.wait_for(file.name, file.exists)
            for name, truth_ns in times.items():
                yield score_container(observer, json.loads(file.read_text()), name, truth_ns)


def stolen_ms() -> int:
    return 10 * int(Path("/proc/stat").read_text().split()[8])


def containers(folder: Path) -> Iterator[Score]:
    """A cgroup's time leaves out what a hypervisor stole. So a run with too much of that, and a
    surplus for its only fault, is made again."""
    for _ in range(4):
        before = stolen_ms()
        scores = list(run_containers(folder))
        misses = [score for score in scores if not score.right]
        is_surplus = all(re.fullmatch(r"\+[\d.]+%", score.figure) for score in misses)
        if not misses or not is_surplus or stolen_ms() - before <= MOST_STOLEN_MS:
            break
    yield from scores


def ask_prometheus(path: str, **parameters: str) -> Json:
    address = f"http://127.0.0.1:9090/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
    with urllib.request.urlopen(address, timeout=processes.PATIENCE_S) as answer:
        data: Json = json.load(answer)["data"]
        return data


def start_prometheus(started: Runtimes, instances: list[str]) -> None:
    settings = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(SHIPPED / "prometheus-alerts.yml")],
        "scrape_configs": [{"job_name": "ringside", "static_configs": [{"targets": instances}]}],
    }
    (runtimes.STATE / "prometheus.yml").write_text(json.dumps(settings))
    started.start(
        f"prometheus --config.file {runtimes.STATE}/prometheus.yml --web.listen-address"
        f" 127.0.0.1:9090 --storage.tsdb.path {runtimes.STATE}/prometheus"
    )


def legends_of(panel: Json, instance: str) -> list[str]:
    """As Grafana would draw them, with a question mark for a label that is missing."""
    target = panel["targets"][0]
    query = target["expr"].replace("$instance", instance).replace("$__rate_interval", "8s")
    legend: str = target["legendFormat"]
    return [
        re.sub(r"{{(\w+)}}", lambda label: str(series["metric"].get(label[1], "?")), legend)
        for series in ask_prometheus("query", query=query)["result"]
    ]


def score_panel(panel: Json, instances: list[str]) -> Score:
    """These hosts have no GPU, and only the first has steps."""
    title = panel["title"]
    expected = [] if title.startswith("GPU") else instances[:1] if "Steps" in title else instances
    legends = legends_of(panel, f"({'|'.join(instances)})")
    hosts = [instance for instance in instances if legends_of(panel, instance)]
    unnamed = [legend for legend in legends if re.search(r"\?|[0-9a-f]{12}|container:", legend)]
    is_right = hosts == expected and bool(legends) == bool(expected) and not unnamed
    figure = (unnamed or legends or ["no series"])[0]
    return Score("dashboard", title[:22], f"{len(expected)} hosts", figure, is_right)


def score_alerts() -> Score:
    """The rules look back over minutes, so their conditions are asked for the last seconds."""
    rules = ask_prometheus("rules")["groups"][0]["rules"]
    met = sorted(
        rule["name"] for rule in rules
        if ask_prometheus("query", query=re.sub(r"\[\d+m]", "[10s]", rule["query"]))["result"]
    )
    planted = ["RingsideNoisyNeighbour", "RingsideThrottled"]
    is_right = met == planted and all(rule["health"] == "ok" for rule in rules)
    return Score("alerts", "neighbour, throttled", "what was planted", " ".join(met), is_right)


def prometheus(folder: Path) -> Iterator[Score]:
    instances = ["127.0.0.1:9464", "127.0.0.1:9465"]
    with runtimes.running(folder / "output.log") as started:
        redis = started.start("redis-server --bind 127.0.0.1 --dir /var/tmp --save ''")
        processes.wait_for("Redis", lambda: "Ready to accept" in started.log.read_text())
        started.start("redis-cli -r -1 -i 0.01 incr count")
        started.start(f"{RINGSIDE} serve --pid {redis.pid} --step processCommand")
        started.docker("observer", f"/bin/ringside serve --listen {instances[1]}", IN_DOCKER)
        started.docker("limited", SPIN, "--network none --cpus 0.2")
        for name in "web", "batch":
            started.docker(name, SPIN, "--network none --cpuset-cpus 0")
        started.start(
            "sh -c 'while sleep 0.5; do dd if=/dev/zero of=/var/tmp/written bs=64k count=1"
            " oflag=direct 2>/dev/null; done'"
        )
        start_prometheus(started, instances)
        time.sleep(20)
        dashboard = json.loads((SHIPPED / "grafana-dashboard.json").read_text())
        for panel in dashboard["panels"]:
            yield score_panel(panel, instances)
        delays = next(panel for panel in dashboard["panels"] if "delayed" in panel["title"])
        for wanted in "web, held up by batch", "limited, held up by throttled":
            count = sum(legend.startswith(wanted) for legend in legends_of(delays, ".*"))
            yield Score("dashboard", wanted[:22], "what was planted", f"{count} hosts", count == 2)
        yield score_alerts()


TRIALS = [Trial("containers", containers), Trial("prometheus", prometheus)]
