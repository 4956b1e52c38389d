"""The records that each kind of MPI call leaves."""
import pytest

from cubes import Cube
from recordings import build, needs_recorder, record, reference  # noqa: F401


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("messages")
    return record(2, build("messages.c", output=folder / "messages"), folder=folder)


@pytest.fixture(scope="module")
def collectives(tmp_path_factory):
    folder = tmp_path_factory.mktemp("collectives")
    return record(3, "--mca", "io", "romio321", build("collectives.c", output=folder / "collectives"), folder=folder)


def story(trace, rank, scenario):
    """A rank's message records in a scenario, as 'call record tag'. A completed send shows the tag of its start."""
    tags, lines = {}, []
    for event in trace.select("MPI_(?!COLLECTIVE).*", rank, scenario):
        tag = event.fields.get("Tag") or tags.get(event.fields["Request"], "")
        tags[event.fields.get("Request")] = tag
        lines.append(f"{event.call[4:]} {event.kind[4:].lower()} {tag}".strip())
    return lines


def test_every_message_matches_and_has_its_length(messages):
    assert messages.check_matching() == 22000 + 32
    assert all(event["Length"] == event["Tag"] for event in messages.select("MPI_I?(SEND|RECV)"))
    assert "warning" not in messages.result.stderr


STORIES = {
    ("send_modes", 0): ["Send send 1", "Bsend send 2", "Ssend send 3", "Rsend send 4", "Isend isend 5",
                        "Ibsend isend 6", "Issend isend 7", "Irsend isend 8",
                        *(f"Waitall isend_complete {tag}" for tag in range(5, 9))],
    ("wildcards", 1): ["Recv recv 9", "Recv recv 10"],
    ("exchanges", 1): ["Sendrecv send 11", "Sendrecv recv 11", "Sendrecv_replace send 12", "Sendrecv_replace recv 12"],
    ("persistent", 0): ["Startall isend 13", "Startall isend 14", "Waitall isend_complete 13",
                        "Waitall isend_complete 14", "Start isend 14", "Waitall isend_complete 14"],
    ("persistent", 1): ["Startall irecv_request", "Startall irecv_request", "Waitall irecv 13", "Waitall irecv 14",
                        "Start irecv_request", "Waitall irecv 14"],
    ("completions", 1): ["Irecv irecv_request"] * 7 + ["Wait irecv 1", "Waitany irecv 2", "Waitsome irecv 3",
                                                       "Test irecv 4", "Testany irecv 5", "Testsome irecv 6",
                                                       "Testall irecv 7"],
    ("probes", 1): ["Recv recv 15", "Recv recv 16", "Mprobe irecv_request", "Mrecv irecv 17", "Improbe irecv_request",
                    "Wait irecv 18"],
    ("null_peers", 0): [],
    ("shared_handle", 0): ["Isend isend 1", "Isend isend 2", "Wait isend_complete 2", "Wait isend_complete 1"],
    ("cancelled_and_freed", 0): ["Issend isend 19", "Request_free isend_complete 19"],
    ("cancelled_and_freed", 1): ["Irecv irecv_request", "Wait request_cancelled", "Recv recv 19"],
    ("failures", 0): ["Send send 20"],
    ("failures", 1): ["Recv recv 20"],
}


@pytest.mark.parametrize("scenario, rank", STORIES)
def test_point_to_point_records(messages, scenario, rank):
    assert any(scenario in path for path in messages.visits(rank))
    assert story(messages, rank, scenario) == STORIES[scenario, rank]


def test_a_failed_collective_leaves_no_record(messages):
    assert [event.call for event in messages.select("MPI_COLLECTIVE_END", 0, "failures")] == ["MPI_Comm_dup"]


def test_successful_probes_name_their_message(messages):
    found = [(event.call, event.attributes) for event in messages.select("CALLING_CONTEXT_LEAVE")
             if "peer" in event.attributes]
    assert found == [(call, {"peer": "0", "tag": str(tag), "comm": '"MPI_COMM_WORLD" <0>'})
                     for tag, call in enumerate(("MPI_Probe", "MPI_Iprobe", "MPI_Mprobe", "MPI_Improbe"), 15)]


def test_records_have_the_time_of_their_enter_or_leave(messages):
    starts = ("MPI_SEND", "MPI_ISEND", "MPI_IRECV_REQUEST", "MPI_COLLECTIVE_BEGIN")
    for rank in (0, 1):
        call = []
        for event in messages.select("CALLING_CONTEXT_.*|MPI_.*", rank):
            call.append(event)
            if event.kind == "CALLING_CONTEXT_LEAVE":
                assert all(inner.time == call[0 if inner.kind in starts else -1].time for inner in call[1:-1])
                call = []


