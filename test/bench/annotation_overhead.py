"""Prints the cost of an annotated region beside that of a timer: annotation_overhead.py TRACEREC ANNOTATION"""
import os
import subprocess
import sys
import tempfile

ROUNDS = 5


def costs_print(title: str, *command: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        outputs = [subprocess.check_output(command, cwd=folder, stderr=subprocess.DEVNULL) for _ in range(ROUNDS)]
    region, timer = (min(map(float, column)) for column in zip(*(output.split() for output in outputs)))
    print(f"{title}: {region:.1f} ns, {region / timer:.3f} times two calls of clock_gettime ({timer:.1f} ns)")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    tracerec, program = map(os.path.abspath, sys.argv[1:])
    print(f"a region's begin and end, the best of {ROUNDS} runs")
    costs_print("untraced", program)
    costs_print("traced", tracerec, program)
