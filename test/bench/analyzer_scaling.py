"""analyzer_scaling.py PATAN BUILD_TRACE: what ten times the ranks cost, in shapes that tempt a quadratic analysis."""
import os
import subprocess
import sys
import tempfile

STEPS = 100
FEWER, MORE = 400, 4000


def collective(rank, ranks):
    """Everyone waits in one operation, each time for another rank."""
    for step in range(STEPS):
        start, work = step * 10000, 9000 if rank == step * 37 % ranks else 1000 + (rank * 7 + step) % 3000
        yield f"{start}-{start + work} work; {start + work}-{start + 9100} MPI_Allreduce allreduce"


def master_worker(rank, ranks):
    """Between two meetings with one worker, the master has met all the others."""
    for step in range(STEPS):
        start = step * ranks * 100
        for worker in range(1, ranks) if rank == 0 else [rank]:
            turn = start + worker * 100
            yield (f"{turn - 90}-{turn} prepare; {turn}-{turn + 5} MPI_Send send to={worker}" if rank == 0 else
                   f"{max(turn - ranks * 100 + 10, 0)}-{turn + 10} MPI_Recv recv from=0")


def measure(patan, build_trace, shape, ranks):
    """Processor seconds."""
    script = "\n".join(f"rank {rank}\n" + "\n".join(shape(rank, ranks)) for rank in range(ranks))
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([build_trace, folder], input=script, text=True, check=True)
        runs = []
        for _ in range(3):
            process = os.posix_spawn(patan, [patan, folder, "-j", "2"], os.environ,
                                     file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
            _, status, usage = os.wait4(process, 0)
            assert status == 0
            runs.append(usage.ru_utime + usage.ru_stime)
        return min(runs)


def main(patan, build_trace):
    for shape in (collective, master_worker):
        small, large = (measure(patan, build_trace, shape, ranks) for ranks in (FEWER, MORE))
        print(f"{shape.__name__}: {FEWER} ranks {small:.2f} s, {MORE} ranks {large:.2f} s of processor time; "
              f"ratio {large / small:.1f}")


if __name__ == "__main__":
    main(*(os.path.abspath(argument) for argument in sys.argv[1:]))
