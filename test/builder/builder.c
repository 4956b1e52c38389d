#include "builder.h"

#include <string.h>

#include "state.h"

const char *argument_text(char **words, const char *key)
{
    size_t length = strlen(key);
    for (; *words; words++)
        if (strncmp(*words, key, length) == 0 && (*words)[length] == '=')
            return *words + length + 1;
    return NULL;
}

int64_t argument(char **words, const char *key, int64_t otherwise)
{
    const char *text = argument_text(words, key);
    return text ? g_ascii_strtoll(text, NULL, 10) : otherwise;
}

static char **split_words(const char *text)
{
    char **words = g_strsplit(text, " ", -1), **kept = words;
    for (char **word = words; *word; word++) {
        if (**word)
            *kept++ = *word;
        else
            g_free(*word);
    }
    *kept = NULL;
    return words;
}

static void select_location(struct builder *builder, char **words)
{
    struct built_location location = {.rank = g_ascii_strtoll(words[1], NULL, 10),
                                      .thread = argument(words, "thread", 0),
                                      .node = argument(words, "node", 0),
                                      .device = argument(words, "device", 0)};
    if (argument_text(words, "stream"))
        location.thread = FIRST_STREAM + argument(words, "stream", 0);
    location.events = OTF2_Archive_GetEvtWriter(builder->archive, location_id(location.rank, location.thread));
    g_array_append_val(builder->locations, location);
    builder->rank_count = MAX(builder->rank_count, location.rank + 1);
    builder->events = location.events;
    builder->skew = argument(words, "skew", 0);
    builder->drift = argument(words, "drift", 0);
    const char *program = argument_text(words, "program");
    if (program)
        OTF2_GlobalDefWriter_WriteLocationGroupProperty(
            builder->definitions, location.rank, define_string(builder, "tracerec::program"), OTF2_TYPE_STRING,
            (OTF2_AttributeValue){.stringRef = define_string(builder, program)});
}

static void write_actions(struct builder *builder, char **words, enum phase phase, int64_t time)
{
    g_autofree char *text = g_strjoinv(" ", words);
    g_auto(GStrv) actions = g_strsplit(text, ",", -1);
    for (char **action = actions; *action; action++) {
        g_auto(GStrv) action_words = split_words(*action);
        action_write(builder, action_words, phase, time);
    }
}

static void write_enter_or_leave(struct builder *builder, const char *name, enum phase phase, int64_t time)
{
    OTF2_TimeStamp tick = builder_tick(builder, time);
    if (strchr(name, '>') && phase == AT_ENTER)
        OTF2_EvtWriter_CallingContextEnter(builder->events, builder->attributes, tick, define_context(builder, name),
                                           2);
    else if (strchr(name, '>'))
        OTF2_EvtWriter_CallingContextLeave(builder->events, builder->attributes, tick, define_context(builder, name));
    else if (phase == AT_ENTER)
        OTF2_EvtWriter_Enter(builder->events, builder->attributes, tick, define_region(builder, name));
    else
        OTF2_EvtWriter_Leave(builder->events, builder->attributes, tick, define_region(builder, name));
}

static void write_block(struct builder *builder, const char **script);

static void write_gap_event(struct builder *builder, OTF2_ParameterRef parameter, int64_t time, uint64_t value)
{
    OTF2_EvtWriter_ParameterUnsignedInt(builder->events, builder->attributes, builder_tick(builder, time), parameter,
                                        value);
}

static void add_metric(struct builder *builder, const char *id)
{
    OTF2_AttributeList_AddStringRef(builder->attributes, ATTRIBUTE_METRIC, define_string(builder, id));
}

/* Returns its end. */
static int64_t write_stay(struct builder *builder, const char *statement, int64_t from)
{
    g_auto(GStrv) parts = g_strsplit(statement, ",", 2);
    g_auto(GStrv) words = split_words(parts[0] ?: "");
    if (!words[0])
        return from;
    int64_t length = g_ascii_strtoll(words[0], NULL, 10);
    if (strcmp(words[1], "-") != 0)
        OTF2_AttributeList_AddCallingContextRef(builder->attributes, ATTRIBUTE_CONTEXT,
                                                define_context(builder, words[1]));
    if (argument_text(words, "visits"))
        OTF2_AttributeList_AddUint64(builder->attributes, ATTRIBUTE_VISITS, argument(words, "visits", 0));
    if (argument_text(words, "edge"))
        OTF2_AttributeList_AddUint8(builder->attributes, ATTRIBUTE_EDGE, argument(words, "edge", 0));
    if (argument_text(words, "kind"))
        add_metric(builder, argument_text(words, "kind"));
    write_gap_event(builder, PARAMETER_GAP_TIME, from, length);
    for (char **word = words + 2; *word; word++) {
        g_autofree char *key = g_strndup(*word, strcspn(*word, "="));
        if (g_strv_contains((const char *[]){"visits", "edge", "kind", NULL}, key))
            continue;
        add_metric(builder, key);
        write_gap_event(builder, PARAMETER_GAP_SUM, from, argument(word, key, 0));
    }
    char *actions[] = {parts[1], NULL};
    write_actions(builder, actions, AT_ENTER, from);
    write_actions(builder, actions, AT_LEAVE, from + length);
    return from + length;
}

