"""Drives one page of a headless Chromium through its DevTools pipe."""

import fcntl
import json
import os
import select
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

PATIENCE_S = 180
FLAGS = (
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1600,1100",
)


class CheckError(Exception):
    """The check could not be made. The message says why."""


class Page:
    def __init__(self, commands: int, replies: int) -> None:
        self.commands = commands
        self.replies = replies
        self.unread = b""
        self.last_id = 0
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        attached = self.call("Target.attachToTarget", targetId=target, flatten=True)
        self.session = {"sessionId": attached["sessionId"]}

    def call(self, method: str, **parameters: object) -> Any:
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": parameters, **self.session}
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while (reply := self.next_message()).get("id") != self.last_id:
            pass
        if "error" in reply:
            raise CheckError(f"Chromium refused {method}: {reply['error']['message']}")
        return reply["result"]

    def next_message(self) -> Any:
        while b"\0" not in self.unread:
            is_ready = select.select([self.replies], [], [], PATIENCE_S)[0]
            more = os.read(self.replies, 1 << 20) if is_ready else b""
            if not more:
                raise CheckError("Chromium has ended, or does not answer")
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def evaluate(self, script: str) -> Any:
        reply = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in reply:
            raise CheckError(f"the page failed: {reply['result'].get('description')}")
        return reply["result"].get("value")


def high_pipe() -> tuple[int, int]:
    """Neither end is 3 or 4, where Chromium wants its own."""
    reading, writing = os.pipe()
    moved = fcntl.fcntl(reading, fcntl.F_DUPFD, 10), fcntl.fcntl(writing, fcntl.F_DUPFD, 10)
    os.close(reading)
    os.close(writing)
    return moved


@contextmanager
def open_page() -> Iterator[Page]:
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if chromium is None:
        raise CheckError("Chromium is missing; install the package chromium, or set CHROMIUM")
    its_commands, commands = high_pipe()
    replies, its_replies = high_pipe()
    redirect = f'exec "$@" 3<&{its_commands} 4>&{its_replies}'
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = subprocess.Popen(
            ["bash", "-c", redirect, "-", chromium, *FLAGS, *as_root, f"--user-data-dir={profile}"],
            pass_fds=(its_commands, its_replies), stderr=subprocess.DEVNULL,
        )
        os.close(its_commands)
        os.close(its_replies)
        try:
            yield Page(commands, replies)
        finally:
            os.close(commands)
            os.close(replies)
            browser.terminate()
            browser.wait()
