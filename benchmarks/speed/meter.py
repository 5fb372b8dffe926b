"""`meter.py REPORT COMMAND...` runs a command and writes what it used. SIGTERM kills it with -9.

A process's peak memory starts at its parent's, so the parent has to be as small as this.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

_RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


def main(report: str, *command: str) -> None:
    started = time.monotonic()
    child = os.posix_spawnp(command[0], command, os.environ)
    signal.signal(signal.SIGTERM, lambda *_: os.kill(child, signal.SIGKILL))
    _, status, usage = os.wait4(child, 0)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    used = {
        "status": os.waitstatus_to_exitcode(status),
        "started": started,
        "seconds": time.monotonic() - started,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_mb": usage.ru_maxrss * _RSS_UNIT_BYTES / 1e6,
    }
    Path(report).write_text(json.dumps(used))


if __name__ == "__main__":
    main(*sys.argv[1:])
