/*
 * Explicit tasks. The runtime copies a task's data, and so carries a head that we put in front. A task has a copy
 * function only if the program's has one, since the runtime cancels and defers such tasks differently.
 */
#include "recorder/inject/adapters/openmp/gomp/wrappers.h"

#include <alloca.h>
#include <sys/param.h>

/* GCC's ABI. */
enum { FLAG_UNTIED = 1, FLAG_DEPEND = 1 << 3, FLAG_NOGROUP = 1 << 11, FLAG_REDUCTION = 1 << 12, FLAG_DETACH = 1 << 13 };
enum { GOMP_DEPEND_INOUTSET = 5 };

struct task_head {
    /* The runtime writes a detached task's event here, or a chunk's bounds, and reads a loop's reductions after them.
     */
    word shared[3];
    gomp_body *body;
    void (*copy)(void *to, void *from);
    void *data;                      /* the creator's */
    const struct task_head *created; /* where this head was, before any copy */
    uint64_t id;                     /* of the task, or of the loop */
    size_t offset;                   /* of a copy's data */
    bool is_detached;
    bool is_loop;
};

static void task_copy(void *to, void *from)
{
    const struct task_head *head = from;
    *(struct task_head *)to = *head;
    if (head->is_detached)
        *(word *)head->data = head->shared[0];
    head->copy((char *)to + head->offset, head->data);
}

static uint64_t chunk_note(uint64_t loop)
{
    uint64_t id = omp_task_id_take(omp_task_site(loop), false);
    struct journal *journal = core_thread_journal();
    if (journal)
        JOURNAL_APPEND(journal, journal_omp_chunk, (enum journal_kind)JOURNAL_OMP_CHUNK, 0, .id = id, .loop = loop);
    return id;
}

static void task_run(void *block)
{
    const struct task_head *head = block;
    void *data = head == head->created ? head->data : (char *)block + head->offset;
    if (head->is_loop)
        memcpy(data, head->shared, 2 * sizeof(word));
    else if (head->is_detached && !head->copy)
        *(word *)data = head->shared[0];

    uint64_t prior = gomp_thread.task, id = head->is_loop ? chunk_note(head->id) : head->id;
    gomp_thread.task = id;
    omp_note_switch(prior, false, id);
    head->body(data);
    omp_note_switch(id, true, prior);
    gomp_thread.task = prior;
}

static struct task_head head_make(word body, word data, word copy, word alignment, uint64_t id)
{
    return (struct task_head){.body = (gomp_body *)body,
                              .copy = (void (*)(void *, void *))copy,
                              .data = (void *)data,
                              .id = id,
                              .offset = roundup(sizeof(struct task_head), MAX(alignment, 1))};
}

/* Without a copy function, the runtime copies the block whole. */
static size_t block_size(const struct task_head *head, word size)
{
    return head->copy ? sizeof *head : head->offset + size;
}

static struct task_head *block_fill(struct task_head *block, const struct task_head *head, word size)
{
    *block = *head;
    block->created = block;
    if (!head->copy && size > 0)
        memcpy((char *)block + head->offset, head->data, size);
    return block;
}

/*
 * The short form has the number of all addresses, and that of the written ones. The long one has 0, the total, the
 * numbers of the written, the mutually exclusive and the read ones, and after those the depend objects.
 */
static void dependences_note(struct journal *journal, const word *list)
{
    bool is_long = list[0] == 0;
    word count = list[is_long];
    if (count == 0)
        return;
    word written = list[is_long + 1], exclusive = written + (is_long ? list[3] : 0);
    word plain = is_long ? exclusive + list[4] : count;
    const word *addresses = list + (is_long ? 5 : 2);
    for (word i = 0; i < count; i++) {
        if (i < plain) {
            uint8_t type = i < written ? OMP_DEPEND_INOUT : i < exclusive ? OMP_DEPEND_MUTEXINOUTSET : OMP_DEPEND_IN;
            omp_note_dependence(journal, type, addresses[i]);
        } else {
            const word *object = (const word *)addresses[i];
            omp_note_dependence(journal, object[1] == GOMP_DEPEND_INOUTSET ? OMP_DEPEND_INOUTSET : object[1],
                                object[0]);
        }
    }
}

/* The creation is a construct, in which the task itself may run. */
static void creation_note(struct journal *journal, enum omp_construct creation, enum omp_construct task, uint32_t site,
                          uint64_t id)
{
    journal_count(journal);
    uint64_t time = journal_now(journal);
    JOURNAL_APPEND(journal, journal_moment, (enum journal_kind)JOURNAL_OMP_BEGIN, creation, .site = site, .time = time);
    JOURNAL_APPEND(journal, journal_omp_object, (enum journal_kind)JOURNAL_OMP_TASK, task, .site = site, .time = time,
                   .id = id);
}

void gomp_task(word body, word data, word copy, word size, word alignment, word may_defer, MORE_PARAMETERS)
{
    const word *more = MORE_ARGUMENTS;
    word flags = more[0], dependences = more[1];
    uint32_t site;
    struct journal *journal = core_locate_body(&omp_region, body, CALLBACK_FRAME, &site);
    if (!journal) {
        GOMP_CALL(stub, body, data, copy, size, alignment, may_defer, flags, dependences, more[2], more[3]);
        return;
    }
    struct task_head head = head_make(body, data, copy, alignment, omp_task_id_take(site, flags & FLAG_UNTIED));
    head.is_detached = flags & FLAG_DETACH && data;
    creation_note(journal, OMP_TASK_CREATION, flags & FLAG_UNTIED ? OMP_UNTIED_TASK : OMP_TASK, site, head.id);
    if (flags & FLAG_DEPEND)
        dependences_note(journal, (const word *)dependences);

    struct task_head *block = alloca(block_size(&head, size));
    GOMP_CALL(stub, (word)task_run, block_fill(block, &head, size), copy ? task_copy : NULL, head.offset + size,
              MAX(alignment, _Alignof(struct task_head)), may_defer, flags, dependences, more[2], more[3]);
    omp_note(JOURNAL_OMP_END, OMP_TASK_CREATION);
}

/* The runtime divides the loop, creates its tasks and waits for them, all in this one call. */
void gomp_taskloop(word body, word data, word copy, word size, word alignment, word flags, MORE_PARAMETERS)
{
    const word *more = MORE_ARGUMENTS;
    uint32_t site;
    struct journal *journal = core_locate_body(&omp_region, body, CALLBACK_FRAME, &site);
    if (!journal) {
        GOMP_CALL(stub, body, data, copy, size, alignment, flags, more[0], more[1], more[2], more[3], more[4]);
        return;
    }
    struct task_head head = head_make(body, data, copy, alignment, omp_task_id_take(site, false));
    head.is_loop = true;
    if (flags & FLAG_REDUCTION)
        head.shared[2] = ((const word *)data)[2];
    enum omp_construct construct = flags & FLAG_NOGROUP ? OMP_TASK_CREATION : OMP_TASKLOOP;
    creation_note(journal, construct, OMP_TASKLOOP, site, head.id);

    struct task_head *block = alloca(block_size(&head, size));
    GOMP_CALL(stub, (word)task_run, block_fill(block, &head, size), copy ? task_copy : NULL, head.offset + size,
              MAX(alignment, _Alignof(struct task_head)), flags, more[0], more[1], more[2], more[3], more[4]);
    omp_note(JOURNAL_OMP_END, construct);
}
