"""The fold's core: times and visits through gaps, against those of the same recording kept whole."""
import re
import shutil
from pathlib import Path

import pytest

from commands import run
from folding import FOLD_JOURNAL, assert_same_sums, cells, finish, record_journal
from recordings import Trace, build, needs_recorder  # noqa: F401

# Period, length and tail in microseconds, and the bytes between two flushes.
SPARSE, DENSE, NOTHING = (5000, 300), (100, 30), (1000, 0)


@pytest.fixture(scope="module")
def journal(tmp_path_factory):
    folder = tmp_path_factory.mktemp("steps")
    return record_journal(folder, "--sample", "0", "--no-io", "--no-pthreads", "mpirun", "-n", 1,
                          build("varied_steps.c", output=folder / "app"))


def parameters(trace, name):
    return [event for event in trace.select("PARAMETER_UINT64") if f'"tracerec::{name}"' in event.fields["Parameter"]]


@pytest.mark.parametrize("folds", [[SPARSE], [DENSE], [NOTHING], [(*SPARSE, 2000, 1)],
                                   [(*SPARSE, 0, 3000), (10000, 100)], [DENSE, (200, 30, 0, 500), NOTHING]], ids=str)
def test_times_and_visits_are_those_of_the_whole_recording(journal, folds):
    finish(journal, "full")
    assert "warning" not in finish(journal, "folded", *folds).stderr
    assert_same_sums("full", "folded", "time", "visits", "overhead")
    assert parameters(Trace("folded.otf2"), "gap_begin")


def test_a_fold_that_keeps_everything_changes_nothing(journal):
    finish(journal, "full")
    finish(journal, "folded", (1000, 1000, 0, 1000))
    assert Path("folded/0.evt").read_bytes() == Path("full/0.evt").read_bytes()


def test_folding_again_merges_gaps_as_if_they_had_been_one(journal):
    finish(journal, "once", NOTHING)
    finish(journal, "twice", (*DENSE, 0, 700), NOTHING)
    once, twice = (Trace(f"{name}.otf2") for name in ("once", "twice"))
    assert len(parameters(once, "gap_begin")) == len(parameters(twice, "gap_begin")) < 5
    assert sorted(stay.attributes.get("visits", "") for stay in parameters(once, "gap_time")) == \
        sorted(stay.attributes.get("visits", "") for stay in parameters(twice, "gap_time"))


def test_a_call_that_overlaps_a_stretch_is_kept_with_its_callback(journal):
    finish(journal, "folded", (20000, 1))
    trace = Trace("folded.otf2")
    enters, leaves = ([event for event in trace.select(f"CALLING_CONTEXT_{kind}") if event.call == "MPI_Comm_free"]
                      for kind in ("ENTER", "LEAVE"))
    # Each stretch is too short for more than one.
    assert len(enters) <= len(parameters(trace, "gap_begin")) < 300
    assert max(leave.time - enter.time for enter, leave in zip(enters, leaves)) >= 30e6
    assert sum(count for path, count in trace.visits().items() if "on_delete" in path) == 2 * len(enters)


def test_the_stays_of_a_gap_fill_it(journal):
    finish(journal, "folded", SPARSE)
    trace = Trace("folded.otf2")
    for begin, end in zip(parameters(trace, "gap_begin"), parameters(trace, "gap_end"), strict=True):
        assert end.time - begin.time == begin["Value"]
    assert sum(stay["Value"] for stay in parameters(trace, "gap_time")) == \
        sum(begin["Value"] for begin in parameters(trace, "gap_begin"))


def test_gaps_are_finished_by_several_processes(tmp_path):
    journal = record_journal(tmp_path, "--sample", "0", "mpirun", "-n", 3, build("collectives.c"))
    finish(journal, "full")
    finish(journal, "folded", (500, 50), launcher=("mpirun", "-n", 2))
    assert_same_sums("full", "folded", "time", "visits")


def test_an_archive_of_enters_and_leaves_has_the_same_calls(journal):
    finish(journal, "full", options=["--enter-leave"])
    finish(journal, "folded", SPARSE, options=["--enter-leave"])
    full, folded = assert_same_sums("full", "folded", "mpi")
    calls = [{key: value for key, value in cells(cube, "visits").items() if re.search(r"MPI_\w+$", key[0])}
             for cube in (full, folded)]
    assert calls[0] == calls[1] and len(folded.paths) == len(set(folded.paths))
    # A burst that an edge cuts may count for the caller, and those in which the thread lost its core are often cut.
    computed = 900 * 5e-6
    assert 0.9 * computed < folded.value("comp", "> exchange$") < 1.05 * full.value("comp", "> exchange$")


def test_records_that_could_not_be_summed_are_reported_by_both_programs(journal):
    gap_begin = bytes([35, 0, 3, 0])
    shutil.copytree(journal, "lost.journal")
    run(FOLD_JOURNAL, "lost.journal", *SPARSE)
    thread = next(Path("lost.journal").glob("*.0.thread"))
    thread.write_bytes(thread.read_bytes().replace(gap_begin + bytes(4), gap_begin + bytes([7, 0, 0, 0]), 1))
    assert "7 records could not be summed" in run("tracerec", "--finish", "lost.otf2").stderr
    assert "records could not be summed" in run("patan", "lost.otf2").stderr


def test_a_journal_that_is_cut_within_a_gap_is_called_damaged(journal):
    gap_resume = bytes([36, 0, 2, 0])
    shutil.copytree(journal, "cut.journal")
    run(FOLD_JOURNAL, "cut.journal", *SPARSE)
    thread = next(Path("cut.journal").glob("*.0.thread"))
    thread.write_bytes(thread.read_bytes()[:thread.read_bytes().rindex(gap_resume)])
    assert "damaged" in run("tracerec", "--finish", "cut.otf2", status=None).stderr
    trace = Trace("cut.otf2")
    assert len(parameters(trace, "gap_begin")) == len(parameters(trace, "gap_end"))
    assert "damage" in run("patan", "cut.otf2").stderr
