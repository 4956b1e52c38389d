/* Journals where a module lies in memory. */
#pragma once

#include "recorder/inject/core/process.h"
#include "recorder/journal_threads.h"

#include <link.h>
#include <sys/param.h>

static inline struct journal_module_span module_span_make(const struct dl_phdr_info *module, uint32_t number)
{
    struct journal_module_span span = {
        .head.kind = JOURNAL_MODULE_SPAN, .module = number, .bias = module->dlpi_addr, .start = UINT64_MAX};
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD) {
            span.start = MIN(span.start, span.bias + segment->p_vaddr);
            span.end = MAX(span.end, span.bias + segment->p_vaddr + segment->p_memsz);
        }
    }
    return span;
}

static inline void module_span_journal(const struct dl_phdr_info *module, uint32_t number)
{
    struct journal_module_span span = module_span_make(module, number);
    process_append(&span, sizeof span, NULL);
}
