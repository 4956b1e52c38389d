#include "recorder/finisher/convert/memory_course.h"

static const struct journal_memory *course_reading(const struct memory_course *course)
{
    return course->process->memory->pdata[course->next];
}

static void course_seek(struct memory_course *course, guint next)
{
    course->next = next;
    course->due = next < course->process->memory->len
                      ? clock_convert(&course->process->clock, course_reading(course)->time)
                      : UINT64_MAX;
}

struct memory_course memory_course_open(const struct process *process)
{
    struct memory_course course = {.process = process};
    course_seek(&course, 0);
    return course;
}

static void course_write_next(struct memory_course *course, OTF2_EvtWriter *writer, uint64_t time)
{
    static const enum parameter parameters[] = {PARAMETER_RESIDENT_MEMORY, PARAMETER_PRIVATE_MEMORY,
                                                PARAMETER_ALLOCATED_MEMORY};
    const struct journal_memory *reading = course_reading(course);
    const uint64_t values[] = {reading->resident, reading->anonymous, reading->allocated};
    for (size_t i = 0; i < G_N_ELEMENTS(parameters); i++) {
        if (values[i] != course->written[i])
            OTF2_EvtWriter_ParameterUnsignedInt(writer, NULL, time, parameters[i], values[i]);
        course->written[i] = values[i];
    }
    course_seek(course, course->next + 1);
}

void memory_course_write(struct memory_course *course, OTF2_EvtWriter *writer, uint64_t from, uint64_t until)
{
    while (course->due < until) {
        from = MAX(from, course->due);
        course_write_next(course, writer, from);
    }
}

void memory_course_close(struct memory_course *course, OTF2_EvtWriter *writer, uint64_t from, uint64_t end)
{
    memory_course_write(course, writer, from, end);
    if (course->next < course->process->memory->len) {
        course_seek(course, course->process->memory->len - 1);
        course_write_next(course, writer, end);
    }
}
