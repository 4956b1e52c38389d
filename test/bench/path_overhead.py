"""Prints what tracerec adds to an MPI call from a new call path: path_overhead.py TRACEREC MANY_PATHS"""
import os
import statistics
import subprocess
import sys
import tempfile

ROUNDS = 15


def microseconds(*command: str) -> list[float]:
    """Of a call from a new path, and from a known one."""
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    return [float(line) for line in output.split()]


def main(tracerec: str, program: str) -> None:
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    rounds = [zip(microseconds(program), microseconds(tracerec, "--no-finish", program)) for _ in range(ROUNDS)]
    print(f"4,096 paths of 15 frames that differ only in return addresses, medians of {ROUNDS} runs")
    for name, pairs in zip(("new path", "known path"), zip(*rounds)):
        untraced, traced = map(statistics.median, zip(*pairs))
        print(f"{name:10} {untraced:5.2f} us untraced, {traced - untraced:5.2f} us added")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(os.path.abspath, sys.argv[1:]))
