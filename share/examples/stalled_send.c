/*
 * A pattern module. Many MPI libraries move a large message only while its receiver is inside an MPI call. So a sender
 * can be stuck although the receive was posted long ago, until the receiver gets round to waiting for it.
 */
#include <patan/pattern.h>

enum { STALLED_SEND };

static const patan_metric metrics[] = {
    [STALLED_SEND] =
        {
            .id = "stalled_send",
            .parent = "mpi_point2point",
            .name = "Stalled send",
            .meaning = "Time that a send is blocked after its receive was posted, until the receiver waits for it.",
            .advice = "Let the receiver call MPI_Test now and then while it computes, so that MPI can move the data.",
        },
};

static void on_message(patan_context *context, const patan_message *message)
{
    const patan_call *sender = message->send_done, *receiver = message->receive;
    if (sender->may_block && receiver->enter < sender->leave)
        patan_wait(context, STALLED_SEND, sender, message->post->leave, receiver->enter, receiver);
}

PATAN_MODULE(metrics, .message = on_message);
