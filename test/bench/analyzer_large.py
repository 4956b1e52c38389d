"""analyzer_large.py GENERATOR PATAN PATAN_MPI [EVENTS]: what the means for large traces cost, and Scalasca's scout."""
import shutil
import sys
import tempfile

from analyzer_runs import generate, peak, ratio, seconds, take_turns

ROUNDS = 3
RANKS = 64
MEMORY = "48M"
LAUNCHER = ["mpirun", "--oversubscribe", "--allow-run-as-root", "-n"]


def compare_means(generator: str, patan: str, patan_mpi: str, pattern: str, wanted: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        trace, events = generate(generator, pattern, folder, RANKS, wanted)
        threads, bounded, processes = take_turns(ROUNDS, [patan, trace, "-j2"],
                                                 [patan, trace, "-j2", "--memory", MEMORY],
                                                 [*LAUNCHER, "2", patan_mpi, trace, "-j1"])
    print(f"{pattern}, {RANKS} ranks, {events:,} events: -j 2 {seconds(threads)} in {peak(threads) / 1e6:.0f} MB")
    for name, runs in ((f"--memory {MEMORY}", bounded), ("patan-mpi on 2 processes, each", processes)):
        print(f"  {name} {seconds(runs)} in {peak(runs) / 1e6:.0f} MB: {ratio(runs, threads)}", flush=True)


def compare_scout(generator: str, patan: str, ranks: int, wanted: int) -> None:
    """scout takes a process for each rank, and is given Enter and Leave records."""
    with tempfile.TemporaryDirectory() as folder:
        trace, events = generate(generator, "halo", folder, ranks, wanted, "--enter-leave")
        ours, theirs = take_turns(1, [patan, trace, "-j2", "-o", f"{folder}/patan.cubex"],
                                  [*LAUNCHER, str(ranks), "scout.mpi", trace])
    print(f"halo, {ranks} ranks, {events:,} events: scout {seconds(theirs)} in up to {peak(theirs) / 1e6:.0f} MB for "
          f"each rank, patan -j 2 {seconds(ours)} in {peak(ours) / 1e6:.0f} MB: {ratio(theirs, ours)}", flush=True)


def main(generator: str, patan: str, patan_mpi: str, wanted: str = "4000000") -> None:
    for pattern in ("halo", "wavefront"):
        compare_means(generator, patan, patan_mpi, pattern, int(wanted))
    if shutil.which("scout.mpi"):
        for ranks in (2, RANKS):
            compare_scout(generator, patan, ranks, int(wanted))
    else:
        print("Scalasca's scout.mpi is not on PATH, and is left out")


if __name__ == "__main__":
    main(*sys.argv[1:])
