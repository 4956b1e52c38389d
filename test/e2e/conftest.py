"""The fixtures of all end-to-end tests."""
import pytest

from browser import page  # noqa: F401
from cores import pytest_configure, pytest_runtest_protocol  # noqa: F401
from installed import empty_folder, prefix  # noqa: F401
from modules import compile_module  # noqa: F401
from skips import pytest_runtest_makereport  # noqa: F401


@pytest.fixture
def spinning(monkeypatch):
    """For two ranks that meet very often. On a busy machine, one that yields loses a time slice at every meeting."""
    monkeypatch.setenv("OMPI_MCA_mpi_yield_when_idle", "0")
