"""Samples, files, regions and counters through gaps, against those of the same recording kept whole."""
import shutil
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube
from folding import FOLD_JOURNAL, assert_same_sums, cells, finish, record_journal
from recordings import FLAGS, Trace, build, needs_recorder  # noqa: F401
from test_record_counters import CLOCK, FAULTS, can_count

# As in test/recorder/fold_journal.c: period, length and tail in microseconds, and the bytes between two flushes.
SPARSE, TWICE = [(50000, 2500)], [(1000, 300, 0, 2000), (20000, 300, 5000)]


def record(what, *options, flags=()):
    program = build("summed_steps.c", *FLAGS, f"-I{SOURCE}/include", *flags)
    journal = record_journal(".", *options, "mpirun", "-n", 1, program, what)
    finish(journal, "full")
    return journal


def each_fold(journal, **options):
    for number, folds in enumerate((SPARSE, TWICE)):
        assert "warning" not in finish(journal, f"folded{number}", *folds, **options).stderr
        yield f"folded{number}"


def restore(name, journal, suffix):
    """Folds only the other files of the journal."""
    shutil.copytree(journal, f"{name}.mixed")
    run(FOLD_JOURNAL, f"{name}.mixed", *SPARSE[0])
    for file in journal.glob(f"*{suffix}"):
        shutil.copy(file, f"{name}.mixed")
    finish(f"{name}.mixed", name)
    return name


def test_samples_and_time_off_the_cpu_keep_their_call_paths():
    journal = record("compute", "--sample", 1000)
    full = Cube("full.otf2")
    unsampled = cells(full, "comp")["summed_steps > main > steps > compute", 0, 0]
    longest_stall = max((event["Value"] / 1e9 for event in Trace("full.otf2").sampled
                         if "core_wait" in event.fields.get("Parameter", "")), default=0)
    for name in (*each_fold(journal), restore("with_events", journal, ".thread"),
                 restore("with_samples", journal, ".samples")):
        cube = Cube(f"{name}.otf2")
        # Time off the CPU is known only for a whole burst, and many of these are cut by an edge.
        # On a busy machine, the whole recording leaves bursts of unusual lengths without samples.
        slack = 0.02 + 0.08 * full.value("off_cpu", "steps") + longest_stall + unsampled
        # A sum of long stalls is spread evenly, and does not all fit into single bursts.
        slack += 0.3 * full.value("off_cpu", "steps") * (name == "with_events")
        assert cells(cube, "samples") == cells(full, "samples"), name
        assert cube.value("time", "> steps") == pytest.approx(full.value("time", "> steps"), rel=1e-3), name
        for metric, path in ("comp", "assemble"), ("comp", "solve"), ("sleep", "rest"), ("off_cpu", "steps"), \
                ("core_wait", "steps"):
            assert cube.value(metric, path) == pytest.approx(full.value(metric, path), rel=0.2, abs=slack), (name, path)
    assert len(Trace("folded0.otf2").select("CALLING_CONTEXT_SAMPLE")) < full.value("samples")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_samples_keep_their_openmp_constructs(compiler, monkeypatch):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")
    # Only then does a worker journal what its fold needs.
    journal = record_journal(".", "--budget", "100MB", "--sample", 1000,
                             build("summed_team.c", "-O2", "-g", "-fopenmp", compiler=compiler))
    finish(journal, "full")
    finish(journal, "folded", *SPARSE)
    full, cube = Cube("full.otf2"), Cube("folded.otf2")
    expected, found = cells(full, "samples"), cells(cube, "samples")
    assert sum(((expected - found) + (found - expected)).values()) <= 0.1 * sum(expected.values())
    assert cube.value("comp", "> work") > 0.85 * full.value("comp", "> work")


