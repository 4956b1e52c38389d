"""The MPI functions of which more than the time is recorded, and those that are left out. All others are timed.

A row names the parameters, with _ for those that its kind does not use. Their types come from mpi.h, so a row also
serves the function's large-count form.
"""
from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kinds import (COMM_FREE, COMM_IDUP, FILE_CLOSE, FILE_END_SPLIT, FILE_MANAGE, FILE_OPEN, FINALIZE, INIT, NO_COMM,
                   SILENT_REQUEST, WINDOW_CREATE, WINDOW_LOCK, Flow, Kind, access, collective, comm_create,
                   complete_many, complete_one, file_access, poll, probe, receive, receive_matched, send,
                   send_and_receive, use_requests, window, window_epoch)

# Local queries that take less time than recording them would. docs/reference/mpi-coverage.md lists them too.
LEFT_OUT = re.compile(r"""MPI_(
    \w+_(c2f|f2c|c2f08|f082c|f2f08|f082f|toint|fromint) | Wtime | Wtick | Aint_add | Aint_diff | Address | Get_address
    | Initialized | Finalized | Query_thread | Is_thread_main | Get_version | Get_library_version | Error_class
    | Comm_(rank|size|remote_size|test_inter) | Group_(rank|size) | Get_count | Get_elements | Test_cancelled
    | Type_(size|extent|lb|ub|get_extent|get_true_extent|get_envelope)
    | Topo_test | Cartdim_get | Cart_(get|rank|coords|shift) | Graphdims_get | (Dist_g|G)raph_neighbors_count
)(_c|_x)?""", re.VERBOSE)

# Functions that have others wait, or wait for them, in ways that are not recorded. A run that calls one is told so.
HIDES_WAITING = re.compile(r"""
    MPI_(Psend_init | Precv_init | Buffer_i?flush | (Comm|Session)_i?flush_buffer)(_c)?
    | MPIX_(Comm_i?(agree|shrink) | \w+_enqueue | Stream_(i?send|i?recv|comm_create\w*) | Threadcomm_init)(_c)?
""", re.VERBOSE)


@dataclass(frozen=True)
class Function:
    name: str  # without "MPI_"
    parameters: str
    kind: Kind


DATA = "_ count type"
SEND = f"{DATA} dest tag comm"
RECEIVE = f"{DATA} source tag comm"
EXCHANGE = f"{DATA} dest tag _ recvcount recvtype source recvtag comm"
REPLACE = f"{DATA} dest tag source recvtag comm"

