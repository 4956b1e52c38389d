"""Prints the time that tracerec adds to an uncontended mutex: mutex_overhead.py TRACEREC MUTEX"""
import os
import statistics
import subprocess
import sys
import tempfile

ROUNDS = 7


def pair_ns(*command: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return float(subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout)


def main(tracerec: str, program: str) -> None:
    # The commands take turns, so that a busy spell of the machine hits them alike.
    rounds = [(pair_ns(program), pair_ns(tracerec, program)) for _ in range(ROUNDS)]
    untraced, traced = (statistics.median(times) for times in zip(*rounds))
    print(f"uncontended mutex, lock and unlock, medians of {ROUNDS} runs")
    print(f"untraced {untraced:.1f} ns, tracerec {traced:.1f} ns: {traced - untraced:.1f} ns added, "
          f"{traced / untraced:.2f} times as long")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(os.path.abspath, sys.argv[1:]))
