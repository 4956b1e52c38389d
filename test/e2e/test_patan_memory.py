"""--memory and its temporary file, on generated traces."""
import os
import resource
import subprocess
import tempfile
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from generated import PATTERNS, generate_trace


def limit(kind, value):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (value, value))}


def in_folder(folder):
    return {"env": {**os.environ, "TMPDIR": str(folder)}}


def skip_if_sanitized():
    if "AddressSanitizer" in run("patan", "--version", env={**os.environ, "ASAN_OPTIONS": "help=1"}).stderr:
        pytest.skip("the sanitizer has memory of its own")


@pytest.mark.parametrize("pattern", PATTERNS)
def test_threads_and_memory_do_not_change_the_result(pattern):
    events = generate_trace(pattern, "--ranks", 11, "--nodes", 3, "--skew", 40000)
    cube = Cube("trace.otf2", "-j", 1)
    assert f"{events:,} events" in cube.summary and "Clocks corrected" in cube.summary
    assert cube.messages["unmatched_sends"] == cube.messages["unmatched_receives"] == 0
    assert cube.value("mpi_wait_nxn" if pattern == "collectives" else "mpi_latesender") > 0
    for options in (["-j", 7], ["-j", 3, "--memory", "1M"]):
        run("patan", "trace.otf2", "-o", "other.json", *options)
        assert Path("other.json").read_bytes() == Path("cube.json").read_bytes()


def test_both_forms_of_a_generated_trace_have_the_same_waits():
    waits = []
    for form in ([], ["--enter-leave"]):
        os.chdir(tempfile.mkdtemp(dir="."))
        generate_trace("wavefront", "--events", 25, *form)
        waits.append(Cube().value("mpi_latesender", "main > solve > pass_on > MPI_Recv"))
    assert waits[0] == waits[1] > 0


def test_the_process_stays_near_its_memory():
    skip_if_sanitized()
    generate_trace("halo", "--ranks", 16, "--events", 3000000)

    def peak(*options):
        return int(run("/usr/bin/time", "-f", "%M", "patan", "trace.otf2", "-j", 1, *options).stderr.split()[-1])
    assert peak("--memory", "8M") < peak()


def test_the_default_keeps_within_ulimit():
    skip_if_sanitized()
    generate_trace("halo", "--ranks", 16, "--events", 2000000)
    tight = limit(resource.RLIMIT_DATA, 32 << 20)
    assert "(all matched)" in run("patan", "trace.otf2", "-j", 1, **tight).stdout
    assert "temporary file" in run("patan", "trace.otf2", "-j", 1, **tight, **in_folder("missing"), status=1).stderr


def test_many_ranks_need_few_open_files():
    generate_trace("halo", "--ranks", 300)
    assert "300 ranks" in run("patan", "trace.otf2", "-j", 2, "--memory", "1M",
                              **limit(resource.RLIMIT_NOFILE, 24)).stdout


def test_a_killed_run_leaves_no_file():
    generate_trace("halo")
    scratch = Path("scratch").resolve()
    scratch.mkdir()
    # The summary is the last thing written, and a full pipe holds the process there.
    reader, writer = os.pipe2(os.O_NONBLOCK)
    os.write(writer, bytes(1 << 20))
    os.set_blocking(writer, True)
    with subprocess.Popen(["patan", "trace.otf2", "--memory", "1M"], stdout=writer, **in_folder(scratch)) as process:
        while str(scratch) not in Path(f"/proc/{process.pid}/maps").read_text():
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.02)
        process.kill()
    os.close(reader)
    os.close(writer)
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("folder, options, cause", [("missing", {}, "No such file"),
                                                    (".", limit(resource.RLIMIT_FSIZE, 600000), "File too large")])
def test_a_file_that_cannot_be_had_gives_one_line(folder, options, cause):
    generate_trace("halo")
    result = run("patan", "trace.otf2", "--memory", "1M", "-o", "cube.json", **in_folder(folder), **options, status=1)
    [line] = [line for line in result.stderr.splitlines() if "warning" not in line]
    assert f"in {folder}: {cause}" in line and "TMPDIR" in line
    assert not list(Path().glob("*cube*"))


def test_a_folder_in_memory_gets_a_warning():
    generate_trace("halo")
    assert "/dev/shm take memory too" in run("patan", "trace.otf2", "--memory", "1M", **in_folder("/dev/shm")).stderr


def test_sizes_are_taken_as_people_type_them():
    generate_trace("halo")
    for size, spills in (("1m", True), ("1000000", True), ("977KiB", True), (" 1.5 gB ", False), ("512Mi", False),
                         ("99999999999T", False)):
        run("patan", "trace.otf2", "--memory", size, **in_folder("missing"), status=int(spills))
    for size in ("", "lots", "-1G", "512", "977K", "1,5G", "1iB", "１G"):
        assert "--memory" in run("patan", "trace.otf2", "--memory", size, status=2).stderr
