"""Measures the CPU time that an idle `dejabug serve` uses. Linux only.

python -m benchmarks.idle
"""

import os
import subprocess
import time
from pathlib import Path

from benchmarks.staging import staging
from tests.support import samples
from tests.support.process import serving

# DBOS polls its schedules more often in its first minute.
WARM_UP_SECONDS, SECONDS = 75, 120


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    with staging("github", samples.TRACKER, {}) as stage:
        stage.run("sync")
        stage.run("train")
        with serving(stage.workspace.environment, stdout=subprocess.DEVNULL) as service:
            time.sleep(WARM_UP_SECONDS)
            before = cpu_seconds(service.pid)
            time.sleep(SECONDS)
            print(f"Idle for {SECONDS} s: {(cpu_seconds(service.pid) - before) / SECONDS:.1%} of a core.")


if __name__ == "__main__":
    main()
