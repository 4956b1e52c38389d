/* Which end belongs to which begin. */
#include "recorder/finisher/adapters/annotations/state.h"

#include <string.h>

/* Bounds the work for a program that never ends what it begins. */
enum { OPEN_MAX = 1024 };

const struct journal_annotation *annotation_record(const struct journal_head *head)
{
    const struct journal_annotation *record = (const struct journal_annotation *)head;
    bool is_sound = head->kind >= JOURNAL_ANNOTATION_BEGIN && head->kind <= JOURNAL_ANNOTATION_RESUME &&
                    head->detail < ANNOTATION_SOURCE_COUNT && record_size(head) > sizeof *record &&
                    record_text(head, record->name);
    return is_sound ? record : NULL;
}

static void annotation_clear(void *annotation)
{
    g_free(((struct annotation *)annotation)->begin);
}

GArray *annotations_new(void)
{
    GArray *open = g_array_new(FALSE, FALSE, sizeof(struct annotation));
    g_array_set_clear_func(open, annotation_clear);
    return open;
}

struct annotation *annotations_push(GArray *open, const struct journal_annotation *begin, uint32_t number)
{
    if (open->len == OPEN_MAX) {
        uint32_t index = ANNOTATION_DEPTH_MAX;
        while (annotation_at(open, index)->depth > 0 && index < OPEN_MAX - 1)
            index++;
        g_array_remove_index(open, index);
    }
    struct annotation annotation = {.begin = record_copy(&begin->head), .number = number};
    g_array_append_val(open, annotation);
    return annotation_at(open, open->len - 1);
}

static bool begin_is_ended_by(const struct journal_annotation *begin, const struct journal_annotation *end)
{
    if (begin->head.detail != end->head.detail)
        return false;
    if (end->head.detail != ANNOTATION_OWN || end->id != 0)
        return begin->id == end->id;
    return !end->name[0] || strcmp(begin->name, end->name) == 0;
}

uint32_t annotations_find(const GArray *open, const struct journal_annotation *end)
{
    for (uint32_t index = open->len; index-- > 0;) {
        const struct annotation *annotation = annotation_at(open, index);
        if (annotation->state != ANNOTATION_OVER && begin_is_ended_by(annotation->begin, end))
            return index;
    }
    return ANNOTATION_NONE;
}

/* The other sources let annotations overlap. */
bool annotation_must_nest(const struct annotation *outer, const struct annotation *inner)
{
    return outer->begin->head.detail == ANNOTATION_OWN && inner->begin->head.detail == ANNOTATION_OWN &&
           inner->state != ANNOTATION_OVER;
}

static void pair_take(GArray *open, GArray *end_sites, const struct journal_annotation *record)
{
    uint32_t index = record->head.kind == JOURNAL_ANNOTATION_BEGIN ? ANNOTATION_NONE : annotations_find(open, record);
    if (index != ANNOTATION_NONE) {
        for (uint32_t inner = open->len; inner-- > index;) {
            if (inner == index || annotation_must_nest(annotation_at(open, index), annotation_at(open, inner))) {
                /* The end of an outer one says nothing about where an inner one lies. */
                g_array_index(end_sites, uint32_t, annotation_at(open, inner)->number) =
                    inner == index ? record->site : 0;
                g_array_remove_index(open, inner);
            }
        }
    }
    if (record->head.kind != JOURNAL_ANNOTATION_END) {
        annotations_push(open, record, end_sites->len);
        g_array_set_size(end_sites, end_sites->len + 1);
    }
}

GArray *end_sites_read_ahead(const struct journal_annotation *first, struct record_stream stream)
{
    GArray *end_sites = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    g_autoptr(GArray) open = annotations_new();
    for (const struct journal_head *head = &first->head; head; head = record_next(&stream)) {
        const struct journal_annotation *record = annotation_record(head);
        if (record && head->kind <= JOURNAL_ANNOTATION_SET)
            pair_take(open, end_sites, record);
    }
    return end_sites;
}
