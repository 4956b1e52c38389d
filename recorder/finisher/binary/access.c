/*
 * A timer's signal arrives once the slow instruction has retired. So the search runs backwards from the interrupted
 * instruction, and takes back what each one did to the registers.
 */
#include "recorder/finisher/binary/access.h"

#include "recorder/finisher/binary/code.h"
#include "recorder/finisher/binary/effect.h"
#include "recorder/finisher/binary/graph.h"

#include <string.h>

/* How many instructions are searched. Jumps do not count, since they retire with their comparison, up to a point. */
enum { DISTANCE_MAX = 2, JUMPS_MAX = 2 };
/* How far back the making of an address is followed, and how far ahead the store that ends an update may be. */
enum { RECOVERY_DISTANCE_MAX = 10, UPDATE_DISTANCE_MAX = 16 };

struct function {
    struct graph graph;
    bool has_computed_jump; /* and so a block may have predecessors that are not known */
};

struct access_finder {
    struct code_reader reader;
    GHashTable *functions; /* by the start of any of their parts */
};

/* The state just before an instruction. */
struct search {
    const struct block *block;
    const struct instruction *instruction;
    uint64_t registers[REGISTER_LIMIT];
    uint32_t lost;
    unsigned distance, jumps;
};

const char *accesses_find_obstacle(void)
{
#ifdef __x86_64__
    return NULL;
#else
    return "works only on x86-64 processors. Leave it out: samples and loops are recorded without it";
#endif
}

struct access_finder *access_finder_new(const struct binary *binary)
{
    struct access_finder finder = {code_reader_open(binary), g_hash_table_new(NULL, NULL)};
    return g_memdup2(&finder, sizeof finder);
}

static const struct function *function_find(struct access_finder *finder, uint64_t address)
{
    struct symbol part = image_find_function(finder->reader.image, address);
    if (part.span.size == 0 || !finder->reader.machine || image_architecture(finder->reader.image) != EM_X86_64)
        return NULL;
    struct function *function = g_hash_table_lookup(finder->functions, GSIZE_TO_POINTER(part.span.start));
    if (function)
        return function;

    struct symbol owner = code_find_owner(&finder->reader, part);
    GArray *instructions = code_read(&finder->reader, owner);
    function = g_new0(struct function, 1);
    graph_build(&function->graph, instructions, owner.span.start, finder->reader.machine);
    for (guint i = 0; i < instructions->len; i++)
        function->has_computed_jump |= g_array_index(instructions, struct instruction, i).flow == FLOW_COMPUTED_JUMP;
    g_hash_table_insert(finder->functions, GSIZE_TO_POINTER(part.span.start), function);
    return function;
}

/* The search has just moved to an instruction, and still has the registers from after it. */
static struct effect search_take_back(const struct access_finder *finder, struct search *search)
{
    /* What came last was the callee's return. */
    if (search->instruction->flow == FLOW_CALL)
        return (struct effect){0};
    struct effect effect = effect_decode(finder->reader.machine, search->instruction);
    search->lost |= effect.overwritten;
    search->registers[effect.stepped] -= effect.step;
    return effect;
}

static uint64_t formula_evaluate(const struct formula *formula, uint64_t left, uint64_t right)
{
    uint64_t mask = UINT64_MAX >> (64 - formula->bits);
    right = right * formula->scale + formula->constant;
    const uint64_t results[] = {[OPERATION_ADD] = left + right,
                                [OPERATION_SUBTRACT] = left - right,
                                [OPERATION_MULTIPLY] = left * right,
                                [OPERATION_AND] = left & right,
                                [OPERATION_XOR] = left ^ right,
                                [OPERATION_SHIFT_LEFT] = left << (right % formula->bits),
                                [OPERATION_SHIFT_RIGHT] = (left & mask) >> (right % formula->bits),
                                [OPERATION_EXTEND_SIGN] = (uint64_t)(int64_t)(int32_t)right};
    return results[formula->operation] & mask;
}

/* A value that is lost is computed again, if the block has made it from registers that are not. */
static bool register_recover(const struct access_finder *finder, struct search search, uint8_t number, uint64_t *value)
{
    if (!(search.lost & 1U << number)) {
        *value = search.registers[number];
        return true;
    }
    if (search.instruction == search.block->first || search.distance++ == RECOVERY_DISTANCE_MAX)
        return false;
    search.instruction--;
    struct effect effect = search_take_back(finder, &search);
    if (effect.kind == ACCESS_UNKNOWN)
        return false;
    uint64_t left, right;
    if (!(effect.overwritten & 1U << number)) {
        if (!register_recover(finder, search, number, &left))
            return false;
        *value = left + (effect.stepped == number ? effect.step : 0);
        return true;
    }
    const struct formula *formula = &effect.formula;
    if (formula->operation == OPERATION_UNKNOWN || formula->target != number ||
        !register_recover(finder, search, formula->left, &left) ||
        !register_recover(finder, search, formula->right, &right))
        return false;
    *value = formula_evaluate(formula, left, right);
    return true;
}

