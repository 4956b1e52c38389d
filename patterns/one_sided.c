/* Waiting in one-sided communication. */
#include <patan/pattern.h>

enum {
    AT_CREATE,
    AT_FREE,
    AT_FENCE,
    EARLY_FENCE,
    EARLY_WAIT,
    LATE_COMPLETE,
    /* Each of these has a twin for transfers right after it. */
    LATE_POST,
    LOCK_COMPETITION = LATE_POST + 2,
    NO_PROGRESS = LOCK_COMPETITION + 2
};

#define AS_BARRIER(call) "rank 0  ----[############  " call " ]\nrank 1  -----------------[ " call " ]\n"

#define LATE_POST_TEXTS                                                        \
    .delay = "latepost", .traits = PATAN_REPORTED_BY_CAUSE,                    \
    .advice = "Let the target call MPI_Win_post earlier, before it computes.", \
    .diagram = "origin  ----[############  Win_start ]\ntarget  -----------------[ Win_post ]\n"
#define LOCK_COMPETITION_TEXTS                                                                          \
    .delay = "rmalock", .traits = PATAN_REPORTED_BY_CAUSE,                                              \
    .advice = "Keep exclusive locks short or replace them with atomic operations, or spread the data.", \
    .diagram = "rank 1  [ Lock ]== holds it ==[ Unlock ]\nrank 2  ---[###########################  Lock ]\n"
#define NO_PROGRESS_TEXTS                                                                                             \
    .delay = "progress", .traits = PATAN_REPORTED_BY_CAUSE,                                                           \
    .advice = "Let the target enter MPI now and then, or switch on MPI's asynchronous progress. It can also help if " \
              "MPI allocates the window's memory.",                                                                   \
    .diagram = "origin  ----[############  Win_unlock ]\ntarget  --- computes ----[ any MPI call ]\n"

static const patan_metric metrics[] = {
    [AT_CREATE] =
        {
            .id = "mpi_rma_wait_at_create",
            .delay = "window",
            .parent = "mpi_mgmt_win",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait at window creation",
            .meaning = "Time spent creating a window before the last rank has arrived.",
            .advice = "Create windows once and keep them, or even out the work before the call.",
            .diagram = AS_BARRIER("Win_create"),
        },
    [AT_FREE] =
        {
            .id = "mpi_rma_wait_at_free",
            .delay = "window",
            .parent = "mpi_mgmt_win",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait at window release",
            .meaning = "Time spent freeing a window before the last rank has arrived.",
            .advice = "Create windows once and keep them, or even out the work before the call.",
            .diagram = AS_BARRIER("Win_free"),
        },
    [AT_FENCE] =
        {
            .id = "mpi_rma_wait_at_fence",
            .delay = "fence",
            .parent = "mpi_rma_sync_active",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait at fence",
            .meaning = "Time spent in a fence before the last rank has arrived.",
            .advice = "Even out the work between fences, or synchronise with neighbours only, through post and start.",
            .diagram = AS_BARRIER("Win_fence"),
        },
    [EARLY_FENCE] =
        {
            .id = "mpi_rma_early_fence",
            .parent = "mpi_rma_wait_at_fence",
            .name = "Early fence",
            .meaning = "The part of the wait at a fence before the last operation aimed at this rank has returned.",
            .advice = "Issue the puts and gets at the start of the epoch, and compute afterwards.",
            .diagram = "target  ----[###########        Win_fence ]\n"
                       "origin  ----------[ Put ]-----[ Win_fence ]\n",
        },
    [EARLY_WAIT] =
        {
            .id = "mpi_rma_early_wait",
            .delay = "earlywait",
            .parent = "mpi_rma_sync_active",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Early wait",
            .meaning = "Time spent in MPI_Win_wait before the last origin has entered MPI_Win_complete.",
            .advice = "Let the origins access the window earlier, or give the target work to do before it waits.",
            .diagram = "target  ----[##################  Win_wait ]\n"
                       "origin  ----------[ Put ]------[ Win_complete ]\n",
        },
    [LATE_COMPLETE] =
        {
            .id = "mpi_rma_late_complete",
            .parent = "mpi_rma_early_wait",
            .name = "Late complete",
            .meaning = "The part of an early wait after the last transfer has returned.",
            .advice = "Call MPI_Win_complete right after the last transfer.",
            .diagram = "target  ----[            ######  Win_wait ]\n"
                       "origin  ----------[ Put ]------[ Win_complete ]\n",
        },
    [LATE_POST] =
        {
            .id = "mpi_rma_sync_late_post",
            .parent = "mpi_rma_sync_active",
            .name = "Late post",
            .meaning =
                "Time that MPI_Win_start or MPI_Win_complete is blocked until the last target enters MPI_Win_post.",
            LATE_POST_TEXTS,
        },
    [LATE_POST + 1] =
        {
            .id = "mpi_rma_comm_late_post",
            .parent = "mpi_rma_communication",
            .name = "Late post, in a transfer",
            .meaning = "Time that a transfer is blocked until the last target enters MPI_Win_post.",
            LATE_POST_TEXTS,
        },
    [LOCK_COMPETITION] =
        {
            .id = "mpi_rma_sync_lock_competition",
            .parent = "mpi_rma_sync_passive",
            .name = "Window lock competition",
            .meaning = "Time that a lock, flush or unlock is blocked until another rank releases a conflicting lock.",
            LOCK_COMPETITION_TEXTS,
        },
    [LOCK_COMPETITION + 1] =
        {
            .id = "mpi_rma_comm_lock_competition",
            .parent = "mpi_rma_communication",
            .name = "Window lock competition, in a transfer",
            .meaning = "Time that a transfer is blocked until another rank releases a conflicting lock.",
            LOCK_COMPETITION_TEXTS,
        },
    [NO_PROGRESS] =
        {
            .id = "mpi_rma_sync_wait_for_progress",
            .parent = "mpi_rma_sync_passive",
            .name = "Wait for progress",
            .meaning = "Time that a lock, flush or unlock is blocked until its target enters MPI.",
            NO_PROGRESS_TEXTS,
        },
    [NO_PROGRESS + 1] =
        {
            .id = "mpi_rma_comm_wait_for_progress",
            .parent = "mpi_rma_communication",
            .name = "Wait for progress, in a transfer",
            .meaning = "Time that a passive-target transfer is blocked until its target enters MPI.",
            NO_PROGRESS_TEXTS,
        },
};

