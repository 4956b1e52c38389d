"""POSIX threads, from unmodified programs to patan's waits."""
import re
from collections import Counter
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from recordings import FLAGS, PROGRAMS, Trace, build, needs_recorder  # noqa: F401

LOCK_WAIT = "pthread_lock_contention_mutex_lock"
WAITS = {"mutex": (LOCK_WAIT, "want_queue[^>]* > pthread_mutex_lock$"),
         "wrlock": (LOCK_WAIT, "want_table.*pthread_rwlock_wrlock$"),
         "rdlock": (LOCK_WAIT, "want_table.*pthread_rwlock_rdlock$"),
         "condition": ("pthread_condition_wait", "consume.*pthread_cond_(clock)?wait$"),
         "barrier": ("pthread_barrier_wait", "main.*pthread_barrier_wait$"),
         "join": ("pthread_join_wait", "main > pthread_join$")}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return build("pthread_cases.c", "-O2", "-g", "-pthread", output=tmp_path_factory.mktemp("cases") / "cases",
                 compiler="cc")


def record_case(cases, name, *options):
    run(cases, name)
    return Trace(result=run("tracerec", *options, cases, name))


def thread_count(trace):
    return len(trace.definitions["LOCATION"])


@pytest.mark.parametrize("source, compiler, launcher, options", [
    ("pthread_waits.c", "cc", None, ()),
    ("pthread_waits.c", "mpicc.mpich", "mpirun.mpich", ("--enter-leave",)),
    ("pthread_waits.cpp", "c++", None, ()),
    ("pthread_waits.cpp", "mpicxx", "mpirun", ())])
def test_planted_waits_are_found(source, compiler, launcher, options):
    is_cxx = source.endswith(".cpp")
    program = build(source, *FLAGS, "-pthread", *["-DWITH_MPI"] * bool(launcher), compiler=compiler)
    result = run("tracerec", *options, *((launcher, "-n", 2) if launcher else ()), program)
    planted = Counter()
    for kind, seconds in re.findall(r"^([a-z]+) ([\d.]+)$", result.stdout, re.M):
        planted[kind] += float(seconds)
    cube = Cube()
    assert cube.warnings == []
    for kind, (metric, path) in WAITS.items():
        assert planted[kind] >= 0.4
        assert cube.value(metric, path, thread=0) == pytest.approx(planted[kind], rel=0.1), kind

    trace = Trace()
    assert thread_count(trace) == (4 if launcher else 2)
    assert not [path for path in trace.visits() if path[-1].startswith("pthread_") and "MPI_" in " ".join(path)]
    assert [len(trace.select(f"THREAD_{kind}", rank=0)) for kind in ("CREATE", "BEGIN", "END", "WAIT")] == [1] * 4
    release = trace.select("THREAD_RELEASE_LOCK", rank=0)[0]
    assert release.path[0] == ("std::thread" if is_cxx else "worker") and len(release.path) == 3 + is_cxx
    queue, table, table_again = [event.attributes["lock"] for event in trace.select("THREAD_ACQUIRE_LOCK", rank=0)
                                 if "want_" in " ".join(event.path)]
    assert queue.startswith('"shop::queue_lock"' if is_cxx else '"queue_lock"')
    assert table == table_again and re.match('"a lock taken in (void )?want_table', table)
    holders = [re.search("hold_[a-z]+", " ".join(event.path)) for event in trace.select("THREAD_RELEASE_LOCK", rank=0)]
    assert [holder[0] for holder in holders if holder] == ["hold_queue", "hold_table", "hold_table"]


def test_every_kind_of_mutex_gives_its_usual_results(cases):
    trace = record_case(cases, "mutex_kinds")
    assert {"pthread_mutex_timedlock", "pthread_rwlock_timedwrlock"} <= trace.called_names()
    assert {event.call for event in trace.select("THREAD_ACQUIRE_LOCK")} <= {"pthread_mutex_lock"}


def test_conditions_of_an_old_glibc_pass_by(cases):
    trace = record_case(cases, "old_condition")
    leave, = trace.select("CALLING_CONTEXT_LEAVE", within="pthread_cond_timedwait")
    assert "object" not in leave.attributes


def test_only_the_last_unlock_releases_a_recursive_mutex(cases):
    trace = record_case(cases, "recursive")
    release, acquisition = trace.select("THREAD_.*_LOCK")
    assert (release["Acquisition Order"], acquisition["Acquisition Order"]) == (1, 2)
    assert Cube().value(LOCK_WAIT, "lock_once > pthread_mutex_lock") > 0.3


