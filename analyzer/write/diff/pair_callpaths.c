/*
 * Merges two call trees from the roots down. Lines move when a program is edited, so the callees of a call path are
 * told apart by their names alone, and the calls from several lines of one caller count as one.
 */
#include <string.h>

#include "analyzer/result/children.h"
#include "analyzer/support/sort.h"
#include "analyzer/write/diff/comparison.h"

/* A call path of one run. */
struct member {
    enum side side;
    uint32_t callpath;
    const char *name;
    const char *stem;  /* The name without its position: "!$omp for @a.c" of "!$omp for @a.c:12". Interned. */
    uint64_t position; /* 0 if the name has none. */
    uint32_t slot;     /* Siblings with the same stem and slot become one call path. */
};

struct pairing {
    struct diff *diff;
    struct forest forests[SIDES];
    const char *programs[SIDES];  /* Stems, if the program was renamed. */
    ARRAY(struct member) members; /* Those of each merged call path together, in the order of these. */
};

/* A construct's name ends in its line or its offset. A function without a symbol is called "module+0x11b0". */
static void split_name(struct member *member, GStringChunk *strings)
{
    const char *name = member->name, *line = strrchr(name, ':'), *offset = g_strrstr(name, "+0x");
    bool has_place = strchr(name, '@') || strstr(name, " at ");
    const char *end = NULL;
    if (has_place && line && line[1] && !line[1 + strspn(line + 1, G_CSET_DIGITS "-")])
        member->position = g_ascii_strtoull((end = line) + 1, NULL, 10);
    else if (offset && !offset[3 + strspn(offset + 3, G_CSET_DIGITS "abcdef")])
        member->position = g_ascii_strtoull((end = offset) + 3, NULL, 16);
    g_autofree char *stem = g_strndup(name, end ? (size_t)(end - name) : strlen(name));
    member->stem = g_string_chunk_insert_const(strings, stem);
}

static void add_siblings(struct pairing *pairing, enum side side, uint32_t first)
{
    const struct result *result = pairing->diff->runs[side].result;
    for (uint32_t node = first; node != NONE; node = pairing->forests[side].nodes[node].next_sibling) {
        struct member *member = array_push(&pairing->members);
        *member = (struct member){.side = side, .callpath = node, .name = result->callpaths.items[node].name};
        split_name(member, pairing->diff->strings);
        if (side == BEFORE && member->position && member->stem == pairing->programs[BEFORE])
            member->stem = pairing->programs[AFTER];
    }
}

static bool member_before(const struct member *a, const struct member *b)
{
    if (a->stem != b->stem)
        return strcmp(a->stem, b->stem) < 0;
    return a->slot != b->slot ? a->slot < b->slot : a->position < b->position;
}

/*
 * For members of one stem, by ascending position. If one run's positions are all among the other's, nothing has moved.
 * Otherwise equally many are paired in their order. Any other pairing would be a guess, so then all count as one.
 */
static void assign_slots(struct member *first, const struct member *end)
{
    uint32_t counts[SIDES] = {0}, distinct = 0;
    for (const struct member *member = first; member < end; distinct++) {
        bool is_in[SIDES] = {0};
        for (uint64_t position = member->position; member < end && member->position == position; member++)
            is_in[member->side] = true;
        counts[BEFORE] += is_in[BEFORE];
        counts[AFTER] += is_in[AFTER];
    }
    bool has_moved = distinct > MAX(counts[BEFORE], counts[AFTER]);
    if (has_moved && counts[BEFORE] != counts[AFTER])
        return;
    const struct member *latest[SIDES] = {0};
    for (struct member *member = first; member < end; member++) {
        const struct member **previous = &latest[has_moved ? member->side : BEFORE];
        member->slot = *previous ? (*previous)->slot + ((*previous)->position != member->position) : 0;
        *previous = member;
    }
}

static void add_callpath(struct diff *diff, uint32_t parent, const struct member *first, const struct member *end)
{
    struct counterparts counterparts = {0};
    struct result_callpath sources[SIDES] = {0};
    for (const struct member *member = first; member < end; member++) {
        struct compared_run *run = &diff->runs[member->side];
        const struct result_callpath *own = &run->result->callpaths.items[member->callpath];
        struct result_callpath *source = &sources[member->side];
        run->shared_callpaths[member->callpath] = diff->callpaths.count;
        if (!counterparts.sites[member->side]++)
            *source = *own;
        if (g_strcmp0(source->name, own->name) != 0)
            source->name = member->stem;
        if (g_strcmp0(source->file, own->file) != 0)
            source->file = NULL;
        if (source->line != own->line || !source->file)
            source->line = 0;
        counterparts.names[member->side] = source->name;
    }
    const struct result_callpath *shown = &sources[counterparts.sites[AFTER] ? AFTER : BEFORE];
    *array_push(&diff->callpaths) = (struct result_callpath){parent, NONE, shown->name, shown->file, shown->line};
    *array_push(&diff->counterparts) = counterparts;
}

