/* What a process did that its trace lacks. tracerec's closing lines and the archive both say it. */
#pragma once

#include "recorder/finisher/journal/process.h"

/* Sentences without a full stop, which do not name the process. The array frees them. */
GPtrArray *process_list_unseen(const struct process *process);
