"""An unfinished journal of release a7d8f22 is still finished whole."""
import pytest

from commands import SOURCE, run
from cubes import Cube
from recordings import Trace, needs_recorder  # noqa: F401


def test_journals_of_version_1_are_finished_whole():
    """Two ranks of two threads, built by GCC and run on libomp, with samples. The program itself is gone."""
    run("tar", "-xf", SOURCE / "test/e2e/released/journal-1.tar.xz")
    trace = Trace(result=run("tracerec", "--finish", "trace.otf2"))
    assert trace.check_matching() == 3 and "damaged" not in trace.result.stderr
    assert len(trace.select("THREAD_TEAM_BEGIN")) == len(trace.select("THREAD_TASK_COMPLETE")) == 12
    assert sum(event.kind == "CALLING_CONTEXT_SAMPLE" for event in trace.sampled) == 28
    cube = Cube()
    # As that release's patan gave them.
    for metric, value in {"time": 2.35570863, "visits": 60, "bytes_sent": 12, "mpi_latesender": 0.028380622}.items():
        assert cube.value(metric) == pytest.approx(value, abs=1e-9), metric
