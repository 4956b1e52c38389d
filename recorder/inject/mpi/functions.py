"""The MPI functions that are recorded, one row each. The compiler checks every row against mpi.h."""
import re
from dataclasses import dataclass

from kinds import (COMM_FREE, COMM_IDUP, FINALIZE, INIT, TIMED, Kind, collective, comm_create, complete_many,
                   complete_one, probe, receive, receive_matched, send, send_and_receive, use_requests)


@dataclass(frozen=True)
class Function:
    name: str  # without "MPI_"
    parameters: str
    kind: Kind

    @property
    def arguments(self) -> str:
        return "" if self.parameters == "void" else ", ".join(re.findall(r"(\w+)(?:,|$)", self.parameters))


COMM = "MPI_Comm comm"
NEW = "MPI_Comm *newcomm"
STATUS = "MPI_Status *status"
STATUSES = "MPI_Status *statuses"
REQUEST = "MPI_Request *request"
REQUESTS = "int count, MPI_Request *requests"
MESSAGE = "MPI_Message *message"
DATA = "void *buf, int count, MPI_Datatype type"
SEND = f"const {DATA}, int dest, int tag, {COMM}"
PROBE = f"int source, int tag, {COMM}"
RECEIVE = f"{DATA}, {PROBE}"
AND_RECEIVE = f"int source, int recvtag, {COMM}, {STATUS}"

OUT = "const void *sendbuf, int sendcount, MPI_Datatype sendtype"
OUT_V = "const void *sendbuf, const int *sendcounts, const int *senddispls, MPI_Datatype sendtype"
OUT_W = "const void *sendbuf, const int *sendcounts, const int *senddispls, const MPI_Datatype *sendtypes"
IN = "void *recvbuf, int recvcount, MPI_Datatype recvtype"
IN_V = "void *recvbuf, const int *recvcounts, const int *recvdispls, MPI_Datatype recvtype"
IN_W = "void *recvbuf, const int *recvcounts, const int *recvdispls, const MPI_Datatype *recvtypes"
REDUCTION = "const void *sendbuf, void *recvbuf, int count, MPI_Datatype type, MPI_Op op"
ROOTED = f"int root, {COMM}"

EACH = "BLOCKS(count, type)"
SENT, SENT_V = "BLOCKS(sendcount, sendtype)", "BLOCKS_V(sendcounts, sendtype)"
RECEIVED, RECEIVED_V = "BLOCKS(recvcount, recvtype)", "BLOCKS_V(recvcounts, recvtype)"

