/* POSIX and stdio access to regular files. It starts no recording, but joins one that is under way. */
#pragma once

void io_adapter_load(void);
/* In a forked child. */
void io_adapter_leave_to_parent(void);