static void on_collective(patan_context *context, const patan_collective *op)
{
    if (op->operation < PATAN_WINDOW_CREATE || op->operation > PATAN_FENCE || !op->awaited)
        return;
    unsigned metric = op->operation == PATAN_FENCE         ? AT_FENCE
                      : op->operation == PATAN_WINDOW_FREE ? AT_FREE
                                                           : AT_CREATE;
    patan_wait(context, metric, op->call, op->begin, op->awaited_begin, op->awaited);
}

/* MPI may block in any call of an epoch; the one that is in progress when the cause comes is the one that did. */
static void report_if_ended_by(patan_context *context, unsigned metric, const patan_rma *rma, const patan_call *cause)
{
    if (cause && cause->enter < rma->call->leave)
        patan_wait(context, metric + rma->is_transfer, rma->call, rma->call->enter, cause->enter, cause);
}

static void on_rma(patan_context *context, const patan_rma *rma)
{
    const patan_call *call = rma->call, *transfer = rma->last_transfer;
    if (rma->epoch == PATAN_FENCE_EPOCH && transfer) {
        patan_wait(context, EARLY_FENCE, call, call->enter, transfer->leave, transfer);
    } else if (rma->epoch == PATAN_ACCESS_EPOCH) {
        report_if_ended_by(context, LATE_POST, rma, rma->awaited);
    } else if (rma->epoch == PATAN_EXPOSURE_EPOCH && rma->awaited && call->may_block) {
        patan_wait(context, EARLY_WAIT, call, call->enter, rma->awaited->enter, rma->awaited);
        if (transfer)
            patan_wait(context, LATE_COMPLETE, call, transfer->leave, rma->awaited->enter, rma->awaited);
    } else if (rma->epoch == PATAN_LOCK_EPOCH) {
        report_if_ended_by(context, LOCK_COMPETITION, rma, rma->awaited);
        report_if_ended_by(context, NO_PROGRESS, rma, rma->progress);
    }
}

PATAN_MODULE(metrics, .collective = on_collective, .rma = on_rma);
