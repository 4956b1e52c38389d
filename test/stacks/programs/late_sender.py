"""Rank 0 sleeps for a second before it sends to rank 1."""
import time

from mpi4py import MPI

world = MPI.COMM_WORLD
world.Barrier()
if world.rank == 0:
    time.sleep(1)
    world.send(42, dest=1)
else:
    print(world.recv(source=0))
