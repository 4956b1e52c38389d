"""Two ranks, of which the first sends a second late."""
import time

from mpi4py import MPI

world = MPI.COMM_WORLD
world.Barrier()
if world.rank == 0:
    time.sleep(1)
    world.send({"cells": 4}, dest=1, tag=7)
else:
    assert [world.recv(source=source, tag=7) for source in [0]] == [{"cells": 4}]
