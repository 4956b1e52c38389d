"""Threads through gaps: a folded recording has the sums of the same recording kept whole."""
import os
import shutil

import pytest

from commands import run
from cubes import Cube
from folding import cells, finish, record_journal
from recordings import Trace, build, needs_recorder  # noqa: F401

# Folded twice, the first time with flushes at odd places, as under a budget.
FOLDS = ((5000, 2500, 3000, 3000), (10000, 2000, 1000))
SUMS = ("visits", "comp", "omp_ibarrier", "omp_ebarrier", "omp_taskwait", "omp_critical", "pthread_time")
IDLE = ("omp_idle_threads", "omp_limited_parallelism")
ENVIRONMENT = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)


def program(compiler):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    return build("busy_threads.c", "-O2", "-g", "-fopenmp", "-fno-optimize-sibling-calls", compiler=compiler,
                 output=os.path.abspath("busy"))


def compare(scenario, compiler, metrics, options=()):
    # All fits into that budget, which makes the workers journal what a fold needs.
    journal = record_journal(".", "--budget", "1GB", "--sample", "0", program(compiler), scenario, 200)
    finish(journal, "full", options=options)
    assert "warning" not in finish(journal, "folded", *FOLDS, options=options).stderr
    full, folded = Cube("full.otf2"), Cube("folded.otf2")
    assert [warning for warning in folded.warnings if "--budget" not in warning] == []
    for metric in metrics:
        expected, found = cells(full, metric), cells(folded, metric)
        # Only with both threads' records can the finisher shorten a release that was reported late.
        limit = 0 if metric == "visits" else 2e-4
        assert {key: (expected[key], found[key]) for key in expected.keys() | found.keys()
                if abs(expected[key] - found[key]) > limit and "FLUSH" not in key[0]} == {}, metric
    assert full.value("visits") > 50
    return full, folded


@pytest.mark.parametrize("scenario, compiler", [("regions", "gcc"), ("tasks", "gcc"), ("tasks", "clang"),
                                                ("locks", "gcc"), ("pthreads", "gcc")])
def test_sums_are_those_of_the_whole_recording(scenario, compiler):
    compare(scenario, compiler, SUMS + IDLE)


@pytest.mark.parametrize("scenario, compiler", [("regions", "clang"), ("one_region", "clang"), ("locks", "clang")])
def test_visits_are_those_of_the_whole_recording(scenario, compiler):
    compare(scenario, compiler, ["visits"])


def test_nested_teams_have_the_visits_of_the_whole_recording():
    """Workers are numbered by the first region that they are seen in, which a gap may hide."""
    def by_thread(cube):
        visits = cells(cube, "visits")
        return sorted(sorted((path, count) for (path, _, thread), count in visits.items()
                             if thread == location["thread"] and "FLUSH" not in path)
                      for location in cube.data["locations"])

    full, folded = compare("nested", "clang", [])
    assert by_thread(folded) == by_thread(full)


def test_an_archive_without_calling_contexts_has_the_same_times():
    compare("regions", "gcc", ["omp_ibarrier", "omp_ebarrier", "omp_critical"], options=["--enter-leave"])


def test_a_barrier_that_lasts_the_whole_run_has_its_waiting():
    full, folded = compare("tasks", "gcc", [])
    assert folded.value("omp_ibarrier_wait") == pytest.approx(full.value("omp_ibarrier_wait"), rel=0.1)


def test_a_budget_counts_every_task():
    steps = 4000
    trace = Trace(result=run("tracerec", "--budget", "1MB", program("gcc"), "tasks", steps))
    assert "warning" not in trace.result.stderr
    assert any("gap_begin" in event.fields["Parameter"] for event in trace.select("PARAMETER_UINT64"))
    assert Cube().value("visits", r"\$omp task @[^>]*$") == steps * (2 + 6 + 3)
