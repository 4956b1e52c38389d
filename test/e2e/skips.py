"""On the machine that share/quickstart sets up, a test that skips for another reason than these fails."""
import os
from pathlib import Path

import pytest

EXPECTED = {
    # What Debian 12 lacks, or only the benchmarks install.
    "Caliper is not installed", "EZTrace is not installed", "NVTX is not installed", "needs MPI 4",
    # What packages cannot give.
    "may not mount", "the kernel refuses perf events", "PAPI does not know this processor"}
WITHOUT_ARCHIVES = {"PATAN_ARCHIVES does not hold that archive", "got empty parameter set"}
WITH_SANITIZERS = {"the sanitizer has memory of its own", "this takes too long with sanitizers"}


def is_expected(reason, setup):
    has_archives = any(Path(os.environ.get("PATAN_ARCHIVES") or "/nonexistent").glob("*/*.otf2"))
    return reason.startswith((*EXPECTED, *(() if has_archives else WITHOUT_ARCHIVES),
                              *(WITH_SANITIZERS if setup == "sanitize" else ())))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    setup = os.environ.get("PATAN_STOCK_SETUP")
    if setup and report.skipped and isinstance(report.longrepr, tuple):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not is_expected(reason, setup):
            report.outcome = "failed"
            report.longrepr = f"This test should have run, but it skipped: {reason}. See test/e2e/skips.py."
