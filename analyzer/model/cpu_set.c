#include "analyzer/model/cpu_set.h"

#include <glib.h>

const char *cpu_set_parse(struct cpu_set *set, const char *text)
{
    *set = (struct cpu_set){0};
    while (g_ascii_isdigit(*text)) {
        char *rest;
        uint64_t first = g_ascii_strtoull(text, &rest, 10);
        uint64_t last = *rest == '-' ? g_ascii_strtoull(rest + 1, &rest, 10) : first;
        for (uint64_t cpu = first; cpu <= last && cpu < MOST_CPUS; cpu++) {
            set->words[cpu / 64] |= UINT64_C(1) << cpu % 64;
            set->word_count = MAX(set->word_count, cpu / 64 + 1);
        }
        text = rest + (*rest == ',');
    }
    return text;
}

uint32_t cpu_set_count(const struct cpu_set *set)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < set->word_count; i++)
        count += __builtin_popcountll(set->words[i]);
    return count;
}

bool cpu_sets_overlap(const struct cpu_set *a, const struct cpu_set *b)
{
    for (uint32_t i = 0; i < a->word_count; i++)
        if (a->words[i] & b->words[i])
            return true;
    return false;
}

void cpu_set_join(struct cpu_set *set, const struct cpu_set *more)
{
    set->word_count = MAX(set->word_count, more->word_count);
    for (uint32_t i = 0; i < more->word_count; i++)
        set->words[i] |= more->words[i];
}

uint32_t *cpu_set_list(const struct cpu_set *set)
{
    uint32_t *list = g_new(uint32_t, cpu_set_count(set)), count = 0;
    for (uint32_t cpu = 0; cpu < 64 * set->word_count; cpu++)
        if (set->words[cpu / 64] >> cpu % 64 & 1)
            list[count++] = cpu;
    return list;
}
