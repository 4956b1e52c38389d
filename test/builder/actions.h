/* The notation for tables of actions. Each table is a function that returns whether it knows the action. */
#pragma once

#include <string.h>

#include "state.h"

#define EVENT builder->events, builder->attributes, tick
#define ARGUMENT(key, otherwise) argument(words, key, otherwise)
#define ENVELOPE(peer) ARGUMENT(peer, 0), ARGUMENT("comm", 0), ARGUMENT("tag", 0), ARGUMENT("bytes", 8)
#define REQUEST ARGUMENT("req", 1)

#define ACTION_IF(is_due, word, ...) \
    if (strcmp(words[0], word) == 0) \
    return !(is_due) || (__VA_ARGS__) == OTF2_SUCCESS

#define ACTION(word, ...) ACTION_IF(now, word, __VA_ARGS__)
#define ON_ENTER(word, ...) ACTION_IF(phase == AT_ENTER, word, __VA_ARGS__)
#define ON_LEAVE(word, ...) ACTION_IF(phase == AT_LEAVE, word, __VA_ARGS__)
#define ON_BOTH(word, opening, ...) ACTION_IF(true, word, phase == AT_ENTER ? (opening) : (__VA_ARGS__))

bool thread_action_write(struct builder *builder, char **words, enum phase phase, OTF2_TimeStamp tick);
bool device_action_write(struct builder *builder, char **words, enum phase phase, OTF2_TimeStamp tick);
bool object_action_write(struct builder *builder, char **words, enum phase phase, OTF2_TimeStamp tick);
