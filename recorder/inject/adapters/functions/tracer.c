#include "recorder/inject/adapters/functions/tracer.h"

#include "recorder/format/launch.h"
#include "recorder/inject/adapters/functions/paths.h"
#include "recorder/inject/core/core.h"

#include <stdlib.h>

static uint32_t throttle_calls; /* 0 if no function is throttled */
static double throttle_ms;      /* for all of those calls together */

void throttle_load(void)
{
    char *setting = getenv(THROTTLE_VARIABLE);
    if (!setting)
        return;
    throttle_calls = strtoul(setting, &setting, 10);
    throttle_ms = (double)strtoul(setting + (*setting == ','), NULL, 10) / 1000 * throttle_calls;
}

static void moment_append(struct journal *journal, int kind, uint32_t number, uint64_t time)
{
    JOURNAL_APPEND(journal, journal_moment, (enum journal_kind)kind, 0, .site = number, .time = time);
}

static __attribute__((noinline)) void function_review(struct function *function, struct journal *journal, uint64_t now)
{
    if (function->state == FUNCTION_RECORDED && (double)function->ticks < throttle_ms * journal->ticks_per_ms) {
        function->state = FUNCTION_THROTTLED;
        moment_append(journal, JOURNAL_FUNCTION_THROTTLED, function->site, now);
    }
    function->call_count = 0;
    function->ticks = 0;
}

void tracer_leave_to(struct tracer *tracer, struct journal *journal, uint32_t depth)
{
    journal_reserve(journal, JOURNAL_APPEND_MAX);
    uint64_t now = journal_now(journal);
    journal_count(journal);
    moment_append(journal, JOURNAL_FUNCTION_LEAVE, depth, now);
    tracer->excess_depth = 0;
    while (tracer->depth > depth) {
        const struct open_call *call = &tracer->calls[--tracer->depth];
        struct function *function = call->function;
        if (--function->open_count == 0)
            function->skipped_count = 0;
        function->ticks += now - tracer->learning_ticks - call->start;
        if (++function->call_count == throttle_calls && throttle_calls > 0)
            function_review(function, journal, now);
    }
}

/* A hook that is reached by a jump has its return address in the frame's own slot. */
static bool call_has_ended(const struct open_call *call, void *const *frame)
{
    return call->path.slot < (uintptr_t)&frame[1];
}

void tracer_leave(struct tracer *tracer, struct function *function, void *const *frame)
{
    uint32_t depth = tracer->depth;
    if (tracer->excess_depth > 0 && !call_has_ended(&tracer->calls[depth - 1], frame)) {
        tracer->excess_depth--;
        return;
    }
    if (function->skipped_count > 0) {
        function->skipped_count--;
        return;
    }
    while (depth > 0 &&
           (tracer->calls[depth - 1].function != function || call_has_ended(&tracer->calls[depth - 1], frame)))
        depth--;
    /* Without unwind tables, a frame's slot is only a guess. */
    if (depth == 0 && tracer->calls[tracer->depth - 1].function == function)
        depth = tracer->depth;
    struct journal *journal = core_thread_journal();
    if (journal && depth > 0)
        tracer_leave_to(tracer, journal, depth - 1);
}

static __attribute__((noinline)) void tracer_exceed_depth(struct tracer *tracer, struct journal *journal)
{
    tracer->excess_depth++;
    if (!tracer->was_too_deep)
        moment_append(journal, JOURNAL_FUNCTION_TOO_DEEP, 0, journal_now(journal));
    tracer->was_too_deep = true;
}

bool tracer_enter(struct tracer *tracer, struct function *function, void *const *frame)
{
    struct journal *journal = core_thread_journal();
    if (!journal)
        return true;
    if (tracer->depth == FUNCTION_DEPTH_MAX && !call_has_ended(&tracer->calls[FUNCTION_DEPTH_MAX - 1], frame)) {
        tracer_exceed_depth(tracer, journal);
        return true;
    }
    const struct path *path = function->site ? path_find(tracer, frame) : NULL;
    if (!path && !(path = path_learn(tracer, journal, function, frame)))
        return false;
    if (tracer->depth == FUNCTION_DEPTH_MAX) {
        tracer_exceed_depth(tracer, journal);
        return true;
    }

    journal_reserve(journal, JOURNAL_APPEND_MAX);
    journal_count(journal);
    uint64_t now = journal_now(journal);
    JOURNAL_APPEND(journal, journal_function_enter, (enum journal_kind)JOURNAL_FUNCTION_ENTER,
                   path->is_relative ? JOURNAL_FUNCTION_RELATIVE : 0, .site = path->site, .time = now,
                   .function = function->site, .depth = tracer->depth);
    tracer->calls[tracer->depth++] = (struct open_call){function, now - tracer->learning_ticks, *path};
    function->open_count++;
    return true;
}