POINT_TO_POINT = [
    *(Function(name, SEND, send("BLOCKING")) for name in ("Send", "Bsend", "Rsend", "Ssend")),
    *(Function(name, f"{SEND} request", send("IMMEDIATE")) for name in ("Isend", "Ibsend", "Irsend", "Issend")),
    *(Function(name, f"{SEND} request", send("PERSISTENT"))
      for name in ("Send_init", "Bsend_init", "Rsend_init", "Ssend_init")),
    Function("Recv", f"{RECEIVE} status", receive("BLOCKING")),
    Function("Irecv", f"{RECEIVE} request", receive("IMMEDIATE")),
    Function("Recv_init", f"{RECEIVE} request", receive("PERSISTENT")),
    Function("Sendrecv", f"{EXCHANGE} status", send_and_receive("BLOCKING")),
    Function("Sendrecv_replace", f"{REPLACE} status", send_and_receive("BLOCKING")),
    Function("Isendrecv", f"{EXCHANGE} request", send_and_receive("IMMEDIATE", "recvcount, recvtype")),
    Function("Isendrecv_replace", f"{REPLACE} request", send_and_receive("IMMEDIATE")),
    Function("Probe", "source tag comm status", probe()),
    Function("Iprobe", "source tag comm flag status", poll(probe())),
    Function("Mprobe", "source tag comm message status", probe(matched=True)),
    Function("Improbe", "source tag comm flag message status", poll(probe(matched=True))),
    Function("Mrecv", "_ _ _ message status", receive_matched("BLOCKING")),
    Function("Imrecv", "_ _ _ message request", receive_matched("IMMEDIATE")),
    *(Function(name, "_ _", Kind("POINT2POINT")) for name in ("Buffer_attach", "Buffer_detach")),
    *(Function(name, "_ _ _ _ _ _ _ _ request", SILENT_REQUEST) for name in ("Psend_init", "Precv_init")),
    Function("Parrived", "_ _ flag", poll(Kind("POINT2POINT"))),

    Function("Start", "requests", use_requests("START", "1")),
    Function("Startall", "count requests", use_requests("START", "count")),
    Function("Request_free", "requests", use_requests("FREE", "1")),
    Function("Cancel", "requests", use_requests("CANCEL", "1")),
    Function("Request_get_status", "request flag _", poll(use_requests("INSPECT", "1", "&request"))),
    Function("Wait", "requests status", complete_one("1", "0")),
    Function("Test", "requests flag status", poll(complete_one("1", "0"))),
    Function("Waitany", "count requests which status", complete_one("count", "*which")),
    Function("Testany", "count requests which flag status", poll(complete_one("count", "*which"))),
    Function("Waitall", "count requests statuses", complete_many("count")),
    Function("Testall", "count requests flag statuses", poll(complete_many("count"))),
    Function("Waitsome", "count requests done indices statuses", complete_many("*done", "indices")),
    Function("Testsome", "count requests done indices statuses", poll(complete_many("*done", "indices"), "*done == 0")),
]


def collective_forms(name: str, parameters: str, flow: Flow, sent: str = "NULL", received: str = "",
                     in_place: str = "sendbuf") -> Iterator[Function]:
    """The blocking, the non-blocking and the persistent one."""
    policy = (re.sub("^Neighbor_", "", name).upper(), flow, sent, received or sent, in_place)
    yield Function(name, f"{parameters} comm", collective("BLOCKING", *policy))
    yield Function(f"I{name.lower()}", f"{parameters} comm request", collective("IMMEDIATE", *policy))
    yield Function(f"{name}_init", f"{parameters} comm _ request", collective("PERSISTENT", *policy))


OUT, OUT_V = "sendbuf sendcount sendtype", "sendbuf sendcount _ sendtype"
IN, IN_V = "recvbuf recvcount recvtype", "recvbuf recvcount _ recvtype"
REDUCTION = "sendbuf _ count type _"
EACH = "BLOCKS(count, type)"
SENT, SENT_V, SENT_W = (f"BLOCKS{form}(sendcount, sendtype)" for form in ("", "_V", "_W"))
RECEIVED, RECEIVED_V, RECEIVED_W = (f"BLOCKS{form}(recvcount, recvtype)" for form in ("", "_V", "_W"))

