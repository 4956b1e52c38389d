#include "recorder/inject/adapters/io/adapter.h"

#include "recorder/inject/adapters/io/call.h"
#include "recorder/inject/adapters/io/streams.h"

#include <stdlib.h>

void io_adapter_load(void)
{
    if (getenv(NO_IO_VARIABLE))
        return;
    descriptors_load();
    streams_intercept();
}

void io_adapter_leave_to_parent(void)
{
    descriptors_leave_to_parent();
}
