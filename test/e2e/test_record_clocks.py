"""The clock offsets of a second host. It shares this one's kernel, so its own clock is written into its journal."""
import re
import shutil
import struct
from pathlib import Path

import pytest

from commands import run
from folding import FOLD_JOURNAL
from recordings import Trace, build, needs_recorder  # noqa: F401
from jobs import second_host

PROCESS, ANCHOR, WORLD = 1, 2, 3


@pytest.fixture(scope="module")
def journals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("meetings")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        run("tracerec", "--no-finish", *second_host(), build("meetings.c"))
    return folder / "trace.journal"


def records(data):
    """Of a process file whose window has never moved."""
    position, _, moved, length = struct.unpack_from("<IQQQ", data, 12)
    assert moved == 0
    end = position + length
    while position < end:
        kind, _, words = struct.unpack_from("<BBH", data, position)
        yield kind, position
        position += 8 * words


def finish_with_clock(journals, offset, drift, *launcher):
    for path in Path(shutil.copytree(journals, "trace.journal")).glob("*.process"):
        data = bytearray(path.read_bytes())
        if not any(kind == WORLD and data[position + 4] == 1 for kind, position in records(data)):
            continue
        for kind, position in records(data):
            if kind == PROCESS:
                struct.pack_into("40s", data, position + 24, b"another boot")
            elif kind == ANCHOR:
                monotonic, realtime = struct.unpack_from("<QQ", data, position + 16)
                struct.pack_into("<QQ", data, position + 16, monotonic + int(monotonic * drift), realtime + offset)
        path.write_bytes(data)
    run(*launcher, "tracerec", "--finish", "trace.otf2")
    return Trace()


def offsets():
    return re.findall(r"^CLOCK_OFFSET +(\d+) .*Offset: ([-+]?\d+)", run("otf2-print", "-C", "trace.otf2").stdout, re.M)


@pytest.mark.parametrize("offset, drift", [(3 * 10**9, 0), (-3 * 10**9, 0), (2 * 10**9, 800e-6), (0, -800e-6)])
def test_no_rank_leaves_before_the_other_has_entered(journals, offset, drift):
    trace = finish_with_clock(journals, offset, drift)
    begins, ends = ([trace.select(f"MPI_COLLECTIVE_{side}", rank) for rank in (0, 1)] for side in ("BEGIN", "END"))
    assert len(ends[0]) == len(ends[1]) == 100
    for rank in (0, 1):
        assert all(begin.time <= end.time for begin, end in zip(begins[rank], ends[1 - rank]))
    if offset:
        found = dict(offsets())
        assert int(found["1"]) - int(found.get("0", 0)) == pytest.approx(-offset, abs=20e6)

    start, length = map(int, re.search(r"Global Offset: (\d+), Length: (\d+)",
                                       run("otf2-print", "-G", "trace.otf2").stdout).groups())
    times = [event.time for event in trace.events]
    assert 0 <= min(times) - start < 1e6 and 0 <= start + length - max(times) < 1e6


def test_ranks_that_share_a_clock_get_no_offsets(journals):
    shutil.copytree(journals, "trace.journal")
    run("tracerec", "--finish", "trace.otf2")
    assert offsets() == []


def test_operations_in_gaps_count_for_the_fit(journals):
    run(FOLD_JOURNAL, shutil.copytree(journals, "folded.journal"), 2000, 700)
    trace = finish_with_clock("folded.journal", 3 * 10**9, 0)
    assert 0 < len(trace.select("MPI_COLLECTIVE_END", 0)) < 100
    found = dict(offsets())
    assert int(found["1"]) - int(found.get("0", 0)) == pytest.approx(-3 * 10**9, abs=20e6)
    assert "clocks" not in run("patan", "--no-clock-correction", "trace.otf2").stderr
