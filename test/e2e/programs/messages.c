/* Every form of point-to-point communication, from rank 0 to rank 1. A message with tag t has t bytes. */
#include "scenario.h"

enum { MANY = 22000 };

static char out[64], in[8][64];
static int sender;

static void send(int tag)
{
    MPI_Send(out, tag, MPI_BYTE, 1, tag, WORLD);
}

static void post(int count, MPI_Request *requests)
{
    for (int i = 0; i < count; i++)
        MPI_Irecv(in[i], 64, MPI_BYTE, 0, i + 1, WORLD, &requests[i]);
}

SCENARIO send_modes(void)
{
    MPI_Request requests[8];
    if (!sender)
        post(8, requests);
    MPI_Barrier(WORLD);
    if (sender) {
        MPI_Send(out, 1, MPI_BYTE, 1, 1, WORLD);
        MPI_Bsend(out, 1, MPI_SHORT, 1, 2, WORLD);
        MPI_Ssend(out, 3, MPI_BYTE, 1, 3, WORLD);
        MPI_Rsend(out, 1, MPI_INT, 1, 4, WORLD);
        MPI_Isend(out, 5, MPI_BYTE, 1, 5, WORLD, &requests[0]);
        MPI_Ibsend(out, 6, MPI_BYTE, 1, 6, WORLD, &requests[1]);
        MPI_Issend(out, 7, MPI_BYTE, 1, 7, WORLD, &requests[2]);
        MPI_Irsend(out, 1, MPI_DOUBLE, 1, 8, WORLD, &requests[3]);
    }
    MPI_Waitall(sender ? 4 : 8, requests, MPI_STATUSES_IGNORE);
}

