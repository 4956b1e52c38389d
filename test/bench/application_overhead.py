"""Prints how much slower LAMMPS runs under tracerec: application_overhead.py TRACEREC [PAIRS]"""
import math
import os
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from sampling_overhead import LAMMPS, MELT, ROUNDS, loop_seconds, output

DEFAULT_PAIRS = 41
STEPS = 1000


def input_write(steps: int) -> None:
    Path("in.melt").write_text(re.sub(r"^run\s.*", f"run {steps}", MELT.read_text(), flags=re.M))


def pair_time(tracerec: str, traced_first: bool) -> tuple[float, float]:
    """The seconds of an untraced and of a traced run."""
    prefixes = {False: (), True: (tracerec, "--no-finish")}
    seconds = {traced: loop_seconds(*prefixes[traced]) for traced in (traced_first, not traced_first)}
    shutil.rmtree("trace.journal")
    return seconds[False], seconds[True]


def quiet_seconds(seconds: list[float]) -> float:
    """Other work on the machine only ever adds time, so the fastest runs are the steadiest."""
    return statistics.mean(sorted(seconds)[:math.ceil(len(seconds) / 4)])


def ratios_describe(ratios: list[float]) -> str:
    """With the sign test's interval for a median, which assumes nothing about the noise."""
    ratios = sorted(ratios)
    outside = max(0, math.floor(len(ratios) / 2 - 0.98 * math.sqrt(len(ratios)) - 0.5))
    return (f"median ratio of a pair: {statistics.median(ratios):.3f} "
            f"(95% interval {ratios[outside]:.3f} to {ratios[-1 - outside]:.3f})")


def foreign_share(*prefix: str) -> float:
    """perf's samples outside LAMMPS and MPI for each within LAMMPS, after the start. A slow spell stretches both."""
    output("perf", "record", "-o", "perf.data", "-e", "cpu-clock", "-F", "1999", "--delay=1000", *prefix,
           "mpirun", "-n", "2", *LAMMPS)
    shutil.rmtree("trace.journal", ignore_errors=True)
    report = output("perf", "report", "-i", "perf.data", "--stdio", "--quiet", "--comm=lmp", "--fields=sample,dso")
    samples = {file: int(count) for count, file in re.findall(r"(\d+) +(\S+)", report)}
    foreign = sum(count for file, count in samples.items() if not re.match("liblammps|libmpi|libopen-|mca_", file))
    return foreign / sum(count for file, count in samples.items() if file.startswith("liblammps"))


def print_shares(tracerec: str) -> None:
    modes = (("--sample", "0"), (), ("--data",))
    prefixes = [(), *((tracerec, "--no-finish", *options) for options in modes)]
    turns = [[foreign_share(*prefix) for prefix in prefixes] for _ in range(ROUNDS)]
    untraced, *traced = map(statistics.median, zip(*turns))
    print(f"time added outside LAMMPS and MPI, by perf, medians of {ROUNDS} runs:")
    for options, share in zip(modes, traced):
        print(f"{share - untraced:8.2%} with {' '.join(('tracerec', *options))}")


def main(tracerec: str, pair_count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        input_write(STEPS)
        pairs = [pair_time(tracerec, number % 2 == 1) for number in range(pair_count)]
        input_write(3 * STEPS)
        print_shares(tracerec)

    untraced, traced = (quiet_seconds(list(seconds)) for seconds in zip(*pairs))
    print(f"LAMMPS's melt, 2 ranks, {STEPS} steps, {pair_count} pairs of runs in alternating order")
    print(f"fastest quarter: {untraced:.3f} s untraced, {traced:.3f} s traced, ratio {traced / untraced:.3f}")
    print(ratios_describe([second / first for first, second in pairs]))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(os.path.abspath(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) == 3 else DEFAULT_PAIRS)
