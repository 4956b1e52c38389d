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

uint32_t annotations_find(const GArray *open, const struct journal_annotation *end)
{
    for (uint32_t index = open->len; index-- > 0;) {
        const struct annotation *annotation = annotation_at(open, index);
        if (annotation->state != ANNOTATION_OVER &&
            annotation_is_ended_by(annotation->begin, annotation->begin->id, end))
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

static void pair_note(struct annotated_thread *annotated, uint32_t begin_site, uint32_t end_site)
{
    g_hash_table_insert(annotated->usual_ends, GUINT_TO_POINTER(begin_site), GUINT_TO_POINTER(end_site));
}

static void sum_take(struct annotated_thread *annotated, const struct journal_gap_sum *sum)
{
    if (sum->head.detail == JOURNAL_ANNOTATION_END)
        pair_note(annotated, sum->key[0], sum->key[1]);
}

/* Nearly all begins of a site end at the same one, so only the others take memory. */
static void end_note(struct annotated_thread *annotated, const struct annotation *annotation, uint32_t site)
{
    void *begin = GUINT_TO_POINTER(annotation->begin->site), *number = GUINT_TO_POINTER(annotation->number);
    if (!g_hash_table_contains(annotated->first_ends, begin))
        g_hash_table_insert(annotated->first_ends, begin, GUINT_TO_POINTER(site));
    if (g_hash_table_lookup(annotated->first_ends, begin) == GUINT_TO_POINTER(site))
        g_hash_table_remove(annotated->other_ends, number);
    else
        g_hash_table_insert(annotated->other_ends, number, GUINT_TO_POINTER(site));
}

static void pair_take(struct annotated_thread *annotated, GArray *open, const struct journal_annotation *record)
{
    uint32_t index = record->head.kind == JOURNAL_ANNOTATION_BEGIN ? ANNOTATION_NONE : annotations_find(open, record);
    if (index != ANNOTATION_NONE) {
        pair_note(annotated, annotation_at(open, index)->begin->site, record->site);
        for (uint32_t inner = open->len; inner-- > index;) {
            if (inner == index || annotation_must_nest(annotation_at(open, index), annotation_at(open, inner))) {
                /* The end of an outer one says nothing about where an inner one lies. */
                if (inner == index)
                    end_note(annotated, annotation_at(open, index), record->site);
                g_array_remove_index(open, inner);
            }
        }
    }
    if (record->head.kind != JOURNAL_ANNOTATION_END) {
        g_hash_table_insert(annotated->other_ends, GUINT_TO_POINTER(annotated->read_count), NULL);
        annotations_push(open, record, annotated->read_count++);
    }
}

/* From `first`, which has just been taken, or from the gap that the thread is in. */
static void end_sites_read_ahead(struct annotated_thread *annotated, const struct journal_annotation *first)
{
    const struct gap *gap = annotated->thread->gap;
    annotated->first_ends = g_hash_table_new(NULL, NULL);
    annotated->other_ends = g_hash_table_new(NULL, NULL);
    annotated->usual_ends = g_hash_table_new(NULL, NULL);
    annotated->has_gaps = gap;
    for (guint i = 0; gap && gap->paths->sums && i < gap->paths->sums->len; i++)
        sum_take(annotated, &g_array_index(gap->paths->sums, struct journal_gap_sum, i));
    g_autoptr(GArray) open = annotations_new();
    struct record_stream stream = record_stream_scan(annotated->thread->stream);
    for (const struct journal_head *head = first ? &first->head : record_next(&stream); head;
         head = record_next(&stream)) {
        const struct journal_annotation *record = annotation_record(head);
        if (record && head->kind <= JOURNAL_ANNOTATION_SET) {
            pair_take(annotated, open, record);
        } else if (head->kind == JOURNAL_GAP_SUM) {
            sum_take(annotated, (const struct journal_gap_sum *)head);
        } else if (head->kind == JOURNAL_GAP_BEGIN) {
            g_array_set_size(open, 0);
            annotated->has_gaps = true;
        }
    }
}

uint32_t end_site_find(struct annotated_thread *annotated, const struct journal_annotation *begin, uint32_t number)
{
    if (!annotated->first_ends)
        end_sites_read_ahead(annotated, number == ANNOTATION_NONE ? NULL : begin);
    void *site = NULL;
    if (number < annotated->read_count &&
        !g_hash_table_lookup_extended(annotated->other_ends, GUINT_TO_POINTER(number), NULL, &site))
        site = g_hash_table_lookup(annotated->first_ends, GUINT_TO_POINTER(begin->site));
    if (site || !annotated->has_gaps)
        return GPOINTER_TO_UINT(site);
    return GPOINTER_TO_UINT(g_hash_table_lookup(annotated->usual_ends, GUINT_TO_POINTER(begin->site)));
}