SCENARIO wildcards(void)
{
    if (sender) {
        send(9);
        send(10);
        return;
    }
    MPI_Status status;
    MPI_Recv(in, 64, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(in, 64, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
    CHECK(status.MPI_TAG == 10);
}

SCENARIO exchanges(void)
{
    MPI_Sendrecv(out, 11, MPI_BYTE, sender, 11, in, 64, MPI_BYTE, sender, 11, WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(in, 12, MPI_BYTE, sender, 12, sender, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
}

SCENARIO persistent(void)
{
    MPI_Request requests[2];
    for (int i = 0; i < 2; i++) {
        if (sender)
            (i ? MPI_Ssend_init : MPI_Send_init)(out, 13 + i, MPI_BYTE, 1, 13 + i, WORLD, &requests[i]);
        else
            MPI_Recv_init(in[i], 64, MPI_BYTE, 0, 13 + i, WORLD, &requests[i]);
    }
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Start(&requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

SCENARIO completions(void)
{
    if (sender) {
        for (int tag = 1; tag <= 7; tag++)
            send(tag);
        return;
    }
    MPI_Request requests[7];
    int flag, index, count, indices[7];
    post(7, requests);
    /* Each call is given one more request, of which only the last is still active. */
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    MPI_Waitsome(3, requests, &count, indices, MPI_STATUSES_IGNORE);
    for (flag = 0; !flag;)
        MPI_Test(&requests[3], &flag, MPI_STATUS_IGNORE);
    for (flag = 0; !flag;)
        MPI_Testany(5, requests, &index, &flag, MPI_STATUS_IGNORE);
    for (count = 0; !count;)
        MPI_Testsome(6, requests, &count, indices, MPI_STATUSES_IGNORE);
    for (flag = 0; !flag;)
        MPI_Testall(7, requests, &flag, MPI_STATUSES_IGNORE);
    MPI_Waitany(7, requests, &index, MPI_STATUS_IGNORE);
    MPI_Waitsome(7, requests, &count, indices, MPI_STATUSES_IGNORE);
    CHECK(index == MPI_UNDEFINED && count == MPI_UNDEFINED);
}

SCENARIO probes(void)
{
    if (sender) {
        for (int tag = 15; tag <= 18; tag++)
            send(tag);
        return;
    }
    int flag;
    MPI_Message message;
    MPI_Request request;
    MPI_Improbe(0, 63, WORLD, &flag, &message, MPI_STATUS_IGNORE);
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(in, 64, MPI_BYTE, 0, 15, WORLD, MPI_STATUS_IGNORE);
    for (flag = 0; !flag;)
        MPI_Iprobe(0, 16, WORLD, &flag, MPI_STATUS_IGNORE);
    MPI_Recv(in, 64, MPI_BYTE, 0, 16, WORLD, MPI_STATUS_IGNORE);
    MPI_Mprobe(0, 17, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 64, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    for (flag = 0; !flag;)
        MPI_Improbe(0, 18, WORLD, &flag, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(in, 64, MPI_BYTE, &message, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

SCENARIO null_peers(void)
{
    MPI_Request requests[2];
    MPI_Message message;
    MPI_Send(out, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(in, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Isend(out, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Irecv(in, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 1, MPI_BYTE, &message, MPI_STATUS_IGNORE);
}

SCENARIO shared_handle(void)
{
    MPI_Request requests[3];
    if (!sender) {
        post(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        return;
    }
    MPI_Isend(out, 1, MPI_BYTE, 1, 1, WORLD, &requests[0]);
    MPI_Isend(out, 2, MPI_BYTE, 1, 2, WORLD, &requests[1]);
    MPI_Irecv(in, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &requests[2]);
    for (int i = 2; i >= 0; i--)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

SCENARIO cancelled_and_freed(void)
{
    MPI_Request request;
    if (sender) {
        MPI_Issend(out, 19, MPI_BYTE, 1, 19, WORLD, &request);
        MPI_Request_free(&request);
        return;
    }
    MPI_Irecv(in, 64, MPI_BYTE, 0, 62, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Recv(in, 64, MPI_BYTE, 0, 19, WORLD, MPI_STATUS_IGNORE);
}

SCENARIO failures(void)
{
    MPI_Comm lenient;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &lenient);
    MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN);
    CHECK(MPI_Send(out, 1, MPI_BYTE, 77, 0, lenient) != MPI_SUCCESS);
    CHECK(MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, lenient) != MPI_SUCCESS);
    CHECK(MPI_Irecv(in, 1, MPI_BYTE, 77, 0, lenient, &request) != MPI_SUCCESS);
    CHECK(MPI_Bcast(in, 1, MPI_BYTE, 77, lenient) != MPI_SUCCESS);
    CHECK(MPI_Alltoallv(out, NULL, NULL, MPI_BYTE, in, NULL, NULL, MPI_BYTE, lenient) != MPI_SUCCESS);
    if (sender)
        MPI_Send(out, 20, MPI_BYTE, 1, 20, lenient);
    else
        CHECK(MPI_Recv(in, 1, MPI_BYTE, 0, 20, lenient, MPI_STATUS_IGNORE) == MPI_ERR_TRUNCATE);
    MPI_Comm_free(&lenient);
}

/* The statuses of one call fill more than a window. */
SCENARIO many_requests(void)
{
    static MPI_Request requests[MANY];
    for (int i = 0; i < MANY; i++) {
        if (sender)
            MPI_Send(out, 0, MPI_BYTE, 1, 0, WORLD);
        else
            MPI_Irecv(in, 0, MPI_BYTE, 0, 0, WORLD, &requests[i]);
    }
    MPI_Waitall(sender ? 0 : MANY, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char **argv)
{
    static void (*const scenarios[])(void) = {shared_handle,       send_modes,  wildcards,    exchanges,
                                              persistent,          completions, probes,       null_peers,
                                              cancelled_and_freed, failures,    many_requests};
    static char buffer[4096];
    MPI_Init(&argc, &argv);
    MPI_Buffer_attach(buffer, sizeof buffer);
    sender = rank_in(WORLD) == 0;
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        MPI_Barrier(WORLD);
        scenarios[i]();
    }
    MPI_Finalize();
    return 0;
}
