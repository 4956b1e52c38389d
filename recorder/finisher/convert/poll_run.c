#include "recorder/finisher/convert/poll_run.h"

uint64_t poll_layout_place(struct poll_layout *layout, const struct journal_moment *enter,
                           const struct journal_polls *polls)
{
    if (polls->head.detail == JOURNAL_POLLS_FIRST)
        *layout = (struct poll_layout){.next_tick = enter->time};
    if (layout->site_count < JOURNAL_POLL_SITES_MAX)
        layout->sites[layout->site_count++] = enter->site;
    uint64_t tick = layout->next_tick;
    layout->next_tick += polls->duration;
    return tick;
}

bool poll_is_last(struct record_stream stream, struct poll_layout *layout, const struct journal_polls *polls)
{
    const struct journal_head *head;
    do
        head = record_next(&stream);
    while (head && head != &polls->head);

    head = record_next(&stream);
    if (head && head->kind == JOURNAL_READING)
        head = record_next(&stream);
    if (!head)
        return true;
    if (head->kind != JOURNAL_ENTER || record_peek(&stream))
        return false;
    const struct journal_moment *enter = (const struct journal_moment *)head;
    for (uint32_t i = 0; i < layout->site_count; i++)
        if (layout->sites[i] == enter->site)
            layout->stray_enter = enter;
    return layout->stray_enter == enter;
}

bool poll_continues_run(struct record_stream stream)
{
    record_next(&stream);
    const struct journal_head *head;
    do
        head = record_next(&stream);
    while (head && head->kind != JOURNAL_ENTER && head->kind != JOURNAL_RETURN);
    head = head && head->kind == JOURNAL_RETURN ? record_next(&stream) : NULL;
    return head && head->kind == JOURNAL_POLLS && head->detail == JOURNAL_POLLS_FURTHER;
}

void polls_describe(const struct journal_polls *polls, uint64_t end_tick, const struct clock *clock,
                    struct location *location)
{
    OTF2_AttributeList_AddUint64(location->attributes, ATTRIBUTE_POLLS, polls->count);
    if (polls->head.detail != JOURNAL_POLLS_FIRST)
        return;
    uint64_t start = clock_convert(clock, end_tick - polls->duration);
    OTF2_AttributeList_AddUint64(location->attributes, ATTRIBUTE_SPAN,
                                 MAX(clock_convert(clock, polls->end_time), start) - start);
}