/* Merges the members from `start` on, which are the callees of one call path. */
static void merge_siblings(struct pairing *pairing, uint32_t parent, size_t start)
{
    size_t count = pairing->members.count - start;
    if (!count)
        return;
    struct member *members = pairing->members.items + start, *end = members + count, *next;
    sort_stable(members, count, member_before(a, b));
    for (struct member *first = members; first < end; first = next) {
        for (next = first; next < end && next->stem == first->stem;)
            next++;
        assign_slots(first, next);
    }
    sort_stable(members, count, member_before(a, b));
    for (struct member *first = members; first < end; first = next) {
        for (next = first; next < end && next->stem == first->stem && next->slot == first->slot;)
            next++;
        add_callpath(pairing->diff, parent, first, next);
    }
}

/* The root that the other run lacks, if there is just one. */
static struct member *find_lone_root(struct pairing *pairing, enum side side)
{
    g_autoptr(GHashTable) others = g_hash_table_new(NULL, NULL);
    array_each (root, &pairing->members)
        if (root->side != side)
            g_hash_table_add(others, (char *)root->stem);
    struct member *lone = NULL;
    array_each (root, &pairing->members) {
        if (root->side != side || g_hash_table_contains(others, root->stem))
            continue;
        if (lone)
            return NULL;
        lone = root;
    }
    return lone;
}

/* A root is named after the program, and ./app may have become ./app-tuned. It is the same if a callee is. */
static void pair_programs(struct pairing *pairing)
{
    struct member *roots[SIDES] = {find_lone_root(pairing, BEFORE), find_lone_root(pairing, AFTER)};
    if (!roots[BEFORE] || !roots[AFTER])
        return;
    struct pairing callees = {pairing->diff,
                              {pairing->forests[BEFORE], pairing->forests[AFTER]},
                              {roots[BEFORE]->stem, roots[AFTER]->stem},
                              {0}};
    for (enum side side = BEFORE; side < SIDES; side++)
        add_siblings(&callees, side, pairing->forests[side].nodes[roots[side]->callpath].first_child);
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    array_each (callee, &callees.members) {
        if (callee->side == BEFORE)
            g_hash_table_add(earlier, (char *)callee->stem);
        else if (g_hash_table_contains(earlier, callee->stem))
            memcpy(pairing->programs, callees.programs, sizeof callees.programs);
    }
    if (pairing->programs[AFTER])
        roots[BEFORE]->stem = pairing->programs[AFTER];
    array_free(&callees.members);
}

void diff_pair_callpaths(struct diff *diff)
{
    struct pairing pairing = {.diff = diff};
    for (enum side side = BEFORE; side < SIDES; side++) {
        struct compared_run *run = &diff->runs[side];
        run->shared_callpaths = g_new(uint32_t, run->result->callpaths.count);
        pairing.forests[side] = forest_of_callpaths(run->result);
        add_siblings(&pairing, side, pairing.forests[side].first_root);
    }
    pair_programs(&pairing);
    merge_siblings(&pairing, NONE, 0);
    for (size_t parent = 0, next_member = 0; next_member < pairing.members.count; parent++) {
        const uint32_t *sites = diff->counterparts.items[parent].sites;
        size_t start = pairing.members.count;
        for (size_t end = next_member + sites[BEFORE] + sites[AFTER]; next_member < end; next_member++) {
            struct member member = pairing.members.items[next_member];
            add_siblings(&pairing, member.side, pairing.forests[member.side].nodes[member.callpath].first_child);
        }
        merge_siblings(&pairing, parent, start);
    }
    forest_free(&pairing.forests[BEFORE]);
    forest_free(&pairing.forests[AFTER]);
    array_free(&pairing.members);
}

bool diff_is_one_program(const struct diff *diff)
{
    static const char *const in_any_program[] = {"MPI_", "(", "_start", "__libc_start", "TRACE BUFFER FLUSH"};
    array_each (pair, &diff->counterparts) {
        const char *name = pair->names[AFTER];
        bool is_own = name && g_strcmp0(pair->names[BEFORE], name) == 0 && !g_str_equal(name, "main");
        for (size_t i = 0; is_own && i < G_N_ELEMENTS(in_any_program); i++)
            is_own = !g_str_has_prefix(name, in_any_program[i]);
        if (is_own)
            return true;
    }
    return false;
}

void diff_free_pairs(struct diff *diff)
{
    for (enum side side = BEFORE; side < SIDES; side++)
        g_free(diff->runs[side].shared_callpaths);
    array_free(&diff->callpaths);
    array_free(&diff->counterparts);
}
