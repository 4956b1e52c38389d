"""budget_accuracy.py TRACEREC PATAN LONG_JOBS FOLD_JOURNAL [PROGRAM...]: a twentieth of the journal beside all of it.

Each program is recorded whole, and that recording is also folded, which shows the error of the estimates alone. A
second run under --budget shows the disk and the counts; its waiting also differs as any two runs do.
"""
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from sampling_overhead import output

HERE = Path(__file__).resolve().parent
PART, LEAST_BUDGET = 20, 10**6
COUNTS = ("comms", "syncs", "bytes")
THREADS = ("env", "OMP_NUM_THREADS=2", "mpirun", "-n", "1", "--bind-to", "none")


def programs_prepare(long_jobs: str) -> dict[str, tuple[str, ...]]:
    slab = (HERE.parents[1] / "share/examples/slab.lmp").read_text()
    Path("slab.lmp").write_text(slab.replace("0 10 0 10", "0 3 0 3").replace(" 150", " 70000"))
    water = (HERE / "inputs/water.cp2k").read_text().replace("ENERGY", "MD").replace("240", "60")
    Path("water.cp2k").write_text(water + "&MOTION\n&MD\nSTEPS 60\n&END MD\n&END MOTION\n")
    return {"lammps": ("mpirun", "-n", "2", "lmp", "-log", "none", "-in", "slab.lmp"),
            "cp2k": ("mpirun", "-n", "2", "cp2k.psmp", "-i", "water.cp2k"),
            "master": ("mpirun", "-n", "3", "--oversubscribe", long_jobs, "master", "400000"),
            "tasks": (*THREADS, long_jobs, "tasks", "60000"),
            "late": ("mpirun", "-n", "2", long_jobs, "late", "700000")}


def disk_by_process(journal: Path) -> int:
    """The most that one process has. The names of a process's files begin alike."""
    sizes: Counter[str] = Counter()
    for path in journal.glob("*"):
        try:
            sizes[".".join(path.name.split(".")[:2]).removesuffix(".process")] += path.stat().st_blocks * 512
        except FileNotFoundError:
            continue
    return max(sizes.values(), default=0)


def record(tracerec: str, name: str, budget: int, command: tuple[str, ...]) -> int:
    """Returns the most disk that a process was seen to take."""
    peak = 0
    with subprocess.Popen([tracerec, "--no-finish", f"--budget={budget}", "-o", f"{name}.otf2", *command],
                          stdout=subprocess.DEVNULL) as job:
        while job.poll() is None:
            time.sleep(0.05)
            peak = max(peak, disk_by_process(Path(f"{name}.journal")))
    if job.returncode:
        sys.exit(f"tracerec {' '.join(command)} failed")
    return peak


def analyse(tracerec: str, patan: str, name: str) -> dict:
    output(tracerec, "--finish", f"{name}.otf2")
    output(patan, f"{name}.otf2", "-o", f"{name}.json")
    return json.loads(Path(f"{name}.json").read_text())


def first_finding(cube: dict) -> str:
    if not cube["findings"]:
        return "none"
    finding = cube["findings"][0]
    name = cube["regions"][cube["callpaths"][finding["callpath"]]["region"]]["name"]
    trend = finding.get("trend", {})
    phase = f", from {trend['from'] / cube['run']['duration']:.0%} of the run" if trend.get("kind") == "phase" else ""
    return f"{finding['remedy']} {name}, {finding['gain']:.2f} +-{finding.get('uncertainty', 0):.2f} s{phase}"


def compare(label: str, full: dict, cube: dict) -> None:
    whole, totals = full["working_phase"]["totals"], cube["working_phase"]["totals"]
    wrong = [count for count in COUNTS if whole.get(count) != totals.get(count)]
    estimates = cube.get("estimates", {"share": 1, "stretches": [0]})
    print(f"  {label}: {estimates['share']:.1%} in {len(estimates['stretches'])} stretches; counts that differ: "
          f"{', '.join(wrong) or 'none'}; {cube['clocks']['violations']} effects before their cause; first finding: "
          f"{first_finding(cube)}")
    for metric in cube["metrics"]:
        share = whole.get(metric["id"], 0) / whole["time"]
        if metric["waiting"] and share > 0.05:
            error = totals.get(metric["id"], 0) / totals["time"] / share - 1
            print(f"    {metric['id']} is {share:.1%} of the run: off by {error:+.1%}, said to be uncertain by "
                  f"{metric.get('uncertainty', 0) / totals['time'] / share:.1%}")
    for warning in cube["warnings"]:
        print(f"    warning: {warning}")


def main(tracerec: str, patan: str, long_jobs: str, fold_journal: str, *chosen: str) -> None:
    tracerec, patan, long_jobs, fold_journal = map(os.path.abspath, (tracerec, patan, long_jobs, fold_journal))
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", OMP_NUM_THREADS="1")
    for name in chosen or ("lammps", "cp2k", "master", "tasks", "late"):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            command = programs_prepare(long_jobs)[name]
            # With a budget that it does not reach, a journal has all that folding needs.
            size = record(tracerec, "full", 10**12, command)
            shutil.copytree("full.journal", "folded.journal")
            full = analyse(tracerec, patan, "full")
            print(f"{name}: {full['run']['duration']:.1f} s, {size / 1e6:.1f} MB a process; first finding: "
                  f"{first_finding(full)}")
            period = 2 ** math.ceil(math.log2(full["run"]["duration"] * 1e6 / 64))
            output(fold_journal, "folded.journal", str(period), str(period // 32), str(period // 2))
            compare("folded", full, analyse(tracerec, patan, "folded"))
            budget = max(size // PART, LEAST_BUDGET)
            peak = record(tracerec, "budget", budget, command)
            compare(f"second run, {peak / 1e6:.2f} of {budget / 1e6:.2f} MB", full,
                    analyse(tracerec, patan, "budget"))
            sys.stdout.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
