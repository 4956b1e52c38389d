"""What the analyzer's benchmarks share: generated traces, and runs that take turns."""
import os
import random
import statistics
import subprocess
import time
from typing import NamedTuple

Command = list[str]


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_bytes: int


def generate(generator: str, pattern: str, folder: str, ranks: int, events: int, *options: str) -> tuple[str, int]:
    """The trace's anchor, and its true number of events."""
    written = subprocess.check_output([generator, pattern, folder, f"--ranks={ranks}", f"--events={events}", *options])
    return f"{folder}/trace.otf2", int(written)


def measure(command: Command) -> Run:
    start = time.perf_counter()
    process = os.posix_spawnp(command[0], command, os.environ,
                              file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
    _, status, usage = os.wait4(process, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def take_turns(rounds: int, *commands: Command) -> list[list[Run]]:
    """Each command's runs. A run is later compared with another of its round, which had much the same noise."""
    runs: list[list[Run]] = [[] for _ in commands]
    # The order varies, since a virtual machine gives memory faster to a run that follows one which has just freed it.
    shuffler = random.Random(1)
    for _ in range(rounds):
        for index in shuffler.sample(range(len(commands)), len(commands)):
            runs[index].append(measure(commands[index]))
    return runs


def seconds(runs: list[Run]) -> str:
    return f"{statistics.median(run.seconds for run in runs):.2f} s"


def peak(runs: list[Run]) -> int:
    return max(run.peak_bytes for run in runs)


def ratio(above: list[Run], below: list[Run]) -> str:
    ratios = sorted(one.seconds / other.seconds for one, other in zip(above, below))
    work = statistics.median(one.processor_seconds / other.processor_seconds for one, other in zip(above, below))
    return f"ratio {statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f}; in processor time {work:.2f})"
