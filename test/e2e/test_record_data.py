"""--data: the accesses and data objects of samples, as the archive's attributes give them."""
import os
from collections import Counter, namedtuple
from pathlib import Path

import pytest

from commands import run
from recordings import FLAGS, PROGRAMS, Trace, build, needs_recorder, reference, text  # noqa: F401

READ, WRITE, ATOMIC = 1, 2, 4
Sample = namedtuple("Sample", "thread access address width data offset position")


@pytest.fixture(scope="module", autouse=True)
def needs_capstone(needs_recorder):  # noqa: F811
    if "Capstone" in run("tracerec", "--data", "--version", status=None).stderr:
        pytest.skip("tracerec was built without Capstone")


@pytest.fixture(scope="module")
def sharing(tmp_path_factory):
    return build("sharing.c", *FLAGS, "-fopenmp", compiler="gcc", output=tmp_path_factory.mktemp("data") / "sharing")


def place(source, comment):
    lines = (PROGRAMS / source).read_text().splitlines()
    number, = (number for number, line in enumerate(lines, 1) if f"/* {comment} */" in line or f"! {comment}" in line)
    return f"{source}:{number}"


def samples_read():
    trace, samples = Trace(), []
    for event in trace.sampled:
        if event.kind == "CALLING_CONTEXT_SAMPLE":
            values = {name: text(value) if name == "data" else int(value) for name, value in event.attributes.items()}
            position = trace.frames[reference(event.fields["Calling Context"])][-1][1]
            samples.append(Sample(event.location >> 32, values["access"], *map(values.get, Sample._fields[2:6]),
                                  position and os.path.basename(position)))
    return samples


def record(*command, **options):
    """Return the samples, and the addresses that the program prints by name."""
    result = run("tracerec", "--data", *command, **options)
    assert "warning" not in result.stderr
    return samples_read(), {name: int(value, 0) for name, value in map(str.split, result.stdout.splitlines())}


def accesses_at(samples, comment):
    found = [sample for sample in samples if sample.address and sample.position == place("sharing.c", comment)]
    assert len(found) > 20
    return found


@pytest.mark.parametrize("case, name, stride", [
    ("static", "counts", 8), ("heap", "heap at " + place("sharing.c", "counters on the heap"), 8),
    ("padded", "padded", 64)])
def test_counters_have_their_address_object_and_line(sharing, case, name, stride):
    samples, addresses = record(sharing, case)
    found = accesses_at(samples, "counting")
    assert {(sample.thread, sample.address, sample.width, sample.data, sample.offset) for sample in found} == {
        (thread, addresses[str(thread)], 8, name, thread * stride) for thread in (0, 1)}
    assert {sample.access for sample in found} <= {WRITE, READ | WRITE}


@pytest.mark.parametrize("case, name", [("stack", "stack"), ("private", None)])
def test_the_stack_has_a_name_and_a_threads_own_variable_none(sharing, case, name):
    samples, addresses = record(sharing, case)
    assert {(sample.thread, sample.address, sample.data) for sample in accesses_at(samples, "counting")} == {
        (thread, addresses[str(thread)], name) for thread in (0, 1)}


def test_a_table_is_only_read(sharing):
    samples, _ = record(sharing, "readonly")
    assert {(sample.thread, sample.access, sample.offset) for sample in samples if sample.data == "table"} == {
        (0, READ, 0), (1, READ, 8)}


def test_an_atomic_counter(sharing):
    samples, _ = record(sharing, "atomic")
    found = [sample for sample in samples if sample.data == "total"]
    assert {(sample.thread, sample.access, sample.offset) for sample in found} == {
        (thread, READ | WRITE | ATOMIC, 0) for thread in (0, 1)}
    assert len(found) > len(samples) / 2


def test_turns_follow_each_other(sharing):
    samples, _ = record(sharing, "turns")
    turns = [(sample.thread, sample.data, sample.offset) for sample in accesses_at(samples, "counting")]
    assert [turn for turn, earlier in zip(turns, [None, *turns]) if turn != earlier] == [
        (0, "counts", 0), (1, "counts", 8)] * 2


