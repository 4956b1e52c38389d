/* What --data adds to a thread's file of samples. */
#pragma once

#include "recorder/inject/sample/paths.h"

/* Journals where the calling thread's stack ends. Not for a signal handler. */
void data_journal_stack(struct sample_file *file);
/* Fills in the sample's registers, and journals the modules into which they point. */
void data_take_registers(struct journal_data_sample *sample, const ucontext_t *context, struct walk *walk,
                         struct paths *paths, struct sample_file *file);
/* Journals that the modules so far may have been unloaded. */
void data_forget_modules(struct sample_file *file);
