"""The suite's own guard against tests that do not run."""
import os
import sys
from pathlib import Path

import pytest

from commands import SOURCE, run


@pytest.mark.parametrize("setup, outcome", [("", "3 skipped"), ("test", "1 failed, 1 skipped, 1 error")])
def test_the_stock_setup_allows_only_the_skips_that_it_expects(setup, outcome):
    Path("test_some.py").write_text("""import pytest
def test_mount(): pytest.skip("may not mount")
def test_mpich(): pytest.skip("needs MPICH")
@pytest.mark.skipif(True, reason="needs hpcc")
def test_hpcc(): pass
""")
    environment = {**os.environ, "PATAN_STOCK_SETUP": setup, "PYTHONPATH": str(SOURCE / "test/e2e")}
    assert outcome in run(sys.executable, "-m", "pytest", "-p", "skips", status=None, env=environment).stdout
