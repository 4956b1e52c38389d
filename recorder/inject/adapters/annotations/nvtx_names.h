/* The texts of NVTX's messages, and those that its handles for domains and registered strings stand for. */
#pragma once

#include "recorder/inject/adapters/annotations/annotation.h"

enum nvtx_message_type { NVTX_ASCII = 1, NVTX_WIDE = 2, NVTX_REGISTERED = 3 };

/* A domain's name is kept like a registered string. */
void name_append_message(struct name *name, enum nvtx_message_type type, const void *message);

/* Keeps a copy of the text under the handle that the user's tool gave it, or with NULL under a new one. Returns it. */
const void *nvtx_name_register(const void *handle, enum nvtx_message_type type, const void *message);
