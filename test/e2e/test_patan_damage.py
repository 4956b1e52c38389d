"""Damaged and absurd archives give a result with a warning, or a refusal of one line."""
import os
import shutil
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube, build_trace
from damage import analyse, can_cap_memory, try_seed

ORACLE = sorted((SOURCE / "test/oracle").glob("*/*.otf2"))
PAIR = "rank 0; 0-10 first; 20-30 second\nrank 1; 0-10 first; 20-30 second"


def write_odd_archive(kind):
    run(Path(os.environ["PATAN_BUILD"]) / "test/fuzz/write-odd-archive", kind)


def patch(path, offset, replacement):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(replacement)


def refusal():
    result = analyse("trace.otf2")
    assert result.returncode == 1
    return result.stderr


@pytest.mark.parametrize("anchor", ORACLE, ids=lambda anchor: anchor.parent.name)
def test_random_damage(anchor):
    first = 12 * ORACLE.index(anchor)
    statuses = [try_seed(anchor, seed, Path(str(seed))) for seed in range(first, first + 12)]
    assert 0 in statuses


def test_an_event_file_cut_anywhere_keeps_the_events_before_the_cut():
    build_trace(PAIR)
    whole = Path("trace/1.evt").read_bytes()
    visits = []
    for size in [*range(0, len(whole) - 1, 5), len(whole) - 1]:
        Path("trace/1.evt").write_bytes(whole[:size])
        cube = Cube()
        assert "1 event file cut short or damaged (rank 1)" in cube.warnings[0]
        assert cube.value("visits", rank=0) == 2
        visits.append(cube.value("visits", rank=1))
    assert visits == sorted(visits) and set(visits) == {0, 1, 2}


def test_a_hole_of_zeros_in_an_early_chunk_is_not_taken_for_its_end():
    write_odd_archive("cycle")
    patch("trace/0.evt", 18, bytes(4096))
    assert "cut short or damaged" in refusal()


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_an_event_file_that_is_no_file(make):
    build_trace(PAIR)
    os.remove("trace/1.evt")
    make("trace/1.evt")
    assert "1 event file missing or unreadable (rank 1)" in Cube().warnings[0]


def test_score_p_events_are_not_read_without_their_mappings():
    shutil.copytree(SOURCE / "test/oracle/p2p", "copy")
    os.remove("copy/traces/1.def")
    assert "1 thread with a damaged or missing .def file (rank 1)" in Cube("copy").warnings[0]
    for path in Path("copy/traces").glob("*.def"):
        path.unlink()
    assert ".def files are missing" in run("patan", "copy", status=1).stderr


@pytest.mark.parametrize("offset, replacement, words", [
    (1, b"\x23", "big-endian"), (8, b"\x03", "format 3"), (9, b"\x01\x01", "from OTF2 1.2 on"),
    (12, b"\xff" * 8, "damaged"), (20, bytes(8), "damaged"), (28, b"\x02", "SION")])
def test_an_anchor_that_cannot_be_followed(offset, replacement, words):
    build_trace(PAIR)
    patch("trace.otf2", offset, replacement)
    assert words in refusal()


def test_cut_definitions_are_refused_and_a_cut_anchor_is_mentioned():
    build_trace(PAIR)
    os.truncate("trace.otf2", os.path.getsize("trace.otf2") - 1)
    assert "trace.otf2 is cut short" in Cube().warnings[0]
    os.truncate("trace.def", os.path.getsize("trace.def") - 1)
    assert "trace.def is cut short" in refusal()


def test_a_line_break_after_each_file_changes_nothing():
    build_trace(PAIR)
    clean = Cube().data
    for path in [*Path().glob("trace.*"), *Path("trace").iterdir()]:
        path.write_bytes(path.read_bytes() + b"\r\n")
    assert Cube().data == clean


@pytest.mark.parametrize("kind, words", [
    ("cycle", "100,000 events in an undefined region or calling context"),
    ("dangling", "1 event in an undefined region"),
    ("deep", "89,999 calls nested more than 10,000 deep"),
    ("long-name", "1 name longer than 65,536 bytes")])
def test_absurd_definitions(kind, words):
    write_odd_archive(kind)
    result = analyse("trace.otf2")
    assert result.returncode == 0 and words in result.stderr


def test_too_many_call_paths_are_refused():
    if not can_cap_memory():
        pytest.skip("this takes too long with sanitizers")
    write_odd_archive("call-paths")
    assert "over 4,194,304 call paths" in refusal()


def test_a_lack_of_file_descriptors_is_not_blamed_on_the_trace():
    limit = 'ulimit -n 4; exec patan "$0" -j 1'
    assert "raise ulimit -n" in run("sh", "-c", limit, ORACLE[0], status=1).stderr
