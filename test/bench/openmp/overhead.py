"""Prints the time that tracerec adds to OpenMP constructs: overhead.py TRACEREC CONSTRUCTS [REPEATS]"""
import os
import statistics
import subprocess
import sys
import tempfile

ROUNDS = 41
DEFAULT_REPEATS = 100000


def command_time(command: list[str]) -> dict[str, float]:
    """Nanoseconds for each construct."""
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run(command, cwd=folder, env=os.environ | {"OMP_PROC_BIND": "spread"}, capture_output=True,
                                text=True)
    if result.returncode != 0 or "warning" in result.stderr:
        sys.exit(f"{' '.join(command)} failed:\n{result.stderr}")
    return {name: float(value) for name, value in (line.split(": ") for line in result.stdout.splitlines())}


def main(tracerec: str, constructs: str, repeats: str = str(DEFAULT_REPEATS)) -> None:
    program = [os.path.abspath(constructs), repeats]
    # The commands take turns, so that a busy spell of the machine hits them alike.
    rounds = [(command_time(program), command_time([os.path.abspath(tracerec), "--no-finish", "--max-size", "1TB",
                                                    *program]))
              for _ in range(ROUNDS)]
    print(f"2 threads, {repeats} repeats, medians of {ROUNDS} runs, per thread")
    for name in rounds[0][0]:
        untraced = statistics.median(plain[name] for plain, _ in rounds)
        added = statistics.median(recorded[name] - plain[name] for plain, recorded in rounds)
        print(f"{name:22} {untraced:6.0f} ns untraced, {added:6.0f} ns added, "
              f"{1 + added / untraced:5.2f} times as long")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
