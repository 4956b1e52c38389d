"""Large traces; see test/generator."""
import os
from pathlib import Path

from commands import run

PATTERNS = ("halo", "wavefront", "master-worker", "collectives")


def generate_trace(pattern, *options):
    """Write trace.otf2, and return its number of events."""
    return int(run(Path(os.environ["PATAN_BUILD"]) / "test/generator/generate-trace", pattern, ".", *options).stdout)
