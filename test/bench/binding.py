"""binding.py TRACEREC PATAN [ROUNDS]: the predicted saving of a better binding beside the real one, on two cores."""
import json
import os
import re
import statistics
import sys
import tempfile
from pathlib import Path

from sampling_overhead import output

SOURCE = Path(__file__).resolve().parents[2]
MELT = "/usr/share/lammps/examples/melt/in.melt"
ONE_CORE = ("mpirun", "-n", "2", "taskset", "-c", "0")
TWO_CORES = ("mpirun", "-n", "2")
DEFAULT = ("mpirun", "-x", "OMP_NUM_THREADS=2", "-n", "1")
MAPPED = (*DEFAULT, "--map-by", "slot:PE=2", "--bind-to", "core", "-x", "OMP_PLACES=cores")
CASES = {"threads, steps of 0.3 ms": (DEFAULT, MAPPED, ("./threads", "1500", "100000")),
         "threads, steps of 15 ms": (DEFAULT, MAPPED, ("./threads", "30", "5000000")),
         "ranks, steps of 0.3 ms": (ONE_CORE, TWO_CORES, ("./ranks", "300", "100000")),
         "ranks, messages of 4 MB": (ONE_CORE, TWO_CORES, ("./ranks", "60", "2000000", "4000000")),
         "LAMMPS melt": (ONE_CORE, TWO_CORES, ("lmp", "-log", "none", "-in", MELT))}


def seconds(text: str) -> float:
    return max(map(float, re.findall(r"^(?:Loop time of|\d+) (\S+) (?:on|\S+$)", text, re.M)))


def predict(tracerec: str, patan: str, *command: str) -> float:
    output(tracerec, *command)
    output(patan, "trace.otf2", "-o", "cube.json")
    findings = json.loads(Path("cube.json").read_text())["findings"]
    return next((float(finding["gain"]) for finding in findings if "A shared core" in finding["text"]), 0)


def main(tracerec: str, patan: str, rounds: str = "5") -> None:
    tracerec, patan = map(os.path.abspath, (tracerec, patan))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        program = str(SOURCE / "test/e2e/programs/placement.c")
        output("mpicc", "-O2", "-g", program, "-o", "ranks")
        output("mpicc", "-O2", "-g", "-fopenmp", program, "-o", "threads")
        print(f"medians of {rounds} rounds; the real runs are not recorded")
        for name, (bad, good, command) in CASES.items():
            turns = [(predict(tracerec, patan, *bad, *command), seconds(output(*bad, *command)),
                      seconds(output(*good, *command))) for _ in range(int(rounds))]
            predicted, slow, fast = map(statistics.median, zip(*turns))
            print(f"{name:26} {slow:.2f} s, predicted {predicted:.3f} s, saved {slow - fast:.3f} s "
                  f"({predicted / (slow - fast) - 1:+.0%})", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
