/* A set of a node's CPUs, by the kernel's numbers. A CPU is a hardware thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MOST_CPUS = 8192 };

struct cpu_set {
    uint32_t word_count; /* The words after these are 0. */
    uint64_t words[MOST_CPUS / 64];
};

/* From a list such as "0-3,8". Returns what follows the list. */
const char *cpu_set_parse(struct cpu_set *set, const char *text);
uint32_t cpu_set_count(const struct cpu_set *set);
bool cpu_sets_overlap(const struct cpu_set *a, const struct cpu_set *b);
void cpu_set_join(struct cpu_set *set, const struct cpu_set *more);

/* The numbers in ascending order, in a new array of cpu_set_count. */
uint32_t *cpu_set_list(const struct cpu_set *set);
