/* A thread's stack of constructs. */
#include "recorder/finisher/adapters/openmp/state.h"

void scopes_init(struct omp_thread *omp)
{
    static const struct named_frame nowhere = {.label = "unknown"};
    struct scope outside = {.construct = OMP_PARALLEL,
                            .place = &nowhere,
                            .membership.team = OTF2_UNDEFINED_COMM,
                            .task.team = OTF2_UNDEFINED_COMM};
    omp->scopes = g_array_new(FALSE, FALSE, sizeof outside);
    g_array_append_val(omp->scopes, outside);
}

void scopes_catch_up(struct omp_thread *omp)
{
    while (omp->scopes->len > 1 && !thread_is_within(omp->thread, scope_top(omp)->depth, scope_top(omp)->serial))
        g_array_set_size(omp->scopes, omp->scopes->len - 1);
}

/* After a tail call, the stack does not show where the program called the runtime. */
struct origin origin_find(struct omp_thread *omp, uint32_t number)
{
    struct thread *thread = omp->thread;
    const struct site *site = converter_site(thread->converter, number);
    if (site)
        return (struct origin){site->caller.label ? &site->caller : scope_top(omp)->place, site->context->parent,
                               thread_place(thread, site)->parent, site->entry};
    const struct call *call = thread->depth > 0 ? thread_call(thread) : NULL;
    return (struct origin){scope_top(omp)->place, call ? call->frames : NULL, call ? call->context : NULL, NULL};
}

struct scope *scope_enter(struct omp_thread *omp, enum omp_construct construct, const struct origin *origin,
                          const struct context *context, uint64_t time)
{
    thread_enter_scope(omp->thread, time, context);
    thread_call(omp->thread)->frames = origin->frames;
    struct scope scope = {.construct = construct,
                          .depth = omp->thread->depth,
                          .serial = omp->thread->serial,
                          .place = origin->place,
                          .membership = scope_top(omp)->membership,
                          .task = scope_top(omp)->task};
    g_array_append_val(omp->scopes, scope);
    return scope_top(omp);
}

static void scope_pop(struct omp_thread *omp, bool completes_task)
{
    struct scope scope = *scope_top(omp);
    struct location *location = &omp->thread->location;
    thread_abandon(omp->thread, scope.depth);
    thread_leave(omp->thread);
    g_array_set_size(omp->scopes, omp->scopes->len - 1);

    if (scope.construct == OMP_PARALLEL) {
        OTF2_EvtWriter_ThreadTeamEnd(location->writer, NULL, location->time, scope.membership.team);
        if (scope.is_master)
            OTF2_EvtWriter_ThreadJoin(location->writer, NULL, location->time, OTF2_PARADIGM_OPENMP);
        else
            location->context = NULL;
    } else if (scope_is_task(&scope)) {
        if (completes_task)
            OTF2_EvtWriter_ThreadTaskComplete(location->writer, NULL, location->time, scope.task.team,
                                              scope.task.creator, scope.task.generation);
        struct task_name resumed = scope_top(omp)->task;
        OTF2_EvtWriter_ThreadTaskSwitch(location->writer, NULL, location->time, scope.membership.team, resumed.creator,
                                        resumed.generation);
        location->context = scope.resumes;
    }
}

void scope_leave(struct omp_thread *omp)
{
    scope_pop(omp, false);
}

void scope_complete_task(struct omp_thread *omp)
{
    scope_pop(omp, true);
}

void scopes_leave_to(struct omp_thread *omp, uint32_t count)
{
    while (omp->scopes->len > count)
        scope_leave(omp);
}
