/* Time that goes to the sheer number of MPI calls. These metrics overlap the kinds of time, and so are roots. */
#include <patan/pattern.h>

enum { POLLING, FAILED_POLLS, SMALL_MESSAGE_TIME, SMALL_MESSAGES };

static const patan_metric metrics[] = {
    [POLLING] =
        {
            .id = "mpi_polling",
            .remedy = "blocking",
            .unit = PATAN_SECONDS,
            .traits = PATAN_NOT_TRANSFER,
            .name = "Polling",
            .meaning = "Time in calls of MPI_Test, MPI_Iprobe and their kin that found nothing.",
            .advice =
                "Block in MPI_Wait, MPI_Waitany or MPI_Probe when there is nothing else to do, or poll less often.",
            .diagram = "receiver  --[#][#][#][#][#][#][ Test ]\n"
                       "sender    -----------------[ Send ]\n",
        },
    [FAILED_POLLS] =
        {
            .id = "mpi_failed_polls",
            .unit = PATAN_COUNT,
            .name = "Failed polls",
            .meaning = "Calls of MPI_Test, MPI_Iprobe and their kin that found nothing.",
        },
    [SMALL_MESSAGE_TIME] =
        {
            .id = "mpi_small_message_time",
            .remedy = "network",
            .unit = PATAN_SECONDS,
            .traits = PATAN_NOT_TRANSFER | PATAN_NAMES_RECEIVER,
            .name = "Many small messages",
            .meaning =
                "Time in the calls that start the sends of a burst: 16 or more messages of at most 512 bytes from "
                "one call path to one thread, each within 100 microseconds of the last.",
            .advice = "Pack the data into one message, or describe it with a derived datatype.",
            .diagram = "sender    --[#][#][#][#][#][#][#][#]--\n"
                       "receiver  ----[ ][ ][ ][ ][ ][ ][ ][ ]\n",
        },
    [SMALL_MESSAGES] =
        {
            .id = "mpi_small_messages",
            .unit = PATAN_COUNT,
            .name = "Small messages in bursts",
            .meaning = "The messages whose time is mpi_small_message_time.",
        },
};

enum { SMALL = 512, SHORTEST_BURST = 16, TRACKED_BURSTS = 64, REPORT_EVERY = 1024 };
#define LONGEST_GAP (100 * PATAN_MICROSECOND)

struct burst {
    patan_call last_send;
    int64_t length;
    int64_t unreported, unreported_time;
};

static void burst_report(patan_context *context, struct burst *burst)
{
    if (burst->length >= SHORTEST_BURST && burst->unreported) {
        patan_add(context, SMALL_MESSAGES, &burst->last_send, burst->unreported);
        patan_add(context, SMALL_MESSAGE_TIME, &burst->last_send, burst->unreported_time);
    }
    burst->unreported = burst->unreported_time = 0;
}

static void on_message(patan_context *context, const patan_message *message)
{
    const patan_call *send = message->send;
    if (message->bytes > SMALL)
        return;
    struct burst *burst = (struct burst *)context->state + (send->location * 7 + send->callpath) % TRACKED_BURSTS;
    const patan_call *last = &burst->last_send;
    if (last->location != send->location || last->callpath != send->callpath ||
        send->enter - last->leave > LONGEST_GAP) {
        burst_report(context, burst);
        burst->length = 0;
    }
    /* One MPI_Startall may start many. */
    if (!burst->length || last->position != send->position)
        burst->unreported_time += send->leave - send->enter;
    burst->last_send = *send;
    burst->length++;
    if (++burst->unreported == REPORT_EVERY)
        burst_report(context, burst);
}

static void on_finish(patan_context *context)
{
    for (int i = 0; i < TRACKED_BURSTS; i++)
        burst_report(context, (struct burst *)context->state + i);
}

static void on_poll(patan_context *context, const patan_call *call, uint64_t count)
{
    patan_charge(context, POLLING, call, call->enter, call->leave);
    patan_add(context, FAILED_POLLS, call, count < INT64_MAX ? (int64_t)count : INT64_MAX);
}

PATAN_MODULE(metrics, .state_size = TRACKED_BURSTS * sizeof(struct burst), .message = on_message, .poll = on_poll,
             .finish = on_finish);
