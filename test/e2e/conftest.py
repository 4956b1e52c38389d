"""The fixtures of all end-to-end tests."""
import tempfile

import pytest

from browser import page  # noqa: F401
from cores import pytest_configure, pytest_runtest_protocol  # noqa: F401
from installed import empty_folder, prefix  # noqa: F401
from modules import compile_module  # noqa: F401
from skips import pytest_runtest_makereport  # noqa: F401


@pytest.fixture(scope="session", autouse=True)
def own_temporary_folder():
    """An Open MPI job that ends removes the session folder that another, which starts, has just found there."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", folder)
        yield


@pytest.fixture
def spinning(monkeypatch):
    """For two ranks that meet very often. On a busy machine, one that yields loses a time slice at every meeting."""
    monkeypatch.setenv("OMPI_MCA_mpi_yield_when_idle", "0")
