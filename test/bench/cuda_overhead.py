"""Prints the slowdown of PyTorch and CuPy under tracerec, on an NVIDIA GPU: cuda_overhead.py TRACEREC [PAIRS]"""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DEFAULT_PAIRS = 7
PROGRAM = Path(__file__).resolve().parents[1] / "e2e/programs/gpu_frameworks.py"
# The small cases keep the host busy with launches, and leave the GPU idle. Each takes about two seconds.
STEPS = {"torch": 100, "cupy": 1000, "torch-small": 2500, "cupy-small": 25000}


def job_run(command: list[str]) -> tuple[str, float, float]:
    """The result, the seconds of the steps, and those of the whole job."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        result, seconds = subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout.decode().split()
        return result, float(seconds), time.monotonic() - start


def main(tracerec: str, pair_count: int) -> None:
    print(f"{pair_count} pairs of runs in alternating order, without writing the archive")
    for case, steps in STEPS.items():
        program = [sys.executable, str(PROGRAM), case, str(steps)]
        commands = [program, [tracerec, "--no-finish", *program]]
        pairs = [[job_run(command) for command in commands[::order]][::order]
                 for order in ([1, -1] * pair_count)[:pair_count]]
        if len({job[0] for pair in pairs for job in pair}) != 1:
            sys.exit(f"{case} gave different results: {pairs}")
        ratios = sorted(traced[1] / plain[1] for plain, traced in pairs)
        outside = statistics.median(traced[2] - traced[1] - plain[2] + plain[1] for plain, traced in pairs)
        print(f"{case:12} steps: {statistics.median(plain[1] for plain, _ in pairs):.2f} s untraced, median ratio "
              f"{statistics.median(ratios):.3f} ({ratios[0]:.3f} to {ratios[-1]:.3f}); start and end: {outside:+.2f} s",
              flush=True)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(os.path.abspath(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) == 3 else DEFAULT_PAIRS)
