#include "recorder/inject/adapters/annotations/annotation.h"

#include "recorder/inject/core/core.h"

#include <inttypes.h>
#include <otf2/OTF2_Definitions.h>
#include <stdio.h>
#include <string.h>

/* The sites of all annotations are of this region. The records have the names. */
static const struct region annotation_region = {"annotation", OTF2_PARADIGM_MEASUREMENT_SYSTEM,
                                                OTF2_REGION_ROLE_ARTIFICIAL};

void name_append(struct name *name, const char *text, size_t length)
{
    if (!text)
        return;
    size_t room = sizeof name->text - name->length;
    length = strnlen(text, length < room ? length : room);
    memcpy(name->text + name->length, text, length);
    name->length += length;
}

void name_append_number(struct name *name, int64_t number)
{
    char digits[sizeof "-9223372036854775808"];
    name_append(name, digits, snprintf(digits, sizeof digits, "%" PRId64, number));
}

/* FNV-1a. */
uint64_t name_hash(const struct name *name)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < name->length; i++)
        hash = (hash ^ (unsigned char)name->text[i]) * UINT64_C(0x100000001b3);
    return hash ? hash : 1;
}

/* The call path is taken from this frame. The recorder's frames above it are left out later. */
__attribute__((noinline)) void annotation_note(enum journal_annotation_kind kind, enum annotation_source source,
                                               uint64_t id, const struct name *name)
{
    if (!core_thread_has_journal() && !core_start())
        return;
    uint32_t site = 0;
    struct journal *journal = kind <= JOURNAL_ANNOTATION_SET
                                  ? core_locate(&annotation_region, __builtin_frame_address(0), &site)
                                  : core_admit(__builtin_frame_address(0));
    if (!journal)
        return;

    size_t length = name ? name->length : 0;
    size_t size = journal_size_align(sizeof(struct journal_annotation) + length + 1);
    journal_count(journal);
    struct journal_annotation *record = journal_reserve(journal, size);
    *record = (struct journal_annotation){journal_head_make((enum journal_kind)kind, source, size), site,
                                          journal_now(journal), id};
    memset((char *)record + size - JOURNAL_ALIGNMENT, 0, JOURNAL_ALIGNMENT);
    if (name)
        memcpy(record->name, name->text, length);
    journal->event_tag = event_tag_after(journal->event_tag, &record->head);
    journal_commit(journal, size);
}
