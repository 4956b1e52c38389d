/* The processor's model, from the processor itself: opening /proc/cpuinfo interrupts every core on some kernels. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { PROCESSOR_NAME_SIZE = 64 };

#ifdef __x86_64__
#include <cpuid.h>

/* Leaves the name empty if it is not known. */
static inline void processor_name_read(char name[static PROCESSOR_NAME_SIZE])
{
    const unsigned first_leaf = 0x80000002;
    unsigned words[PROCESSOR_NAME_SIZE / 16][4] = {0};
    for (unsigned i = 0; i < 3; i++)
        __get_cpuid(first_leaf + i, &words[i][0], &words[i][1], &words[i][2], &words[i][3]);
    memcpy(name, words, PROCESSOR_NAME_SIZE);
}
#else
#include <sys/auxv.h>

static inline void processor_name_read(char name[static PROCESSOR_NAME_SIZE])
{
    static const struct {
        unsigned implementer, part;
        const char *name;
    } models[] = {{0x41, 0xd0c, "Arm Neoverse N1"}, {0x41, 0xd40, "Arm Neoverse V1"},  {0x41, 0xd49, "Arm Neoverse N2"},
                  {0x41, 0xd4f, "Arm Neoverse V2"}, {0x43, 0x0af, "Cavium ThunderX2"}, {0x46, 0x001, "Fujitsu A64FX"}};
    name[0] = '\0';
    if (!(getauxval(AT_HWCAP) & HWCAP_CPUID))
        return;
    uint64_t id;
    __asm__ volatile("mrs %0, midr_el1" : "=r"(id));
    unsigned implementer = id >> 24 & 0xff, part = id >> 4 & 0xfff;
    snprintf(name, PROCESSOR_NAME_SIZE, "aarch64, implementer 0x%02x, part 0x%03x", implementer, part);
    for (size_t i = 0; i < sizeof models / sizeof *models; i++)
        if (models[i].implementer == implementer && models[i].part == part)
            snprintf(name, PROCESSOR_NAME_SIZE, "%s", models[i].name);
}
#endif
