/* A pattern module that prints what has been matched, with each call as its location and the time of its enter. */
#include <inttypes.h>
#include <patan/pattern.h>
#include <stdio.h>

static const patan_metric metrics[] = {
    {.id = "never", .parent = "mpi_point2point", .name = "Never", .meaning = "Nothing.", .advice = "None."}};

static void print(const char *kind, const patan_call *a, const patan_call *b, const patan_call *c)
{
    printf("match %s %u@%" PRId64 " %u@%" PRId64 " %u@%" PRId64 "\n", kind, a->location, a->enter, b->location,
           b->enter, c->location, c->enter);
}

static void on_visit(patan_context *context, const patan_call *call)
{
    (void)context;
    print("visit", call, call, call);
}

static void on_message(patan_context *context, const patan_message *message)
{
    (void)context;
    print("message", message->send, message->post, message->receive);
}

static void on_probe(patan_context *context, const patan_call *probe, const patan_message *message)
{
    (void)context;
    print("probe", message->send, probe, message->receive);
}

static void on_collective(patan_context *context, const patan_collective *part)
{
    (void)context;
    print("collective", part->start, part->call, part->awaited ? part->awaited : part->call);
}

static void on_rma(patan_context *context, const patan_rma *rma)
{
    (void)context;
    if (rma->awaited)
        print("epoch", rma->call, rma->call, rma->awaited);
    else if (rma->epoch == PATAN_LOCK_EPOCH)
        print("locked", rma->call, rma->call, rma->call);
}

PATAN_MODULE(metrics, .visit = on_visit, .message = on_message, .probe = on_probe, .collective = on_collective,
             .rma = on_rma);
