"""The records of MPI beyond messages and blocking collectives, on both MPIs."""
import re
import shutil
from collections import Counter

import pytest

from commands import run
from cubes import Cube
from recordings import Trace, build, needs_recorder, record, reference, text  # noqa: F401
from water_box import prepare_water_box

# As docs/reference/mpi-coverage.md states them.
LEFT_OUT = set("""Wtime Wtick Aint_add Aint_diff Address Get_address Initialized Finalized Query_thread Is_thread_main
    Get_version Get_library_version Error_class Comm_rank Comm_size Comm_remote_size Comm_test_inter Group_rank
    Group_size Get_count Get_elements Test_cancelled Type_size Type_extent Type_lb Type_ub Type_get_extent
    Type_get_true_extent Type_get_envelope Topo_test Cartdim_get Cart_get Cart_rank Cart_coords Cart_shift
    Graphdims_get Graph_neighbors_count Dist_graph_neighbors_count""".split())


@pytest.fixture(scope="module", params=["openmpi", "mpich"])
def mpi(request, prefix):
    if not shutil.which(f"mpicc.{request.param}") or not list(prefix.rglob(f"libtracerec-{request.param}.so")):
        pytest.skip(f"needs {request.param}")
    return request.param


@pytest.fixture(scope="module")
def program(mpi, tmp_path_factory):
    return build("advanced.c", output=tmp_path_factory.mktemp(mpi) / "advanced", compiler=f"mpicc.{mpi}")


@pytest.fixture(scope="module")
def trace(mpi, program):
    result = run("tracerec", f"mpirun.{mpi}", "-n", 3, program, cwd=program.parent)
    return Trace(program.parent / "trace.otf2", result)


def story(trace, kind, rank, scenario, *fields):
    """'call record values...' for each record, with the first word of those fields that it has."""
    return [" ".join([event.call[4:], event.kind.lower(),
                      *(event.fields[name].split()[0] for name in fields if name in event.fields)])
            for event in trace.select(kind, rank, scenario)]


def symbols(library):
    return set(re.findall(r" [TWi] (P?MPIX?_\w+)", run("nm", "-D", "--defined-only", library).stdout))


def test_every_function_but_the_trivial_queries_is_wrapped(mpi, program, prefix):
    library = re.search(r"=> (\S*/libmpi(ch)?\.so\S*)", run("ldd", program).stdout)[1]
    offered = {name[1:] for name in symbols(library) if name.startswith("P")}
    wanted = {name for name in offered if re.sub(r"^MPI_|_[cx]$", "", name) not in LEFT_OUT
              and not re.search(r"_(c|f|f08)2(c|f|f08)$", name)}
    assert len(wanted) > 350
    script = ("import ctypes, sys\n"
              "library = ctypes.CDLL(sys.argv[1])\n"
              "ours = [line.split()[0].split('-') for line in open('/proc/self/maps') if 'libtracerec.so' in line]\n"
              "for name in sys.argv[2:]:\n"
              "    address = ctypes.cast(library[name], ctypes.c_void_p).value\n"
              "    if any(int(start, 16) <= address < int(end, 16) for start, end in ours):\n"
              "        print(name)\n")
    result = run("tracerec", "/usr/bin/python3", "-c", script, library, *offered, *(f"P{name}" for name in offered))
    assert set(result.stdout.split()) == wanted | {f"P{name}" for name in wanted}
    backend = next(prefix.rglob(f"libtracerec-{mpi}.so")).read_bytes()
    assert {name for name in wanted if name.encode() + b"\0" not in backend} == set()


def test_everything_matches(trace, mpi):
    assert trace.check_matching() == (7 if mpi == "mpich" else 1)
    assert "warning" not in trace.result.stderr


def test_other_functions_are_timed(trace):
    assert [event.call for event in trace.select("CALLING_CONTEXT_ENTER", 0, "only_timed")] == \
        ["MPI_Type_vector", "MPI_Type_commit", "MPI_Type_free", "MPI_Pcontrol"]


def test_non_blocking_and_persistent_collectives(trace):
    lines = story(trace, "NON_BLOCKING_.*|MPI_.*", 1, "overlapped", "Operation", "Root", "Sent", "Received")
    assert [line.replace("non_blocking_collective_", "") for line in lines] == [
        "Iallreduce request", "Comm_idup request", "Waitall complete ALLREDUCE NONE 24 24",
        "Waitall complete CREATE_HANDLE NONE 0 0", *["Start request", "Wait complete BCAST 1 36 12"] * 2]
    started = {event["Request"]: reference(event.attributes["comm"]) for event in trace.select("NON_.*_REQUEST", 1)}
    assert started == {event["Request"]: event["Communicator"] for event in trace.select("NON_.*_COMPLETE", 1)}


