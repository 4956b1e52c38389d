/*
 * How the messages in a gap are counted. A program may use a new tag for each step, so counts are kept by communicator,
 * peer and class of tags, each with the sum of its tags' hashes. Where the sums of a sender and a receiver agree, every
 * tag has been received as often as it was sent.
 */
#pragma once

#include <stdint.h>

/* A prime, so that tags which are multiples of a round number differ in their class. */
enum { TAG_CLASSES = 61 };

static inline uint32_t tag_class(uint32_t tag)
{
    return tag % TAG_CLASSES;
}

static inline uint64_t tag_hash(uint32_t tag)
{
    uint64_t hash = (tag + UINT64_C(1)) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ hash >> 32;
}