def test_the_array_that_is_read_at_random_leads(sharing):
    samples, _ = record(sharing, "arrays")
    reads = Counter(sample.data for sample in samples if sample.access == READ)
    assert reads["large"] > max(20, 3 * reads["small"])
    assert len({sample.address - sample.offset for sample in samples if sample.data == "large"}) == 1


def test_a_later_block_takes_over_an_address(sharing):
    samples, addresses = record(sharing, "reuse")
    assert addresses["first"] == addresses["second"]
    names = [sample.data for sample in accesses_at(samples, "counting")]
    assert [name for name, earlier in zip(names, [None, *names]) if name != earlier] == [
        "heap at " + place("sharing.c", f"{which} block") for which in ("first", "second")]


def test_a_block_ends_when_another_thread_frees_it(sharing):
    found = accesses_at(record(sharing, "handover")[0], "counting")
    assert len({sample.address for sample in found}) == 1
    assert {(sample.thread, sample.data) for sample in found} == {
        (1, "heap at " + place("sharing.c", "worker's block")), (0, None)}


@pytest.mark.parametrize("source, compiler, variables, sites", [
    ("data_objects.cpp", "g++", {"mesh::cells"}, ("vector", "new", "wrapper", "realloc", "aligned_alloc")),
    ("data_objects.f90", "gfortran", {"mesh::cells", "/grid/"}, ("allocate",))])
def test_objects_are_named_as_in_the_source(source, compiler, variables, sites):
    samples, _ = record(build(source, compiler=compiler))
    names = variables | {"heap at " + place(source, f"by {site}") for site in sites}
    assert {(sample.data, sample.offset) for sample in samples if sample.data in names} == {(name, 8) for name in names}


def test_without_debug_information_a_site_is_its_function():
    samples, _ = record(build("sharing.c", "-O2", "-fopenmp", "-fno-inline", "-no-pie", compiler="gcc"), "reuse")
    assert Counter(sample.data for sample in samples if sample.address).most_common(1)[0][0] == "heap in run_reuse"


def test_a_programs_own_allocator_keeps_working_and_gives_no_names():
    program = build("sharing.c", *FLAGS, "-fopenmp", PROGRAMS / "locking_malloc.c", compiler="gcc")
    samples, addresses = record(program, "reuse")
    assert {(sample.address, sample.data) for sample in accesses_at(samples, "counting")} == {
        (addresses["first"], None)}


def test_an_allocator_in_a_library_is_tracked_with_node_local_journals():
    library = build("locking_malloc.c", *FLAGS, "-shared", "-fPIC", compiler="gcc", output="liblocking.so")
    program = build("sharing.c", *FLAGS, "-fopenmp", "-Wl,--no-as-needed", library, compiler="gcc")
    Path("local").mkdir()
    samples, _ = record("--journal-dir", "local", "--data-threshold", 0, program, "reuse")
    assert {sample.data for sample in accesses_at(samples, "counting")} == {
        "heap at " + place("sharing.c", f"{which} block") for which in ("first", "second")}
    assert not [path for path in Path("local").rglob("*") if path.is_file()]


def test_without_the_option_nothing_is_intercepted_or_written(sharing):
    for options, is_preloaded in (((), False), (("--data",), True)):
        maps = run("tracerec", *options, "cat", "/proc/self/maps").stdout
        assert ("libtracerec-heap" in maps) == is_preloaded
    run("tracerec", sharing, "reuse")
    samples = [event for event in Trace().sampled if event.kind == "CALLING_CONTEXT_SAMPLE"]
    assert samples and not any(sample.attributes for sample in samples)


@pytest.mark.parametrize("options, message", [
    (("--data", "--sample", "0", "true"), "leave out --sample 0"),
    (("--data", "--enter-leave", "true"), "leave out --enter-leave"),
    (("--data-threshold", "8", "true"), "needs --data"),
    (("--data", "--data-threshold", "-1", "true"), "whole number of bytes"),
    (("--data", "--finish", "trace.otf2"), "belongs to the run")])
def test_wrong_usage(options, message):
    assert message in run("tracerec", *options, status=2).stderr
