"""Runs OpenArena, logs its frames as suite/logs.py describes, and types the orders in its console.

With com_speeds, the engine prints a line at the end of each frame. That line has no time.
"""

import os
import subprocess
import sys
import time


def main() -> int:
    orders = open(os.environ["FIELD_ORDERS"], "rb")
    game = subprocess.Popen(
        sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    assert game.stdin and game.stdout
    # Above the hogs, so that a line is dated when it is printed.
    os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(2))
    for line in game.stdout:
        if line.startswith(b"frame:"):
            line = b"field: frame %.1f\n" % (time.time() * 1000)
            os.write(game.stdin.fileno(), orders.readline())
        os.write(sys.stdout.fileno(), line)
    return game.wait()


if __name__ == "__main__":
    sys.exit(main())
