"""Two ranks, of which the second has ten times the work."""
import time

from mpi4py import MPI

world = MPI.COMM_WORLD


def assemble(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        sum(range(20000))


def exchange():
    world.sendrecv(0, 1 - world.rank)


for step in range(8):
    assemble(0.1 if world.rank else 0.01)
    exchange()