COLLECTIVES = [
    *collective_forms("Barrier", "", "NONE", in_place=""),
    *collective_forms("Bcast", f"{DATA} root", "FROM_ROOT", EACH, in_place=""),
    *collective_forms("Scatter", f"{OUT} {IN} root", "FROM_ROOT", SENT, RECEIVED, "recvbuf"),
    *collective_forms("Scatterv", f"{OUT_V} {IN} root", "FROM_ROOT", SENT_V, RECEIVED, "recvbuf"),
    *collective_forms("Gather", f"{OUT} {IN} root", "TO_ROOT", SENT, RECEIVED),
    *collective_forms("Gatherv", f"{OUT} {IN_V} root", "TO_ROOT", SENT, RECEIVED_V),
    *collective_forms("Reduce", f"{REDUCTION} root", "TO_ROOT", EACH),
    *collective_forms("Allreduce", REDUCTION, "SAME_TO_ALL", EACH),
    *collective_forms("Allgather", f"{OUT} {IN}", "SAME_TO_ALL", SENT, RECEIVED),
    *collective_forms("Allgatherv", f"{OUT} {IN_V}", "SAME_TO_ALL", SENT, RECEIVED_V),
    *collective_forms("Alltoall", f"{OUT} {IN}", "EACH_TO_EACH", SENT, RECEIVED),
    *collective_forms("Alltoallv", f"{OUT_V} {IN_V}", "EACH_TO_EACH", SENT_V, RECEIVED_V),
    *collective_forms("Alltoallw", f"{OUT_V} {IN_V}", "EACH_TO_EACH", SENT_W, RECEIVED_W),
    *collective_forms("Reduce_scatter", REDUCTION, "SPLIT_TO_ALL", "BLOCKS_V(count, type)"),
    *collective_forms("Reduce_scatter_block", REDUCTION, "SPLIT_TO_ALL", EACH),
    *collective_forms("Scan", REDUCTION, "UPWARDS", EACH),
    *collective_forms("Exscan", REDUCTION, "ONLY_UPWARDS", EACH),
    *collective_forms("Neighbor_allgather", f"{OUT} {IN}", "NEIGHBOURS", SENT, RECEIVED, ""),
    *collective_forms("Neighbor_allgatherv", f"{OUT} {IN_V}", "NEIGHBOURS", SENT, RECEIVED_V, ""),
    *collective_forms("Neighbor_alltoall", f"{OUT} {IN}", "NEIGHBOURS", SENT, RECEIVED, ""),
    *collective_forms("Neighbor_alltoallv", f"{OUT_V} {IN_V}", "NEIGHBOURS", SENT_V, RECEIVED_V, ""),
    *collective_forms("Neighbor_alltoallw", f"{OUT_V} {IN_V}", "NEIGHBOURS", SENT_W, RECEIVED_W, ""),
]

COMMUNICATORS = [
    Function("Init", "_ _", INIT),
    Function("Init_thread", "_ _ _ _", INIT),
    Function("Finalize", "", FINALIZE),
    *(Function(name, f"comm {'_ ' * others}newcomm", comm_create()) for name, others in {
        "Comm_dup": 0, "Comm_dup_with_info": 1, "Comm_create": 1, "Comm_split": 2, "Comm_split_type": 3,
        "Cart_create": 4, "Cart_sub": 1, "Graph_create": 4, "Dist_graph_create": 7, "Dist_graph_create_adjacent": 8,
    }.items()),
    Function("Comm_idup", "comm newcomm request", COMM_IDUP),
    Function("Comm_idup_with_info", "comm _ newcomm request", COMM_IDUP),
    Function("Comm_create_group", "comm _ tag newcomm", comm_create(over=NO_COMM, tag="tag")),
    Function("Comm_create_from_group", "_ _ _ _ newcomm", comm_create(NO_COMM, NO_COMM)),
    # The two sides have no parent in common.
    Function("Intercomm_create", "comm _ _ _ _ newcomm", comm_create(parent=NO_COMM)),
    Function("Intercomm_create_from_groups", "_ _ _ _ _ _ _ newcomm", comm_create(NO_COMM, NO_COMM)),
    Function("Intercomm_merge", "comm _ newcomm", comm_create(over=NO_COMM)),
    *(Function(name, "comm", COMM_FREE) for name in ("Comm_free", "Comm_disconnect")),
]


def access_forms(name: str, parameters: str, kind: str, sent: str, received: str) -> Iterator[Function]:
    yield Function(name, f"{parameters} win", access(kind, sent, received))
    yield Function(f"R{name.lower()}", f"{parameters} win request", access(kind, sent, received, has_request=True))


TARGET = "peer_encode(target)"
ORIGIN, ELEMENT = "bytes_count(count, type)", "bytes_count(1, type)"

