"""A test that crowds the cores runs alone, since beside it any other would stand still for a large part of a second."""
import fcntl
import os
from pathlib import Path

import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "crowds_the_cores: starts dozens of busy processes")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    build = Path(os.environ["PATAN_BUILD"])
    with open(build / "cores.lock", "w") as cores:
        # Whoever waits for the cores keeps new tests from starting.
        with open(build / "queue.lock", "w") as queue:
            fcntl.flock(queue, fcntl.LOCK_EX)
            fcntl.flock(cores, fcntl.LOCK_EX if item.get_closest_marker("crowds_the_cores") else fcntl.LOCK_SH)
        yield