# In ints, for ranks 0, 1 and 2: (sent, received) with separate buffers, and in place.
VOLUMES = {
    "Barrier": ([(0, 0)] * 3, [(0, 0)] * 3),
    "Bcast": ([(0, 2), (6, 2), (0, 2)], [(0, 2), (6, 2), (0, 2)]),
    "Scatter": ([(0, 2), (6, 2), (0, 2)], [(0, 2), (4, 0), (0, 2)]),
    "Scatterv": ([(0, 1), (6, 2), (0, 3)], [(0, 1), (4, 0), (0, 3)]),
    "Gather": ([(2, 0), (2, 6), (2, 0)], [(2, 0), (0, 4), (2, 0)]),
    "Gatherv": ([(1, 0), (2, 6), (3, 0)], [(1, 0), (0, 4), (3, 0)]),
    "Reduce": ([(2, 0), (2, 6), (2, 0)], [(2, 0), (0, 4), (2, 0)]),
    "Allgatherv": ([(3, 6), (6, 6), (9, 6)], [(2, 5), (4, 4), (6, 3)]),
    "Reduce_scatter": ([(6, 3), (6, 6), (6, 9)], [(5, 2), (4, 4), (3, 6)]),
    "Scan": ([(6, 2), (4, 4), (2, 6)], [(4, 0), (2, 2), (0, 4)]),
    "Exscan": ([(4, 0), (2, 2), (0, 4)], [(4, 0), (2, 2), (0, 4)]),
    **dict.fromkeys(("Allreduce", "Allgather", "Alltoall", "Alltoallv", "Alltoallw", "Reduce_scatter_block"),
                    ([(6, 6)] * 3, [(4, 4)] * 3)),
}


@pytest.mark.parametrize("name", VOLUMES)
def test_collective_records(collectives, name):
    rooted = name in ("Bcast", "Scatter", "Scatterv", "Gather", "Gatherv", "Reduce")
    for scenario, expected in zip(("separate_buffers", "in_place"), VOLUMES[name]):
        ends = [event for rank in range(3) for event in collectives.select("MPI_COLLECTIVE_END", rank, scenario)
                if event.call == f"MPI_{name}"]
        assert [(event["Sent"] / 4, event["Received"] / 4) for event in ends] == expected
        assert {(event.fields["Operation"], event.fields["Root"].split()[0]) for event in ends} == \
            {(name.upper(), "1" if rooted else "NONE")}


def test_every_communicator_is_unified_with_its_members(collectives):
    collectives.check_matching()
    used = [event["Communicator"] for event in collectives.select("MPI_COLLECTIVE_END", 0, "constructors")
            if event.call == "MPI_Barrier"]
    world = [0, 1, 2]
    assert [collectives.members(comm) for comm in used] == \
        [world, world, world, [2, 1, 0], [0, 2], [2, 0], [2, 0], [0], world, [0, 1], world, world, [0]]
    assert len(set(used)) == len(used)
    parents = [reference(collectives.definitions["COMM"][comm]["Parent"]) for comm in used]
    assert parents == [0] * 7 + [used[8]] + [0] * 4 + [1]


def test_creation_is_collective_over_those_who_take_part(collectives):
    over = {event.call: collectives.members(event["Communicator"])
            for event in collectives.select("MPI_COLLECTIVE_END", 0) if event.fields["Operation"] == "CREATE_HANDLE"}
    assert over["MPI_Comm_create"] == [0, 1, 2]
    assert over["MPI_Comm_create_group"] == [2, 0]
    assert over["MPI_Intercomm_create"] == [0, 1]
    assert over["MPI_Intercomm_merge"] == [2, 0, 1]


def test_calls_of_the_mpi_library_are_not_the_programs(collectives):
    assert [event.call for event in collectives.select("CALLING_CONTEXT_ENTER", 0, "unrecorded")] == \
        ["MPI_File_open", "MPI_File_write_at_all", "MPI_File_close"]


def test_requests_are_completed_by_other_threads():
    trace = record(2, build("threads.c"))
    assert trace.check_matching() == 2 * 3 * 200
    assert trace.visits(0)["worker", "MPI_Wait"] == 3 * 200
    assert {event.location >> 32 for event in trace.select("MPI_IRECV_REQUEST")} == {0}
    assert {event.location >> 32 for event in trace.select("MPI_IRECV")} == {1, 2, 3}


def test_the_sending_side_of_a_rooted_operation_waits_for_a_late_partner():
    record(2, build("late_root.c"))
    cube = Cube()
    assert cube.value("mpi_lateroot", "MPI_Gather$", rank=1) > 0.4
    assert cube.value("mpi_earlyroot", "MPI_Scatter$", rank=0) > 0.4
    assert cube.value("delay_lateroot", rank=0) > 0.4
    assert cube.value("delay_earlyroot", rank=1) > 0.4