@pytest.mark.parametrize("rank, expected", enumerate([
    [("ALLGATHER", [1], 4, 4), ("ALLTOALLV", [1, 2], 0, 16), ("ALLTOALL", [1, 2], 24, 24)],
    [("ALLGATHER", [0, 2], 8, 8), ("ALLTOALLV", [], 8, 0), ("ALLTOALL", [0, 2], 24, 24)],
    [("ALLGATHER", [1], 4, 4), ("ALLTOALLV", [], 8, 0), ("ALLTOALL", [0, 1], 24, 24)]]))
def test_neighbourhood_collectives_name_their_sources(trace, rank, expected):
    assert [(event.fields["Operation"], sorted(trace.group(event.attributes["sources"])), event["Sent"],
             event["Received"]) for event in trace.select(".*", rank) if "sources" in event.attributes] == expected


def test_inter_communicators(trace):
    assert [trace.sides(comm) for comm in trace.definitions["INTER_COMM"]] == [[[0, 1], [2]]] * 2
    assert story(trace, "MPI_(SEND|RECV)", None, "bridged", "Receiver", "Sender") == \
        ["Send mpi_send 0", "Recv mpi_recv 1"]
    ends = [story(trace, "MPI_COLLECTIVE_END", rank, "bridged", "Root", "Sent", "Received")[-2:] for rank in range(3)]
    assert [[line.split(" ", 2)[2] for line in lines] for lines in ends] == \
        [["THIS_GROUP 0 0", "NONE 4 4"], ["SELF 8 0", "NONE 4 4"], ["1 0 8", "NONE 8 8"]]


def test_windows_are_unified(trace):
    assert len(trace.definitions["RMA_WIN"]) == 2
    for rank in range(3):
        assert [(event.kind[8:], reference(event.fields["Window"])) for event in trace.select("RMA_WIN_.*", rank)] == \
            [("CREATE", 0), ("CREATE", 1), ("DESTROY", 1), ("DESTROY", 0)]
        assert [event.fields["Operation"] for event in trace.select("RMA_COLLECTIVE_END", rank)] == \
            ["CREATE_HANDLE"] * 2 + ["BARRIER"] * 2 + ["DESTROY_HANDLE"] * 2
        assert len(trace.select("RMA_COLLECTIVE_BEGIN", rank)) == 6


def test_active_target(trace):
    epoch = ["Win_post rma_group_sync", "Win_start rma_group_sync", "Get rma_get 2 12",
             "Win_complete rma_op_complete_non_blocking", "Win_complete rma_group_sync"]
    assert story(trace, "RMA_(?!COLLECTIVE).*", 1, "active_target", "Remote", "Bytes") == [
        "Put rma_put 2 8", "Win_fence rma_op_complete_non_blocking",
        *epoch, "Win_wait rma_group_sync", *epoch, "Win_test rma_group_sync"]
    assert [trace.group(event.fields["Group"]) for event in trace.select("RMA_GROUP_SYNC", 1)] == \
        [[0], [2], [2], [0]] * 2


def test_passive_target(trace):
    assert story(trace, "RMA_.*", 1, "passive_target", "Remote", "Type", "Sent", "Received") == [
        "Win_lock rma_request_lock 2 EXCLUSIVE", "Accumulate rma_atomic 2 ACCUMULATE 4 0",
        "Win_flush_local rma_op_complete_non_blocking", "Win_flush_local rma_sync 2",
        "Win_unlock rma_op_complete_remote", "Win_unlock rma_release_lock 2",
        "Win_lock_all rma_request_lock UNDEFINED SHARED", "Rget rma_get 2", "Wait rma_op_complete_non_blocking",
        "Fetch_and_op rma_atomic 0 FETCH_AND_ACCUMULATE 0 4", "Win_flush rma_op_complete_remote",
        "Win_flush rma_sync 2", "Win_flush_all rma_op_complete_non_blocking", "Win_flush_all rma_op_complete_remote",
        "Win_flush_all rma_sync UNDEFINED", "Win_unlock_all rma_release_lock UNDEFINED"]
    assert sorted(event["Matching"] for event in trace.select("RMA_OP_COMPLETE_NON_BLOCKING", 1)) == \
        [event["Matching"] for event in trace.select("RMA_(PUT|GET|ATOMIC)", 1)]


def test_files(trace):
    lines = story(trace, "IO_.*", 1, "files", "Mode", "Operation Flags", "Bytes Request", "Bytes Result")
    assert [re.sub(r"File_|io_|operation_|[{}]", "", line) for line in lines] == [
        "open create_handle", "write_at_all begin WRITE COLLECTIVE 8", "write_at_all complete 8",
        "iwrite_at begin WRITE NON_BLOCKING 4", "iwrite_at issued", "Wait complete 4",
        "read_at_all_begin begin READ NON_BLOCKING 8", "read_at_all_begin issued", "read_at_all_end complete 8",
        "close destroy_handle", "open create_handle", "read begin READ NONE 64", "read complete 36",
        "close destroy_handle"]
    users = Counter(reference(event.fields["Handle"]) for event in trace.select("IO_CREATE_HANDLE"))
    assert sorted((text(handle["Name"]), text(handle["Communicator"]), users[number])
                  for number, handle in trace.definitions["IO_HANDLE"].items()) == \
        [("the data", "MPI_COMM_SELF", 1)] * 3 + [("the data", "MPI_COMM_WORLD", 3)]


