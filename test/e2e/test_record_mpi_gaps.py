"""MPI through gaps: sums and matches against those of the same recording kept whole."""
import shutil
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median, quantiles

import pytest

from commands import run
from cubes import Cube
from folding import FOLD_JOURNAL, assert_same_sums, finish, record_journal
from recordings import PROGRAMS, build, needs_recorder  # noqa: F401

STEPS = 100
P2P = ("bytes_sent", "bytes_rcvd", "comms_send", "comms_recv", "mpi_point2point")
COLLECTIVE = ("bytes_cout", "bytes_cin", "comms_cxch", "mpi_collective")
SCENARIOS = {
    "messages": (("message",), (*P2P, "syncs_send", "syncs_recv")),
    "wildcards": (("message", "probe"), P2P),
    "requests": (("message",), P2P),
    "collectives": (("collective",), (*COLLECTIVE, "comms_cdst", "syncs_coll", "mpi_sync_collective")),
    "communicators": (("message", "collective"), (*P2P, *COLLECTIVE)),
    "windows": (("collective", "epoch", "locked"), ("bytes_put", "bytes_get", "comms_rma_puts", "comms_rma_atomics")),
    "files": (("collective",), ("io_bytes_read", "io_bytes_written", "io_calls", "io_opens", "io_syncs",
                                "mpi_io_individual")),
    "threads": (("message",), P2P),
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build("mixed_traffic.c", "-g", "-O1", "-pthread", output=tmp_path_factory.mktemp("mixed") / "app")


def record(program, steps, *scenarios, **options):
    return record_journal(Path.cwd(), "--sample", "0", "--no-io", "--no-pthreads", "mpirun", "-n", 3, program, steps,
                          *scenarios, **options)


def matches(name):
    """By kind, the calls that patan has found to belong together."""
    found = defaultdict(set)
    for line in run("patan", "-j", 1, "--no-clock-correction", "-p", "./list.so", f"{name}.otf2").stdout.splitlines():
        if line.startswith("match "):
            found[line.split()[1]].add(tuple(line.split()[2:]))
    return found


def microseconds(found):
    """Of most steps at their median pace, whatever MPI_Init and a busy machine have added."""
    ends = quantiles((int(call.split("@")[1]) for call, *_ in found["visit"]), n=20)
    return max(int(16 * median(end - start for start, end in zip(ends, ends[1:]))) // 1000, 100)


def complaints(cube):
    return [warning for warning in cube.warnings if "larger --budget" not in warning]


def traffic(cube):
    table, sums = cube.data.get("messages", {}).get("flows", defaultdict(list)), Counter()
    for *key, messages, size in zip(*(table[name] for name in ("sender", "receiver", "size", "messages", "bytes"))):
        sums.update({(*key, "messages"): messages, (*key, "bytes"): size})
    return sums


def files(cube):
    return {file["name"]: (file["bytes_read"], file["bytes_written"], file["calls"],
                           pytest.approx(file["time"], abs=1e-5))
            for file in cube.data.get("files", [])}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_sums_are_exact_and_matching_resumes(program, compile_module, scenario):
    kinds, metrics = SCENARIOS[scenario]
    compile_module(PROGRAMS / "list_matches.c", "list.so")
    journal = record(program, STEPS, scenario)
    finish(journal, "full")
    whole = matches("full")
    period = microseconds(whole) // 4
    folds = {"once": [(period, period // 2)],
             "merged": [(period // 8, period // 12, 0, 600), (period // 2, period // 12, 0, 2000)],
             "flushed": [(period, period // 2, 0, 300)]}
    for name, arguments in folds.items():
        assert "warning" not in finish(journal, name, *arguments).stderr
        full, folded = assert_same_sums("full", name, "visits", *metrics)
        assert complaints(folded) == full.warnings == []
        assert traffic(folded) == traffic(full) and files(folded) == files(full)
        assert bool(traffic(full)) == ("message" in kinds) and bool(files(full)) == (scenario == "files")
        found = matches(name)
        kept = {call for call, *_ in found["visit"]}
        assert len(kept) < len(whole["visit"])
        for kind in kinds:
            assert found[kind] <= whole[kind]
            possible = {calls for calls in whole[kind] if kept.issuperset(calls)}
            print(name, kind, len(found[kind]), len(possible), len(whole[kind]))
            # A collective operation needs the other members too, and threads that share a channel confuse its order.
            assert name == "merged" or len(found[kind]) >= len(possible) * 0.6


def test_a_gap_does_not_grow_with_the_communicators_windows_and_tags_in_it(program):
    sizes = []
    for steps in (70, 280):
        journal = record(program, steps, "communicators", "messages", "requests", "windows", "files")
        run(FOLD_JOURNAL, journal, 10**9, 0, 0, 3000)
        run(FOLD_JOURNAL, journal, 10**9, 0)
        sizes.append(sum(file.stat().st_size for file in journal.glob("*.*")))
        shutil.rmtree(journal)
    assert sizes[1] < 1.1 * sizes[0]


def test_gaps_are_matched_in_an_archive_that_several_processes_finish(program, compile_module):
    compile_module(PROGRAMS / "list_matches.c", "list.so")
    journal = record(program, 40, "communicators", "windows", "files")
    finish(journal, "full", options=["--enter-leave"])
    period = microseconds(matches("full")) // 3
    finish(journal, "one", (period, period // 2), options=["--enter-leave"])
    finish(journal, "several", (period, period // 2), options=["--enter-leave"], launcher=("mpirun", "-n", 2))
    found, whole = matches("several"), matches("full")
    assert found == matches("one")
    assert found["message"] <= whole["message"] and found["collective"] <= whole["collective"]
    assert files(Cube("several.otf2")) == files(Cube("full.otf2"))


def test_a_deadlock_is_explained_by_what_was_sent_and_posted_in_gaps(program):
    journal = record(program, 30, "deadlock", "communicators", "windows", "collectives", status=None)
    finish(journal, "full")
    finish(journal, "folded", (10**9, 0))
    full, folded = Cube("full.otf2"), Cube("folded.otf2")
    places = [[(place["state"], place["waits"]) for place in cube.data["post_mortem"]["places"]]
              for cube in (full, folded)]
    assert places[0] == places[1] and places[1][0][1][0]["tag"] == 11
    for field in ("absences", "deadlocks"):
        assert folded.data["post_mortem"][field] == full.data["post_mortem"][field] != []
    assert complaints(folded) == full.warnings and "from rank 1 to rank 0 with tag 12" in "".join(folded.warnings)
    assert folded.messages["matched"] < full.messages["matched"] / 2


def test_more_requests_than_a_gap_can_hand_to_another_thread_are_said_and_still_matched(program, compile_module):
    compile_module(PROGRAMS / "list_matches.c", "list.so")
    journal = record(program, 1500, "threads")
    finish(journal, "full")
    whole = matches("full")
    period = microseconds(whole) // 2
    assert "handed to another thread in a gap" in finish(journal, "folded", (period, period // 5, 0, 3000),
                                                         (period, period // 5)).stderr
    assert ["handed to another thread" in warning for warning in complaints(Cube("folded.otf2"))] == [True]
    found = matches("folded")
    kept = {call for call, *_ in found["visit"]}
    assert found["message"] <= whole["message"]
    assert len(found["message"]) >= 0.8 * sum(kept.issuperset(calls) for calls in whole["message"])
