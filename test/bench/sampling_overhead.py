"""Prints what sampling costs, and LAMMPS's hottest functions beside perf's: sampling_overhead.py TRACEREC PATAN COST"""
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROUNDS = 7
MELT = Path("/usr/share/lammps/examples/melt/in.melt")
LAMMPS = ("lmp", "-in", "in.melt", "-log", "none")


def output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def print_sample_cost(tracerec: str, program: str) -> None:
    for depth in ("5", "30"):
        turns = [[float(output(tracerec, "--sample", rate, program, depth)) for rate in ("0", "250")]
                 for _ in range(ROUNDS)]
        bare, sampled = map(statistics.median, zip(*turns))
        print(f"{depth} frames: a tick of the kernel's takes {bare:.1f} us, and {sampled:.1f} us with a sample: "
              f"{(sampled - bare) * 250e-4:.2f}% of the CPU at 250 Hz")


def loop_seconds(*prefix: str) -> float:
    return float(re.findall(r"Loop time of (\S+)", output(*prefix, "mpirun", "-n", "2", *LAMMPS))[0])


def print_hottest(tracerec: str, patan: str) -> None:
    output(tracerec, *LAMMPS)
    output(patan, "trace.otf2", "-o", "cube.json")
    cube = json.loads(Path("cube.json").read_text())
    total = sum(sum(row["values"]) for row in cube["severity"] if row["metric"] == "comp") - sum(
        sum(row["values"]) for row in cube["severity"] if row["metric"] == "off_cpu")
    print("tracerec and patan, of the computation:")
    for hotspot in cube["hotspots"][:5]:
        region = cube["regions"][cube["callpaths"][hotspot["callpath"]]["region"]]
        print(f"{hotspot['time'] / total:10.2%}  {region['name']}")
    output("perf", "record", "-o", "perf.data", "-e", "cpu-clock:u", *LAMMPS)
    print("perf, of all time in user space:")
    report = output("perf", "report", "-i", "perf.data", "--stdio", "--quiet", "--sort", "symbol")
    print("\n".join(report.splitlines()[:5]))


def main(tracerec: str, patan: str, cost: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        Path("in.melt").write_text(re.sub(r"^run\s.*", "run 4000", MELT.read_text(), flags=re.M))
        print_sample_cost(tracerec, cost)
        print_hottest(tracerec, patan)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*(os.path.abspath(path) for path in sys.argv[1:]))
