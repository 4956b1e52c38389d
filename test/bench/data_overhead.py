"""Prints what --data costs, and how many of LAMMPS's samples it resolves: data_overhead.py TRACEREC ALLOCATIONS"""
import os
import re
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

from sampling_overhead import MELT, ROUNDS, loop_seconds, output


def print_allocation_cost(tracerec: str, program: str) -> None:
    for size in ("64", "65536"):
        plain, tracked = (float(output(tracerec, *options, program, size)) for options in ((), ("--data",)))
        print(f"malloc and free of {size} bytes take {plain:.0f} ns, and {tracked:.0f} ns with --data")


def print_slowdown(tracerec: str) -> None:
    pairs = [(loop_seconds(tracerec), loop_seconds(tracerec, "--data")) for _ in range(ROUNDS)]
    ratios = [tracked / plain for plain, tracked in pairs]
    print(f"LAMMPS on 2 ranks takes {statistics.median(ratios):.3f} times as long with --data as without "
          f"(median of {ROUNDS} pairs, from {min(ratios):.3f} to {max(ratios):.3f})")


def print_shares() -> None:
    listing = output("sh", "-c", "otf2-print trace.otf2 | grep tracerec::access")
    kinds = Counter(re.findall(r'access" <\d+>; UINT8; (\d+)', listing))
    total = sum(kinds.values())
    print(f"Of {total} samples, {listing.count('tracerec::address') / total:.0%} have an address, "
          f"{listing.count('tracerec::data') / total:.0%} an object, {kinds['8'] / total:.0%} touch no memory, "
          f"and {kinds['0'] / total:.0%} are unknown")


def main(tracerec: str, allocations: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        Path("in.melt").write_text(re.sub(r"^run\s.*", "run 2000", MELT.read_text(), flags=re.M))
        print_allocation_cost(tracerec, allocations)
        print_slowdown(tracerec)
        print_shares()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*(os.path.abspath(path) for path in sys.argv[1:]))
