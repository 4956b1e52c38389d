"""Prints the time that tracerec adds to a write, and to importing SciPy: write_overhead.py TRACEREC WRITES"""
import os
import subprocess
import sys
import tempfile

ROUNDS = 15
IMPORT = ("import time; start = time.thread_time(); import scipy.linalg, scipy.optimize, scipy.sparse; "
          "print(time.thread_time() - start)")


def measure(command: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return float(subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout)


def compare(*commands: list[str]) -> list[float]:
    """The least result of each. The commands take turns, so that a busy spell of the machine hits them alike."""
    return [min(results) for results in zip(*([measure(command) for command in commands] for _ in range(ROUNDS)))]


def main(tracerec: str, program: str) -> None:
    for path in "file", "/dev/null":
        untraced, traced = compare([program, path], [tracerec, program, path])
        print(f"write of 8 bytes to {path}: untraced {untraced:.0f} ns, tracerec {traced:.0f} ns: "
              f"{traced - untraced:.0f} ns added")
    python = ["/usr/bin/python3", "-c", IMPORT]
    without, recorded = compare([tracerec, "--no-io", *python], [tracerec, *python])
    print(f"importing SciPy, CPU time: --no-io {without:.3f} s, tracerec {recorded:.3f} s: "
          f"{recorded / without - 1:+.1%}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(os.path.abspath, sys.argv[1:]))