/*
 * Whether the block goes on to write what it has loaded, as in `x += y`. Processors differ in which half of such an
 * update their samples fall on, and AMD's hardly ever show the store.
 */
static bool load_begins_update(const struct access_finder *finder, struct effect load, struct search search)
{
    const struct instruction *last = search.block->last;
    struct effect effect = load;
    for (int distance = 0; distance < UPDATE_DISTANCE_MAX && search.instruction != last; distance++) {
        if (effect.kind == ACCESS_UNKNOWN || search.instruction->flow != FLOW_NEXT ||
            effect.overwritten & (1U << load.base | 1U << load.index))
            return false;
        load.displacement -=
            effect.step * ((effect.stepped == load.base) + (effect.stepped == load.index) * load.scale);
        effect = effect_decode(finder->reader.machine, ++search.instruction);
        if (effect.kind & ACCESS_WRITE && !effect.repeats && effect.segment == load.segment &&
            effect.base == load.base && effect.index == load.index && effect.scale == load.scale &&
            effect.displacement == load.displacement && effect.width == load.width)
            return true;
    }
    return false;
}

static struct access access_compute(const struct access_finder *finder, const struct effect *effect,
                                    struct search search)
{
    uint64_t base, index;
    if (effect->kind == ACCESS_UNKNOWN || !register_recover(finder, search, effect->base, &base) ||
        !register_recover(finder, search, effect->index, &index))
        return (struct access){0};
    bool updates = effect->kind == ACCESS_READ && load_begins_update(finder, *effect, search);
    return (struct access){updates ? ACCESS_READ | ACCESS_WRITE : effect->kind, effect->width,
                           search.registers[effect->segment] + base + index * effect->scale + effect->displacement,
                           search.instruction->span.start};
}

static struct access search_before(const struct access_finder *finder, const struct function *function,
                                   struct search search);

static struct access search_undo(const struct access_finder *finder, const struct function *function,
                                 struct search search)
{
    struct effect effect = search_take_back(finder, &search);
    /* One that repeats has ended, and where it spent its time is not known. */
    if (effect.repeats)
        return (struct access){0};
    if (effect.kind != ACCESS_NONE)
        return access_compute(finder, &effect, search);
    bool goes_on =
        search.instruction->flow == FLOW_NEXT ? ++search.distance < DISTANCE_MAX : search.jumps++ < JUMPS_MAX;
    return goes_on ? search_before(finder, function, search) : (struct access){.kind = ACCESS_NONE};
}

/* Where several ways lead to an instruction, they must all give the same answer. */
static struct access search_before(const struct access_finder *finder, const struct function *function,
                                   struct search search)
{
    if (search.instruction != search.block->first) {
        search.instruction--;
        return search_undo(finder, function, search);
    }
    struct access agreed = {0};
    if (search.block == function->graph.entry || function->has_computed_jump)
        return agreed;
    const GPtrArray *predecessors = search.block->predecessors;
    for (guint i = 0; i < predecessors->len; i++) {
        search.block = predecessors->pdata[i];
        search.instruction = search.block->last;
        struct access access = search_undo(finder, function, search);
        if (i > 0 && (access.kind != agreed.kind || access.instruction != agreed.instruction ||
                      access.address != agreed.address))
            return (struct access){0};
        agreed = access;
    }
    return agreed;
}

struct access access_find(struct access_finder *finder, const uint64_t registers[JOURNAL_REGISTER_COUNT], uint64_t bias)
{
    uint64_t address = registers[JOURNAL_REGISTER_PC] - bias;
    const struct function *function = function_find(finder, address);
    if (!function)
        return (struct access){0};
    struct search search = {spans_find(function->graph.blocks, address),
                            spans_find(function->graph.instructions, address), .registers[REGISTER_BIAS] = bias};
    if (!search.block || !search.instruction || search.instruction->span.start != address)
        return (struct access){0};
    memcpy(search.registers, registers, JOURNAL_REGISTER_COUNT * sizeof *registers);

    struct effect interrupted = effect_decode(finder->reader.machine, search.instruction);
    if (interrupted.repeats && registers[interrupted.counter] != 0)
        return access_compute(finder, &interrupted, search);
    return search_before(finder, function, search);
}
