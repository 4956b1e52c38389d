"""Prints the time that tracerec and EZTrace add to an MPI call: recorder_overhead.py TRACEREC HALO [STEPS]"""
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

RANKS = 2
ROUNDS = 41
DEFAULT_STEPS = 200000
# So small that nearly all calls are folded, as in a long job.
BUDGET = "2MB"
ENVIRONMENT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
               "OMPI_MCA_rmaps_base_oversubscribe": "1"}


@dataclass(frozen=True)
class Timing:
    call_ns: float  # within the program's loop
    whole_seconds: float  # from the launch until the archive is complete


def command_time(command: list[str]) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        result = subprocess.run(command, cwd=folder, env=os.environ | ENVIRONMENT, capture_output=True, text=True)
        whole_seconds = time.monotonic() - start
        recorded = any(name.endswith(".otf2") for _, _, names in os.walk(folder) for name in names)
    loop = re.search(r"([\d.]+) seconds, (\d+) calls", result.stdout)
    is_traced = any(os.path.basename(word) in ("tracerec", "eztrace") for word in command)
    if result.returncode != 0 or not loop or recorded != is_traced:
        sys.exit(f"{' '.join(command)} failed:\n{result.stderr}")
    return Timing(float(loop[1]) * 1e9 / int(loop[2]), whole_seconds)


def main(tracerec: str, halo: str, steps: str = str(DEFAULT_STEPS)) -> None:
    launcher, program = ["mpirun", "-n", str(RANKS)], [os.path.abspath(halo), steps]
    commands = {"untraced": launcher + program, "tracerec": [os.path.abspath(tracerec)] + launcher + program}
    commands["budget"] = [os.path.abspath(tracerec), "--budget", BUDGET] + launcher + program
    if shutil.which("eztrace"):
        commands["eztrace"] = launcher + ["eztrace", "-t", "openmpi"] + program

    # The commands take turns, so that a busy spell of the machine hits them alike.
    rounds = [{name: command_time(command) for name, command in commands.items()} for _ in range(ROUNDS)]
    call_ns = {name: statistics.median(timings[name].call_ns for timings in rounds) for name in commands}
    whole = {name: statistics.median(timings[name].whole_seconds for timings in rounds) for name in commands}
    # Runs are compared within their round: a host that moves the cores apart doubles even the untraced time.
    added = {name: statistics.median(timings[name].call_ns - timings["untraced"].call_ns for timings in rounds)
             for name in commands}

    print(f"halo exchange, {RANKS} ranks, {steps} steps, medians of {ROUNDS} runs")
    for name in commands:
        print(f"{name:9} {call_ns[name]:6.0f} ns per MPI call, {added[name]:6.0f} ns added, "
              f"{whole[name]:5.2f} s in all")
    print(f"--budget {BUDGET} / none: {call_ns['budget'] / call_ns['tracerec']:.2f} of the time of a call, "
          f"{added['budget'] / added['tracerec']:.2f} of the time added")
    if "eztrace" in commands:
        print(f"tracerec / eztrace: {added['tracerec'] / added['eztrace']:.2f} of the time added per call, "
              f"{whole['tracerec'] / whole['eztrace']:.2f} of the whole run")
    else:
        print("eztrace is not installed, so there is no ratio")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
