"""Two ranks, of which the second has ten times the work."""
from resource import RUSAGE_THREAD, getrusage

from mpi4py import MPI

world = MPI.COMM_WORLD


def assemble(seconds):
    end = sum(getrusage(RUSAGE_THREAD)[:2]) + seconds  # cpu_time.h says why it is this clock
    while sum(getrusage(RUSAGE_THREAD)[:2]) < end:
        sum(range(20000))


def exchange():
    world.sendrecv(0, 1 - world.rank)


for step in range(8):
    assemble(0.1 if world.rank else 0.01)
    exchange()
