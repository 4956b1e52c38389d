/* Waiting for the other members of a collective operation. */
#include <patan/pattern.h>

enum {
    BARRIER_WAIT,
    BARRIER_COMPLETION,
    NXN_WAIT,
    NXN_COMPLETION,
    LATE_BROADCAST,
    EARLY_REDUCE,
    EARLY_SCAN,
    LATE_ROOT,
    EARLY_ROOT,
    LATE_MEMBER,
    INIT_COMPLETION,
    FINALIZE_WAIT,
    CREATE_WAIT,
    FILE_MANAGE_WAIT,
    FILE_TRANSFER_WAIT
};

#define AS_BARRIER(call) "rank 0  ----[############  " call " ]\nrank 1  -----------------[ " call " ]\n"

static const patan_metric metrics[] = {
    [BARRIER_WAIT] =
        {
            .id = "mpi_barrier_wait",
            .delay = "barrier",
            .parent = "mpi_sync_collective",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait at barrier",
            .meaning = "Time spent in a barrier before its last member has arrived.",
            .advice = "Even out the work before the barrier, or remove the barrier: MPI programs rarely need one.",
            .diagram = AS_BARRIER("Barrier"),
        },
    [BARRIER_COMPLETION] =
        {
            .id = "mpi_barrier_completion",
            .parent = "mpi_sync_collective",
            .unit = PATAN_SECONDS,
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Barrier completion",
            .meaning = "Time spent in a barrier after its first member has left.",
            .advice = "Check that each rank has a core of its own and is pinned to it, and use fewer barriers.",
            .diagram = "rank 0  ----[ Barrier ]\n"
                       "rank 1  ----[ Barrier  ########]\n",
        },
    [NXN_WAIT] =
        {
            .id = "mpi_wait_nxn",
            .delay = "n2n",
            .parent = "mpi_collective",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait at N x N",
            .meaning =
                "Time spent in an all-to-all operation, such as MPI_Allreduce, before the last member whose data is "
                "needed has arrived.",
            .advice = "Even out the work before the operation, call it less often, or do more work between starting it "
                      "and waiting for its result.",
            .diagram = AS_BARRIER("Allreduce"),
        },
    [NXN_COMPLETION] =
        {
            .id = "mpi_nxn_completion",
            .parent = "mpi_collective",
            .unit = PATAN_SECONDS,
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "N x N completion",
            .meaning = "Time spent in an all-to-all operation after its first member has left.",
            .advice = "Check that each rank has a core of its own, and that all ranks move about as much data.",
            .diagram = "rank 0  ----[ Allreduce ]\n"
                       "rank 1  ----[ Allreduce  ########]\n",
        },
    [LATE_BROADCAST] =
        {
            .id = "mpi_latebroadcast",
            .delay = "12n",
            .parent = "mpi_collective",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Late broadcast",
            .meaning = "Time spent in a broadcast or a scatter before the root has arrived.",
            .advice = "Give the root less to do before the operation, or let the others first do work that does not "
                      "need its data.",
            .diagram = "root    -----------------[ Bcast ]\n"
                       "rank 1  ----[############  Bcast ]\n",
        },
    [EARLY_REDUCE] =
        {
            .id = "mpi_earlyreduce",
            .delay = "n21",
            .parent = "mpi_collective",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Early reduce",
            .meaning = "Time that the root of a reduction or a gather spends before the last contributor has arrived.",
            .advice =
                "Even out the work before the operation, or let the root first do work that does not need the result.",
            .diagram = "root    ----[############  Reduce ]\n"
                       "rank 1  -----------------[ Reduce ]\n",
        },
    [EARLY_SCAN] =
        {
            .id = "mpi_earlyscan",
            .delay = "scan",
            .parent = "mpi_collective",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Early scan",
            .meaning = "Time spent in a prefix reduction before the last of the lower ranks has arrived.",
            .advice = "Move work from the lower ranks to the higher ones, or let those do more between starting the "
                      "operation and waiting for its result.",
            .diagram = "rank 0  -----------------[ Scan ]\n"
                       "rank 1  ----[############  Scan ]\n",
        },
    [LATE_ROOT] =
        {
            .id = "mpi_lateroot",
            .delay = "lateroot",
            .parent = "mpi_collective",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Late root",
            .meaning = "Time that a contributor to a reduction or a gather is blocked until the root arrives. That "
                       "happens when the data is too large for MPI to buffer.",
            .advice = "Give the root less to do before the operation, or let it start the operation before that work "
                      "and complete it afterwards.",
            .diagram = "root    -----------------[ Gather ]\n"
                       "rank 1  ----[############  Gather ]\n",
        },
    [EARLY_ROOT] =
        {
            .id = "mpi_earlyroot",
            .delay = "earlyroot",
            .parent = "mpi_collective",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Early root",
            .meaning = "Time that the root of a broadcast or a scatter is blocked until a receiver arrives. That "
                       "happens when the data is too large for MPI to buffer.",
            .advice = "Give the late receivers less to do before the operation, or let them start it before that work "
                      "and complete it afterwards.",
            .diagram = "root    ----[############  Scatter ]\n"
                       "rank 1  -----------------[ Scatter ]\n",
        },
    [LATE_MEMBER] =
        {
            .id = "mpi_latemember",
            .delay = "latemember",
            .parent = "mpi_collective",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Late member",
            .meaning = "Time in a collective operation until a member arrives whose own data is not needed, but which "
                       "has to pass the data on or to take it first.",
            .advice = "Even out the work before the operation: any member that is late can hold up the others.",
            .diagram = "root    --[                Bcast ]\n"
                       "rank 1  -----------------[ Bcast ]   passes the data on\n"
                       "rank 2  ----[############  Bcast  ]\n",
        },
    [INIT_COMPLETION] =
        {
            .id = "mpi_init_completion",
            .parent = "mpi_init_exit",
            .unit = PATAN_SECONDS,
            .name = "Init completion",
            .meaning = "Time spent in MPI_Init after the first rank has left it.",
            .diagram = "rank 0  [ Init ]\n"
                       "rank 1  [ Init  ########]\n",
        },
    [FINALIZE_WAIT] =
        {
            .id = "mpi_finalize_wait",
            .delay = "finalize",
            .parent = "mpi_init_exit",
            .traits = PATAN_REPORTED_BY_CAUSE | PATAN_IN_WORKING_PHASE,
            .name = "Wait at finalize",
            .meaning = "Time spent in MPI_Finalize before the last rank has arrived.",
            .advice = "Even out the work after the last communication. If one rank writes the results there, share "
                      "that among all.",
            .diagram = AS_BARRIER("Finalize"),
        },
    [CREATE_WAIT] =
        {
            .id = "mpi_comm_create_wait",
            .delay = "commcreate",
            .parent = "mpi_mgmt_comm",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait at communicator creation",
            .meaning = "Time spent creating a communicator before the last rank has arrived.",
            .advice = "Create communicators once at the start and keep them, or even out the work before the call.",
            .diagram = AS_BARRIER("Comm_split"),
        },
    [FILE_MANAGE_WAIT] =
        {
            .id = "mpi_file_manage_wait",
            .delay = "filemanage",
            .parent = "mpi_mgmt_file",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait at file open or close",
            .meaning = "Time spent opening or closing a shared file before the last rank has arrived.",
            .advice =
                "Open each file once and keep it open, or even out the work and the file accesses before the call.",
            .diagram = AS_BARRIER("File_close"),
        },
    [FILE_TRANSFER_WAIT] =
        {
            .id = "mpi_io_collective_wait",
            .delay = "fileio",
            .parent = "mpi_io_collective",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait at collective I/O",
            .meaning = "Time spent in a collective read or write before the last rank has arrived.",
            .advice =
                "Even out the work before the read or write, or do more work between starting it and waiting for it.",
            .diagram = AS_BARRIER("File_write_all"),
        },
};

