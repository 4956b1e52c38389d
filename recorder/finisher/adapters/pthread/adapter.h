/* Converts the records of journal_threads.h: locks in any paradigm, and POSIX threads. */
#pragma once

#include "recorder/finisher/convert/adapter.h"

extern const struct adapter threads_adapter;
