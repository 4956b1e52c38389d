/* A process's readings of its memory, which go between the events of its main thread and never move those. */
#pragma once

#include "recorder/finisher/definitions/definitions.h"
#include "recorder/finisher/journal/process.h"

struct memory_course {
    const struct process *process; /* NULL for any other location */
    guint next;                    /* the index of a reading */
    uint64_t due;                  /* its time, or UINT64_MAX */
    uint64_t written[3];
};

struct memory_course memory_course_open(const struct process *process);
/* Writes the readings before `until`. `from` is the time of the location's last event. */
void memory_course_write(struct memory_course *course, OTF2_EvtWriter *writer, uint64_t from, uint64_t until);
/* The same for all that are left. A process that was killed may have readings after its last event; one is kept. */
void memory_course_close(struct memory_course *course, OTF2_EvtWriter *writer, uint64_t from, uint64_t end);
