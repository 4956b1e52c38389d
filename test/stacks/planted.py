"""The run that must be understood on every stack."""
import pytest

from commands import SOURCE
from cubes import Cube

# Rank 0 works for a second before it sends to each other rank.
LATE_SENDER = SOURCE / "test/stacks/programs/late_sender.c"


def check_planted_second(trace="trace.otf2", ranks=2):
    cube = Cube(trace)
    assert {location["rank"] for location in cube.data["locations"]} == set(range(ranks))
    for rank in range(1, ranks):
        assert cube.value("mpi_latesender", rank=rank) == pytest.approx(1, abs=0.25)
    return cube