def test_cancellation_strikes_where_it_would_untraced(cases):
    trace = record_case(cases, "cancellation")
    assert trace.visits()["wait_for_ever", "pthread_cond_wait"] == 1
    assert len(trace.select("THREAD_WAIT")) == 3
    assert Cube().warnings == []


def test_a_thread_may_still_wait_at_the_exit(cases):
    record_case(cases, "leftover")
    cube = Cube()
    assert cube.warnings == []
    assert cube.value("pthread_conditional", "wait_for_ever") >= 0.1


def test_a_start_routine_stays_the_root_after_a_tail_call(cases):
    assert record_case(cases, "tail_call").visits()["delegate", "outlive_request", "pthread_mutex_timedlock"] == 1


def test_a_forked_child_adds_nothing(cases):
    trace = record_case(cases, "forking")
    assert thread_count(trace) == len(trace.select("THREAD_END")) + 1 == 3


def test_an_allocator_within_the_program_may_lock():
    program = build("pthread_cases.c", *FLAGS, "-pthread", "-fno-builtin", PROGRAMS / "locking_malloc.c", compiler="cc")
    assert thread_count(record_case(program, "contention")) == 5


def test_uncontended_locks_leave_nothing(cases):
    trace = record_case(cases, "uncontended", "--sample", 0)
    assert {path[-1] for path in trace.visits()} == {"pthread_create", "do_nothing", "pthread_join"}
    assert sum(file.stat().st_size for file in Path("trace").iterdir()) < 1000


def test_threads_past_the_limit_run_unrecorded(cases):
    trace = record_case(cases, "many")
    assert trace.result.stderr.count("created more than 256 threads") == 1
    assert "created more than 256 threads" in Cube().warnings[0]
    assert thread_count(trace) == 257
    assert [event["Sequence Count"] for event in trace.select("THREAD_WAIT")] == list(range(1, 257))


def test_the_adapter_can_be_turned_off(cases):
    trace = record_case(cases, "cancellation", "--no-pthreads")
    assert thread_count(trace) == 1 and not trace.visits()


def test_a_threaded_tool_beside_an_mpi_job_stays_out(cases):
    run("tracerec", "sh", "-c", '"$0" recursive && mpirun -n 2 "$1"', cases, build("late_sender.c"))
    assert [anchor.name for anchor in Path().glob("*.otf2")] == ["trace.otf2"]
    assert thread_count(Trace()) == 2


def test_the_threads_of_python_and_libgomp_are_left_out():
    script = ("import ctypes, threading\n"
              "body = ctypes.cast(ctypes.CDLL(None).getpid, ctypes.c_void_p)\n"
              "ctypes.CDLL('libgomp.so.1').GOMP_parallel(body, None, 3, 0)\n"
              "threads = [threading.Thread(target=lambda: sum(i for i in range(10**6))) for _ in range(3)]\n"
              "[thread.start() for thread in threads], [thread.join() for thread in threads]\n")
    run("tracerec", "/usr/bin/python3", "-c", script)
    assert not [name for name in Trace().called_names() if name.startswith("pthread_")]


def test_cxx_without_optimisation_or_debug_information_keeps_its_callers():
    run("tracerec", build("pthread_waits.cpp", "-O0", "-pthread", compiler="c++"))
    assert Cube().value(LOCK_WAIT, r"main > want_queue\(\) > pthread_mutex_lock$") > 0.3


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    return build("pools.cpp", *FLAGS, "-pthread", "-Wl,--no-as-needed", "-ltbb", compiler="c++",
                 output=tmp_path_factory.mktemp("pools") / "pools")


@pytest.mark.parametrize("scenario, call",
                         [("pool", "futex_wait"), ("future", "futex_wait"), ("semaphore", "sem_wait")])
def test_an_idle_worker_waits_for_the_serial_part(pools, scenario, call):
    run("tracerec", pools, scenario)
    cube = Cube()
    assert cube.value("pthread_condition_wait", f"({call}|sched_yield)$", thread=1) == pytest.approx(0.6, abs=0.3)
    assert cube.value("delay_pthread", "serial_part") > 0.02
    assert len(Trace().select("CALLING_CONTEXT_ENTER", within="sched_yield")) < 100
