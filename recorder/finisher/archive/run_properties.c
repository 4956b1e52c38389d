#include "recorder/finisher/archive/run_properties.h"

#include "recorder/common/report.h"
#include "recorder/finisher/archive/system_tree.h"
#include "recorder/finisher/journal/memory_limits.h"
#include "recorder/format/description.h"

#include <string.h>

struct subject {
    struct definitions *definitions;
    OTF2_GlobalDefWriter *writer;
    uint32_t rank;
};

static void text_define(const struct subject *subject, const char *name, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1), *valid_name = g_utf8_make_valid(name, -1);
    OTF2_AttributeValue value = {.stringRef = string_define(subject->definitions, valid)};
    OTF2_GlobalDefWriter_WriteLocationGroupProperty(
        subject->writer, subject->rank, string_define(subject->definitions, valid_name), OTF2_TYPE_STRING, value);
}

/* MPICH goes on for many lines, with its build's options. Processors pad their names. */
static void first_line_define(const struct subject *subject, const char *name, const char *text)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (; *text && *text != '\n'; text++)
        if (!g_ascii_isspace(*text))
            g_string_append_c(line, *text);
        else if (line->len && line->str[line->len - 1] != ' ')
            g_string_append_c(line, ' ');
    if (line->len)
        text_define(subject, name, g_strchomp(line->str));
}

static void setting_define(const struct subject *subject, const char *setting)
{
    int length = (int)strcspn(setting, "=");
    g_autofree char *name = g_strdup_printf("tracerec::environment::%.*s", length, setting);
    if (setting[length])
        text_define(subject, name, setting + length + 1);
}

static void descriptions_define(const struct subject *subject, const struct process *process)
{
    g_autoptr(GString) program = g_string_new(NULL);
    for (guint i = 0; i < process->descriptions->len; i++) {
        const struct journal_description *record = process->descriptions->pdata[i];
        if (record->head.detail == JOURNAL_DESCRIBES_ARGUMENT)
            command_append_word(program, record->text);
        else if (record->head.detail == JOURNAL_DESCRIBES_SETTING)
            setting_define(subject, record->text);
        else if (record->head.detail == JOURNAL_DESCRIBES_PROCESSOR)
            first_line_define(subject, "tracerec::processor", record->text);
        else if (record->head.detail == JOURNAL_DESCRIBES_MPI)
            first_line_define(subject, "tracerec::mpi_library", record->text);
        else if (record->head.detail == JOURNAL_DESCRIBES_GPU_RUNTIME)
            text_define(subject, "tracerec::unrecorded_gpu", record->text);
    }
    if (program->len)
        text_define(subject, "tracerec::program", program->str);
}

static void peak_define(const struct subject *subject, const struct process *process)
{
    uint64_t peak = 0;
    for (guint i = 0; i < process->memory->len; i++) {
        const struct journal_memory *reading = process->memory->pdata[i];
        peak = MAX(peak, MAX(reading->resident, reading->peak_resident));
    }
    if (peak)
        OTF2_GlobalDefWriter_WriteLocationGroupProperty(subject->writer, subject->rank,
                                                        string_define(subject->definitions, "tracerec::peak_memory"),
                                                        OTF2_TYPE_UINT64, (OTF2_AttributeValue){.uint64 = peak});
}

void run_properties_define(const struct world *world, const struct archive_options *options,
                           struct definitions *definitions, OTF2_GlobalDefWriter *writer)
{
    if (options->is_snapshot)
        OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty(writer, MACHINE_NODE,
                                                         string_define(definitions, "tracerec::snapshot"),
                                                         OTF2_TYPE_UINT64, (OTF2_AttributeValue){.uint64 = 1});
    if (options->command) {
        OTF2_AttributeValue value = {.stringRef = string_define(definitions, options->command)};
        OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty(
            writer, MACHINE_NODE, string_define(definitions, "tracerec::command"), OTF2_TYPE_STRING, value);
    }
    for (struct subject subject = {definitions, writer, 0}; subject.rank < world->size; subject.rank++) {
        if (world->ranks[subject.rank]) {
            descriptions_define(&subject, world->ranks[subject.rank]);
            peak_define(&subject, world->ranks[subject.rank]);
        }
    }
    g_auto(memory_shortage) shortage = memory_shortage_find(world);
    for (guint i = 0; i < shortage.ranks->len; i++)
        text_define(&(struct subject){definitions, writer, g_array_index(shortage.ranks, uint32_t, i)},
                    "tracerec::memory_shortage", shortage.text);
}