def files(cube):
    return {Path(file["name"]).name: (file["bytes_read"], file["bytes_written"], pytest.approx(file["time"], abs=1e-5),
                                      {name: row["calls"] for name, row in file["operations"].items()})
            for file in cube.data["files"] if Path(file["name"]).name in ("often", "seldom")}


def test_each_file_keeps_its_calls_bytes_and_time():
    journal = record("files", "--sample", 0)
    for name in each_fold(journal):
        full, cube = assert_same_sums("full", name, "time", "visits", "io_calls", "io_reads", "io_writes", "io_opens",
                                      "io_bytes_read", "io_bytes_written")
        assert files(cube) == files(full) and len(files(full)) == 2


@pytest.mark.parametrize("flags", [(), ("-finstrument-functions",)], ids=str)
def test_regions_iterations_and_pauses(flags):
    journal = record("annotate", "--sample", 0, flags=flags)
    for name in each_fold(journal):
        # If a gap's edge falls into a function that has just ended a region, the rest of that call lies outside it.
        full, cube = assert_same_sums("full", name, "time", "visits", seconds=0.02 if flags else 2e-6)
        assert cube.value("visits", "outer > inner$") == 280
        assert not any("annotation" in warning or "summed" in warning for warning in cube.warnings)
    slices = [Cube(f"{name}.otf2", "--slices", "iterations").data["slices"]["bounds"] for name in ("full", "folded0")]
    assert slices[1] == pytest.approx(slices[0], abs=0.05)


def test_counters():
    if not can_count():
        pytest.skip("the kernel refuses perf events")
    journal = record("touch", "--sample", 0, "--counters", f"{CLOCK},{FAULTS}")
    for name in each_fold(journal):
        full, cube = Cube("full.otf2"), Cube(f"{name}.otf2")
        for counter in CLOCK, FAULTS:
            assert cube.value(counter) == full.value(counter)
            assert cube.value(counter, "MPI_Barrier") == full.value(counter, "MPI_Barrier")
        assert cube.value(FAULTS, "touch$") == pytest.approx(full.value(FAULTS, "touch$"), rel=0.05)


def test_blocks_that_were_allocated_in_a_gap_keep_their_names():
    journal = record("heap", "--data", "--sample", 1000)
    # With a period that divides the kernel's tick, every sample might fall into a gap.
    finish(journal, "folded", (2347, 1170))
    full, cube = Cube("full.otf2"), Cube("folded.otf2")
    assert cube.value("samples") == full.value("samples")
    # Now and then a sample falls on the pointer to the block, or on the stack.
    expected, found = (max(each.data["data"]["objects"], key=lambda item: item["samples"]) for each in (full, cube))
    assert found["name"] == expected["name"]
    assert 0.7 * cube.data["data"]["resolved"] < found["samples"] < expected["samples"]
    assert found["time"] == pytest.approx(expected["time"], rel=0.3)


def record_under_budget(what, budget, *options):
    program = build("summed_steps.c", *FLAGS, f"-I{SOURCE}/include")
    result = run("tracerec", "--budget", budget, *options, "mpirun", "-n", 1, program, what)
    assert "ends here" not in result.stderr
    return Cube(), result.stderr


def test_new_names_do_not_use_up_a_budget():
    cube, said = record_under_budget("names", "4MB", "--sample", 0)
    assert cube.value("visits", r"use_new_names > (item=\d+|\(further annotations\))$") == 60000
    assert cube.value("io_bytes_written", "use_new_names") == 9000
    assert 100 < len(cube.data["files"]) < 1000 and not any("further" in file["name"] for file in cube.data["files"])
    assert "names of the files outgrew" in said and any("files outgrew" in warning for warning in cube.warnings)


def test_samples_in_new_places_do_not_use_up_a_budget():
    cube, said = record_under_budget("wander", "1MB", "--sample", 1000)
    assert "samples outgrew" in said
    assert cube.value("comp", "wander") > 0.9 * (cube.value("comp", "steps") - cube.value("off_cpu", "steps"))