def test_the_forms_of_mpi_4(trace, mpi):
    if mpi != "mpich":
        pytest.skip("needs MPI 4")
    assert story(trace, "MPI_(SEND|RECV|COLLECTIVE_END)", 0, "large_counts", "Length", "Sent", "Received") == \
        ["Sendrecv_c mpi_send 8", "Sendrecv_c mpi_recv 8", "Allgatherv_c mpi_collective_end 12 24"]
    assert story(trace, "MPI_.*", 0, "exchanged", "Receiver", "Sender", "Tag") == \
        ["Isendrecv mpi_isend 1 12", "Isendrecv mpi_irecv_request", "Wait mpi_isend_complete", "Wait mpi_irecv 2 12"]


def test_operations_across_worlds_are_only_timed():
    parent = record(1, build("two_worlds.c"))
    assert parent.result.stderr.count("2 operations on") == 2
    for world in (parent, Trace("trace-2.otf2")):
        assert world.visits()["main", "MPI_Barrier"] == 2
        assert world.select("MPI_.*") == []


def pending(trace, rank):
    return [(event.call, event["Request"] > 0, *(event.attributes.get(name) for name in ("pending", "peer", "tag")))
            for event in trace.select("MPI_REQUEST_TEST", rank)]


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.usefixtures("spinning")
def test_polls_are_folded(killed):
    trace = record(1, build("polling.c"), *["kill"] * killed, status=None if killed else 0)
    counts, durations, spans = Counter(), Counter(), Counter()
    for enter, leave in zip(trace.select("CALLING_CONTEXT_ENTER"), trace.select("CALLING_CONTEXT_LEAVE"), strict=True):
        if "polls" in leave.attributes and leave.path[-2] != "main":
            counts[leave.call] += int(leave.attributes["polls"])
            durations[leave.path[-2]] += leave.time - enter.time
            spans[leave.path[-2]] += int(leave.attributes.get("span", 0))
    assert counts == {"MPI_Request_get_status": 20, "MPI_Iprobe": 200000, "MPI_Test": 200000}
    # Two calls for each run, which lasts over 5 ms on any clock up to 5 GHz, and a few runs that ended early.
    first, *_, last = trace.select("CALLING_CONTEXT_.*", within="spinning")
    assert len(trace.select("CALLING_CONTEXT_ENTER", within="spinning")) < 2 * ((last.time - first.time) / 5e6 + 5)
    assert 0 < durations["spinning"] < spans["spinning"]
    # The 19 naps between the polls are not part of them.
    assert first.time - trace.select("CALLING_CONTEXT_ENTER", within="napping")[0].time - durations["napping"] > 38e6
    assert pending(trace, 0) in ([[("MPI_Test", True, "2", "0", "5")], [("MPI_Iprobe", False, "2", "0", "6")]]
                                 if killed else [[]])
    if not killed:
        assert trace.check_matching() == 1


def test_a_call_that_never_returned_says_what_it_waited_for():
    trace = record(6, build("stuck.c"), status=None)
    assert [pending(trace, rank) for rank in range(6)] == [
        [("MPI_Ssend", False, "1", "1", "7")], [("MPI_Probe", False, "2", None, "8")],
        [("MPI_Waitall", True, "2", "3", None), ("MPI_Waitall", True, "1", "0", "9"),
         ("MPI_Waitall", True, "3", None, None)],
        *([(call, False, "3", None, None)] for call in ("MPI_Win_create_dynamic", "MPI_File_open", "MPI_Finalize"))]
    assert {reference(event.attributes["comm"]) for event in trace.select("MPI_REQUEST_TEST")} == {0}
    assert len([event for event in trace.select("CALLING_CONTEXT_LEAVE") if "unfinished" in event.attributes]) == 6
    assert len(trace.select(".*_COLLECTIVE_BEGIN")) == len(trace.select(".*_COLLECTIVE_END")) == 6


@pytest.mark.skipif(not shutil.which("gmx") or not shutil.which("gmx_mpi"), reason="needs gromacs")
@pytest.mark.usefixtures("spinning")
def test_gromacs():
    prepare_water_box(200)
    result = run("tracerec", "mpirun", "-n", 2, "gmx_mpi", "mdrun", "-ntomp", 1, "-nb", "cpu", "-pin", "off")
    assert "tracerec: warning" not in result.stderr
    cube = Cube()
    cube.assert_all_matched()
    assert cube.messages["matched"] > 1000