ONE_SIDED = [
    Function("Win_create", "_ _ _ _ comm win", WINDOW_CREATE),
    *(Function(name, "_ _ _ comm _ win", WINDOW_CREATE) for name in ("Win_allocate", "Win_allocate_shared")),
    Function("Win_create_dynamic", "_ comm win", WINDOW_CREATE),
    Function("Win_free", "win", window("FREE", handle="win ? HANDLE_ENCODE(*win) : 0")),
    Function("Win_fence", "_ win", window("FENCE")),
    Function("Win_post", "group _ win", window_epoch("POST")),
    Function("Win_start", "group _ win", window_epoch("START")),
    Function("Win_complete", "win", window("COMPLETE")),
    Function("Win_wait", "win", window("WAIT")),
    Function("Win_test", "win flag", poll(window("WAIT"))),
    Function("Win_lock", "type target _ win", WINDOW_LOCK),
    Function("Win_lock_all", "_ win", window("LOCK_SHARED")),
    Function("Win_unlock", "target win", window("UNLOCK", TARGET)),
    Function("Win_unlock_all", "win", window("UNLOCK")),
    *(Function(f"Win_{flush}", "target win", window(flush.upper(), TARGET)) for flush in ("flush", "flush_local")),
    *(Function(f"Win_{flush}_all", "win", window(flush.upper())) for flush in ("flush", "flush_local")),
    *access_forms("Put", f"{DATA} target _ _ _", "PUT", ORIGIN, "0"),
    *access_forms("Get", f"{DATA} target _ _ _", "GET", "0", ORIGIN),
    *access_forms("Accumulate", f"{DATA} target _ _ _ _", "ACCUMULATE", ORIGIN, "0"),
    *access_forms("Get_accumulate", f"{DATA} {IN} target _ _ _ op", "FETCH_AND_ACCUMULATE",
                  f"op == MPI_NO_OP ? 0 : {ORIGIN}", "bytes_count(recvcount, recvtype)"),
    Function("Fetch_and_op", "_ _ type target _ op win",
             access("FETCH_AND_ACCUMULATE", f"op == MPI_NO_OP ? 0 : {ELEMENT}", ELEMENT)),
    Function("Compare_and_swap", "_ _ _ type target _ win", access("COMPARE_AND_SWAP", f"2 * {ELEMENT}", ELEMENT)),
]


def file_access_forms(verb: str) -> Iterator[Function]:
    for form in ("", "_at", "_shared", "_all", "_at_all", "_ordered"):
        parameters = f"file _ {DATA}" if "_at" in form else f"file {DATA}"
        action, together = verb.upper(), form.endswith(("_all", "_ordered"))
        yield Function(f"File_{verb}{form}", f"{parameters} status", file_access(action, "BLOCKING", together))
        if form != "_ordered":
            yield Function(f"File_i{verb}{form}", f"{parameters} request", file_access(action, "IMMEDIATE", together))
        if together:
            yield Function(f"File_{verb}{form}_begin", parameters, file_access(action, "SPLIT", together))
            yield Function(f"File_{verb}{form}_end", "file _ status", FILE_END_SPLIT)


FILES = [
    Function("File_open", "comm name mode _ file", FILE_OPEN),
    Function("File_close", "file", FILE_CLOSE),
    *(Function(f"File_{name}", "file" + " _" * others, FILE_MANAGE) for name, others in {
        "sync": 0, "set_size": 1, "preallocate": 1, "set_info": 1, "set_atomicity": 1, "seek_shared": 2, "set_view": 5,
    }.items()),
    *file_access_forms("read"),
    *file_access_forms("write"),
]

FUNCTIONS = {function.name: function for function in POINT_TO_POINT + COLLECTIVES + COMMUNICATORS + ONE_SIDED + FILES}


def function_find(symbol: str) -> Function | None:
    """Of the extensions, only the persistent collectives are known to mean what their standard namesakes do."""
    prefix, name = re.sub("_c$", "", symbol).split("_", 1)
    return FUNCTIONS.get(name) if prefix == "MPI" or name.endswith("_init") else None
