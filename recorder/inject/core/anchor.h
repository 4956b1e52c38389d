/* Choosing the clock of the events, and tying it to the system's clocks. */
#pragma once

#include "recorder/format/journal.h"

/* The unit of every time that this process journals. */
extern enum journal_clock process_clock;

enum journal_clock clock_choose(void);
struct journal_anchor anchor_take(enum journal_clock clock);
