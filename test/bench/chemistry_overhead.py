"""Prints the slowdown of NWChem, CP2K and Quantum ESPRESSO under tracerec: chemistry_overhead.py TRACEREC [PAIRS]"""
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from application_overhead import quiet_seconds, ratios_describe

DEFAULT_PAIRS = 31
INPUTS = Path(__file__).resolve().parent / "inputs"
# The command, and where it prints the total energy.
PROGRAMS = {
    "NWChem": (["nwchem.openmpi", str(INPUTS / "water.nw")], r"Total DFT energy = +(\S+\.\d{8})"),
    "CP2K": (["cp2k.psmp", "-i", str(INPUTS / "water.cp2k")], r"ENERGY\| Total.*: +(\S+\.\d{8})"),
    "Quantum ESPRESSO": (["pw.x", "-i", str(INPUTS / "silicon.pw")], r"! +total energy += +(\S+)"),
}


def job_run(command: list[str], pattern: str) -> tuple[float, str]:
    """The seconds of the whole job, and its energy."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        output = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
        return time.monotonic() - start, re.findall(pattern, output)[-1]


def main(tracerec: str, pair_count: int) -> None:
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", OMP_NUM_THREADS="1")
    print(f"2 ranks, {pair_count} pairs of runs in alternating order, without writing the archive")
    for name, (program, pattern) in PROGRAMS.items():
        commands = [["mpirun", "-n", "2", *program], [tracerec, "--no-finish", "mpirun", "-n", "2", *program]]
        pairs = [[job_run(command, pattern) for command in commands[::order]][::order]
                 for order in ([1, -1] * pair_count)[:pair_count]]
        energies = {energy for pair in pairs for _, energy in pair}
        if len(energies) != 1:
            sys.exit(f"{name} gave different energies: {energies}")
        untraced, traced = (quiet_seconds([pair[side][0] for pair in pairs]) for side in (0, 1))
        ratios = [second / first for (first, _), (second, _) in pairs]
        print(f"{name:17} fastest quarter {untraced:.2f} s untraced, {traced:.2f} s traced, ratio "
              f"{traced / untraced:.3f}; {ratios_describe(ratios)}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(os.path.abspath(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) == 3 else DEFAULT_PAIRS)
