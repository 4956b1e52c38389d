"""patan-mpi on generated traces, whose causal chains cross between its processes thousands of times."""
from pathlib import Path

import pytest

from commands import run
from generated import PATTERNS, generate_trace


@pytest.mark.parametrize("pattern", PATTERNS)
def test_three_processes_in_little_memory_give_patans_cube(pattern):
    generate_trace(pattern, "--ranks", 11, "--events", 40000, "--nodes", 3, "--skew", 40000)
    run("patan", "trace.otf2", "-o", "alone.json")
    run("mpirun", "-n", 3, "patan-mpi", "trace.otf2", "--memory", "1M", "-o", "together.json")
    assert Path("together.json").read_bytes() == Path("alone.json").read_bytes()