static void write_gap(struct builder *builder, int64_t from, int64_t until, char **words, const char **body)
{
    g_autofree char *text = g_strjoinv(" ", words);
    g_auto(GStrv) sides = g_strsplit(*text ? text : " ", "then", 2);
    g_auto(GStrv) leaving = g_strsplit(g_strstrip(sides[0]), ",", -1);
    g_auto(GStrv) resuming = g_strsplit(sides[1] ? g_strstrip(sides[1]) : "", ",", -1);
    write_gap_event(builder, PARAMETER_GAP_BEGIN, from, until - from);
    for (char **action = leaving; *action; action++)
        for (enum phase phase = AT_ENTER; phase <= AT_LEAVE; phase++)
            write_actions(builder, (char *[]){*action, NULL}, phase, from);
    for (char ending = body ? ';' : '}'; ending && ending != '}';) {
        size_t length = strcspn(*body, ";\n}");
        g_autofree char *statement = g_strndup(*body, length);
        ending = (*body)[length];
        *body += length + (ending != 0);
        from = write_stay(builder, statement, from);
    }
    if (from != until)
        g_error("trace script: the stays of the gap that ends at %" G_GINT64_FORMAT " do not add up to it", until);
    write_gap_event(builder, PARAMETER_GAP_RESUME, until, 0);
    for (char **action = resuming; *action; action++)
        for (enum phase phase = AT_ENTER; phase <= AT_LEAVE; phase++)
            write_actions(builder, (char *[]){*action, NULL}, phase, until);
    write_gap_event(builder, PARAMETER_GAP_END, until, 0);
}

static void write_timed(struct builder *builder, char **words, const char **body)
{
    char *rest;
    int64_t from = g_ascii_strtoll(words[0], &rest, 10);
    if (*rest != '-') {
        write_actions(builder, words + 1, AT_ENTER, from);
        write_actions(builder, words + 1, AT_LEAVE, from);
        return;
    }
    if (strcmp(words[1], "gap") == 0) {
        write_gap(builder, from, g_ascii_strtoll(rest + 1, NULL, 10), words + 2, body);
        return;
    }
    if (strcmp(words[1], "copy") == 0) {
        write_actions(builder, words + 1, AT_ENTER, from);
        write_actions(builder, words + 1, AT_LEAVE, g_ascii_strtoll(rest + 1, NULL, 10));
        return;
    }
    if (words[2] && strcmp(words[2], "into") == 0)
        add_stream(builder, words + 2);
    write_enter_or_leave(builder, words[1], AT_ENTER, from);
    write_actions(builder, words + 2, AT_ENTER, from);
    if (body)
        write_block(builder, body);
    if (rest[1]) {
        int64_t until = g_ascii_strtoll(rest + 1, NULL, 10);
        write_actions(builder, words + 2, AT_LEAVE, until);
        write_enter_or_leave(builder, words[1], AT_LEAVE, until);
    }
}

/* Consumes the script up to and including the closing brace, or to its end. */
static void write_block(struct builder *builder, const char **script)
{
    for (char ending = ';'; ending && ending != '}';) {
        size_t length = strcspn(*script, ";\n{}");
        g_autofree char *statement = g_strndup(*script, length);
        g_auto(GStrv) words = split_words(statement);
        ending = (*script)[length];
        *script += length + (ending != 0);
        if (!words[0])
            continue;
        if (strcmp(words[0], "rank") == 0)
            select_location(builder, words);
        else if (strcmp(words[0], "comm") == 0)
            define_communicator(builder, words + 1);
        else if (strcmp(words[0], "counters") == 0)
            define_counters(builder, words + 1);
        else if (strcmp(words[0], "limit") == 0)
            define_limit(builder, words + 1);
        else if (strcmp(words[0], "clock") == 0)
            builder->ticks_per_second = g_ascii_strtoull(words[1], NULL, 10);
        else if (g_ascii_isdigit(words[0][0]) && words[1])
            write_timed(builder, words, ending == '{' ? script : NULL);
        else
            g_error("trace script: cannot understand '%s'", statement);
    }
}

static OTF2_FlushType always_flush(G_GNUC_UNUSED void *data, G_GNUC_UNUSED OTF2_FileType type,
                                   G_GNUC_UNUSED OTF2_LocationRef location, G_GNUC_UNUSED void *caller,
                                   G_GNUC_UNUSED bool last)
{
    return OTF2_FLUSH;
}

void build_trace(const char *folder, const char *script)
{
    static const OTF2_FlushCallbacks flush = {.otf2_pre_flush = always_flush};
    struct builder builder = {.archive =
                                  OTF2_Archive_Open(folder, "trace", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                                    OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE),
                              .strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              .regions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              .contexts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              .locations = g_array_new(FALSE, FALSE, sizeof(struct built_location)),
                              .ticks_per_second = 1000000000,
                              .attributes = OTF2_AttributeList_New()};
    OTF2_Archive_SetFlushCallbacks(builder.archive, &flush, NULL);
    if (OTF2_Archive_SetSerialCollectiveCallbacks(builder.archive) || OTF2_Archive_OpenEvtFiles(builder.archive))
        g_error("cannot write a trace in %s", folder);
    builder.definitions = OTF2_Archive_GetGlobalDefWriter(builder.archive);
    write_block(&builder, &script);
    define_system(&builder);
    OTF2_Archive_Close(builder.archive);

    g_hash_table_destroy(builder.strings);
    g_hash_table_destroy(builder.regions);
    g_hash_table_destroy(builder.contexts);
    g_hash_table_destroy(builder.files);
    g_array_unref(builder.locations);
    OTF2_AttributeList_Delete(builder.attributes);
}
