/* A stack for the calling thread's samples, which would otherwise overflow a stack that is nearly full. */
#pragma once

/* `on_cramped` is called, on this thread, if the program brings a signal stack that has no room for a sample. */
void signal_stack_open(void (*on_cramped)(void));
void signal_stack_close(void);
