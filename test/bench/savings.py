"""savings.py TRACEREC PATAN FIXABLE [ROUNDS]: predicted savings beside those that the real fixes give, on two cores."""
import json
import os
import re
import statistics
import sys
import tempfile
from pathlib import Path

from sampling_overhead import output

SLAB = Path(__file__).resolve().parents[2] / "share/examples/slab.lmp"
RANKS = ("mpirun", "-n", "2")
THREADS = ("env", "OMP_NUM_THREADS=2", "OMP_PROC_BIND=true", "mpirun", "-n", "1", "--bind-to", "none")
# The launcher, and the remedy that the fix carries out.
CASES = {"schedule": (THREADS, "balance"), "serial": (THREADS, "distribute"), "relay": (RANKS, "remove"),
         "hidden": (RANKS, "balance"), "root": (RANKS, "distribute"), "blocking": (RANKS, "nonblocking"),
         "hot": (RANKS, "speed_up")}


def seconds(*command: str) -> float:
    return float(re.findall(r"Loop time of (\S+)", output(*command))[0])


def predict(tracerec: str, patan: str, command: tuple[str, ...], remedy: str, together: bool) -> tuple[float, str]:
    """The gain and the changes of the first finding with that remedy, or of all of them together."""
    output(tracerec, *command)
    output(patan, "trace.otf2", "-o", "cube.json")
    findings = [finding for finding in json.loads(Path("cube.json").read_text())["findings"]
                if finding["remedy"] == remedy and "changes" in finding]
    if not findings:
        return 0, "no such finding"
    changes = [change for finding in findings[:None if together else 1] for change in finding["changes"]]
    output(patan, "trace.otf2", "-o", "cube.json", *(f"--what-if={change}" for change in changes))
    return json.loads(Path("cube.json").read_text())["what_if"]["gain"], ", ".join(changes)


def main(tracerec: str, patan: str, fixable: str, rounds: str = "5") -> None:
    tracerec, patan, fixable = map(os.path.abspath, (tracerec, patan, fixable))
    lammps = (*RANKS, "lmp", "-log", "none", "-in")
    programs = {"LAMMPS slab": ((*lammps, str(SLAB)), (*lammps, "balanced.lmp"), "balance")}
    programs |= {name: ((*launcher, fixable, name), (*launcher, fixable, name, "fixed"), remedy)
                 for name, (launcher, remedy) in CASES.items()}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        Path("balanced.lmp").write_text(SLAB.read_text().replace("\nrun", "\nbalance 1.0 shift x 10 1.0\nrun"))
        print(f"medians of {rounds} rounds; the real runs are not recorded")
        for name, (before, after, remedy) in programs.items():
            # Moving atoms evens out every function that works on them.
            turns = [(predict(tracerec, patan, before, remedy, name == "LAMMPS slab"), seconds(*before),
                      seconds(*after)) for _ in range(int(rounds))]
            predicted, changes = sorted(turn[0] for turn in turns)[len(turns) // 2]
            saved = statistics.median(slow - fast for _, slow, fast in turns)
            print(f"{name:12} {statistics.median(turn[1] for turn in turns):.2f} s, predicted {predicted:.3f} s, "
                  f"saved {saved:.3f} s ({predicted / saved - 1:+.0%}): {changes}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