enum { NO_METRIC = -1 };

static const struct {
    patan_operation operation;
    int wait, completion;
    bool moves_data;
} operations[] = {
    {PATAN_BARRIER, BARRIER_WAIT, BARRIER_COMPLETION, false},
    {PATAN_ALL_TO_ALL, NXN_WAIT, NXN_COMPLETION, true},
    {PATAN_ONE_TO_ALL, LATE_BROADCAST, NO_METRIC, true},
    {PATAN_ALL_TO_ONE, EARLY_REDUCE, NO_METRIC, true},
    {PATAN_SCAN, EARLY_SCAN, NO_METRIC, true},
    {PATAN_INIT, NO_METRIC, INIT_COMPLETION, false},
    {PATAN_FINALIZE, FINALIZE_WAIT, NO_METRIC, false},
    {PATAN_NEIGHBOURHOOD, NXN_WAIT, NO_METRIC, true},
    {PATAN_CREATE, CREATE_WAIT, NO_METRIC, false},
    {PATAN_FILE_MANAGE, FILE_MANAGE_WAIT, NO_METRIC, false},
    {PATAN_FILE_TRANSFER, FILE_TRANSFER_WAIT, NO_METRIC, false},
};

static patan_time later(patan_time a, patan_time b)
{
    return a > b ? a : b;
}

/*
 * Waiting for members whose data is not needed. One that left before they came was buffered, and did not wait. The
 * metrics that are declared earlier keep their part of these intervals.
 */
static void find_hold_ups(patan_context *context, const patan_collective *op)
{
    bool is_root = op->member == op->root;
    if (op->operation == PATAN_ALL_TO_ONE && !is_root && op->root_start && op->root_begin < op->end)
        patan_wait(context, LATE_ROOT, op->call, op->begin, op->root_begin, op->root_start);
    if (op->last_arrived)
        patan_wait(context, op->operation == PATAN_ONE_TO_ALL && is_root ? EARLY_ROOT : LATE_MEMBER, op->call,
                   op->begin, op->last_arrived_begin, op->last_arrived);
}

static void on_collective(patan_context *context, const patan_collective *op)
{
    size_t i = 0, count = sizeof operations / sizeof *operations;
    while (i < count && operations[i].operation != op->operation)
        i++;
    if (i == count || !op->call->may_block)
        return;
    if (operations[i].moves_data)
        find_hold_ups(context, op);
    if (!op->awaited)
        return;
    patan_time waited_until = op->awaited_begin < op->end ? op->awaited_begin : op->end;
    patan_time completes_from = later(op->first_end, op->awaited_begin);
    if (operations[i].moves_data && op->last_arrived)
        completes_from = later(completes_from, op->last_arrived_begin);
    if (operations[i].wait != NO_METRIC)
        patan_wait(context, operations[i].wait, op->call, op->begin, waited_until, op->awaited);
    if (operations[i].completion != NO_METRIC)
        patan_charge(context, operations[i].completion, op->call, completes_from, op->end);
}

PATAN_MODULE(metrics, .collective = on_collective);