FUNCTIONS = [
    Function("Init", "int *argc, char ***argv", INIT),
    Function("Init_thread", "int *argc, char ***argv, int required, int *provided", INIT),
    Function("Finalize", "void", FINALIZE),
    Function("Abort", f"{COMM}, int code", TIMED),

    *(Function(name, SEND, send("BLOCKING")) for name in ("Send", "Bsend", "Rsend", "Ssend")),
    *(Function(name, f"{SEND}, {REQUEST}", send("IMMEDIATE")) for name in ("Isend", "Ibsend", "Irsend", "Issend")),
    *(Function(name, f"{SEND}, {REQUEST}", send("PERSISTENT"))
      for name in ("Send_init", "Bsend_init", "Rsend_init", "Ssend_init")),
    Function("Recv", f"{RECEIVE}, {STATUS}", receive("BLOCKING")),
    Function("Irecv", f"{RECEIVE}, {REQUEST}", receive("IMMEDIATE")),
    Function("Recv_init", f"{RECEIVE}, {REQUEST}", receive("PERSISTENT")),
    Function("Sendrecv", f"const {DATA}, int dest, int tag, {IN}, {AND_RECEIVE}", send_and_receive()),
    Function("Sendrecv_replace", f"{DATA}, int dest, int tag, {AND_RECEIVE}", send_and_receive()),
    Function("Probe", f"{PROBE}, {STATUS}", probe()),
    Function("Iprobe", f"{PROBE}, int *flag, {STATUS}", probe(found="*flag")),
    Function("Mprobe", f"{PROBE}, {MESSAGE}, {STATUS}", probe(matched=True)),
    Function("Improbe", f"{PROBE}, int *flag, {MESSAGE}, {STATUS}", probe(matched=True, found="*flag")),
    Function("Mrecv", f"{DATA}, {MESSAGE}, {STATUS}", receive_matched("BLOCKING")),
    Function("Imrecv", f"{DATA}, {MESSAGE}, {REQUEST}", receive_matched("IMMEDIATE")),
    Function("Buffer_attach", "void *buffer, int size", Kind("POINT2POINT")),
    Function("Buffer_detach", "void *buffer, int *size", Kind("POINT2POINT")),

    Function("Start", "MPI_Request *requests", use_requests("START", "1")),
    Function("Startall", REQUESTS, use_requests("START", "count")),
    Function("Request_free", "MPI_Request *requests", use_requests("FREE", "1")),
    Function("Cancel", "MPI_Request *requests", use_requests("CANCEL", "1")),
    Function("Request_get_status", f"MPI_Request request, int *flag, {STATUS}", Kind("POINT2POINT")),
    Function("Wait", f"MPI_Request *requests, {STATUS}", complete_one("1", "0")),
    Function("Test", f"MPI_Request *requests, int *flag, {STATUS}", complete_one("1", "0", done="*flag")),
    Function("Waitany", f"{REQUESTS}, int *which, {STATUS}", complete_one("count", "*which")),
    Function("Testany", f"{REQUESTS}, int *which, int *flag, {STATUS}", complete_one("count", "*which", done="*flag")),
    Function("Waitall", f"{REQUESTS}, {STATUSES}", complete_many("count")),
    Function("Testall", f"{REQUESTS}, int *flag, {STATUSES}", complete_many("count", done="*flag")),
    *(Function(name, f"{REQUESTS}, int *completed, int *indices, {STATUSES}", complete_many("*completed", "indices"))
      for name in ("Waitsome", "Testsome")),

    Function("Barrier", COMM, collective("BARRIER", "NONE", in_place="")),
    Function("Bcast", f"{DATA}, {ROOTED}", collective("BCAST", "FROM_ROOT", EACH, in_place="")),
    Function("Scatter", f"{OUT}, {IN}, {ROOTED}", collective("SCATTER", "FROM_ROOT", SENT, RECEIVED, "recvbuf")),
    Function("Scatterv", f"{OUT_V}, {IN}, {ROOTED}", collective("SCATTERV", "FROM_ROOT", SENT_V, RECEIVED, "recvbuf")),
    Function("Gather", f"{OUT}, {IN}, {ROOTED}", collective("GATHER", "TO_ROOT", SENT, RECEIVED)),
    Function("Gatherv", f"{OUT}, {IN_V}, {ROOTED}", collective("GATHERV", "TO_ROOT", SENT, RECEIVED_V)),
    Function("Reduce", f"{REDUCTION}, {ROOTED}", collective("REDUCE", "TO_ROOT", EACH)),
    Function("Allreduce", f"{REDUCTION}, {COMM}", collective("ALLREDUCE", "SAME_TO_ALL", EACH)),
    Function("Allgather", f"{OUT}, {IN}, {COMM}", collective("ALLGATHER", "SAME_TO_ALL", SENT, RECEIVED)),
    Function("Allgatherv", f"{OUT}, {IN_V}, {COMM}", collective("ALLGATHERV", "SAME_TO_ALL", SENT, RECEIVED_V)),
    Function("Alltoall", f"{OUT}, {IN}, {COMM}", collective("ALLTOALL", "EACH_TO_EACH", SENT, RECEIVED)),
    Function("Alltoallv", f"{OUT_V}, {IN_V}, {COMM}", collective("ALLTOALLV", "EACH_TO_EACH", SENT_V, RECEIVED_V)),
    Function("Alltoallw", f"{OUT_W}, {IN_W}, {COMM}",
             collective("ALLTOALLW", "EACH_TO_EACH", "BLOCKS_W(sendcounts, sendtypes)",
                        "BLOCKS_W(recvcounts, recvtypes)")),
    Function("Reduce_scatter",
             f"const void *sendbuf, void *recvbuf, const int *counts, MPI_Datatype type, MPI_Op op, {COMM}",
             collective("REDUCE_SCATTER", "SPLIT_TO_ALL", "BLOCKS_V(counts, type)")),
    Function("Reduce_scatter_block", f"{REDUCTION}, {COMM}", collective("REDUCE_SCATTER_BLOCK", "SPLIT_TO_ALL", EACH)),
    Function("Scan", f"{REDUCTION}, {COMM}", collective("SCAN", "UPWARDS", EACH)),
    Function("Exscan", f"{REDUCTION}, {COMM}", collective("EXSCAN", "ONLY_UPWARDS", EACH)),

    Function("Comm_dup", f"{COMM}, {NEW}", comm_create()),
    Function("Comm_dup_with_info", f"{COMM}, MPI_Info info, {NEW}", comm_create()),
    Function("Comm_idup", f"{COMM}, {NEW}, {REQUEST}", COMM_IDUP),
    Function("Comm_create", f"{COMM}, MPI_Group group, {NEW}", comm_create()),
    Function("Comm_create_group", f"{COMM}, MPI_Group group, int tag, {NEW}",
             comm_create(among_members=True, tag="tag")),
    Function("Comm_split", f"{COMM}, int color, int key, {NEW}", comm_create()),
    Function("Comm_split_type", f"{COMM}, int type, int key, MPI_Info info, {NEW}", comm_create()),
    Function("Cart_create", f"{COMM}, int count, const int *dims, const int *periods, int reorder, {NEW}",
             comm_create()),
    Function("Cart_sub", f"{COMM}, const int *remaining, {NEW}", comm_create()),
    Function("Graph_create", f"{COMM}, int count, const int *ends, const int *edges, int reorder, {NEW}",
             comm_create()),
    Function("Dist_graph_create", f"{COMM}, int count, const int *sources, const int *degrees, const int *targets, "
             f"const int *weights, MPI_Info info, int reorder, {NEW}", comm_create()),
    Function("Dist_graph_create_adjacent", f"{COMM}, int indegree, const int *sources, const int *inweights, "
             f"int outdegree, const int *targets, const int *outweights, MPI_Info info, int reorder, {NEW}",
             comm_create()),
    Function("Intercomm_create", f"{COMM}, int leader, MPI_Comm bridge, int remote_leader, int tag, {NEW}",
             comm_create()),
    Function("Intercomm_merge", f"{COMM}, int high, {NEW}", comm_create(among_members=True)),
    Function("Comm_free", "MPI_Comm *comm", COMM_FREE),
    Function("Comm_disconnect", "MPI_Comm *comm", COMM_FREE),
]
