"""Prints the time that tracerec adds to a call of an instrumented function: call_overhead.py TRACEREC CALLS"""
import os
import statistics
import sys
import tempfile

from mutex_overhead import pair_ns

ROUNDS = 5


def main(tracerec: str, program: str) -> None:
    with tempfile.NamedTemporaryFile("w") as rules:
        print("SCOREP_REGION_NAMES_BEGIN EXCLUDE tiny SCOREP_REGION_NAMES_END", file=rules, flush=True)
        recorder = [tracerec, "--no-finish"]
        commands = {"untraced": [], "recorded": [*recorder, "--throttle", "0"], "throttled": recorder,
                    "excluded": [*recorder, "--filter", rules.name]}
        rounds = [[pair_ns(*command, program) for command in commands.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds)]
    print(f"a call of an empty instrumented function, in CPU time, medians of {ROUNDS} runs")
    for name, median in zip(commands, medians):
        print(f"{name:9} {median:5.1f} ns, {median / medians[0]:.1f} times as long as with the C library's hooks")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(os.path.abspath, sys.argv[1:]))
