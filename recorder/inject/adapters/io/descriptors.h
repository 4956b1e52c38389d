/*
 * Which of the program's descriptors are files worth recording. Descriptors also come and go in ways that are not
 * intercepted, so an unknown one is looked up at its first use, and a known one is checked again every so often.
 * Nothing here changes errno or is a cancellation point, and all is safe in a signal handler.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Until this is called, no descriptor is a file. */
void descriptors_load(void);
void descriptors_leave_to_parent(void);
/* Whether files are being recorded, and the caller is not the recorder itself. */
bool descriptors_are_watched(void);
/* False in a child that runs on its parent's memory or journals, as one of vfork or clone does. It is a system call. */
bool process_owns_descriptors(void);
bool thread_is_main(void);

/* The number of the descriptor's file in the journal, or 0 if it is not to be recorded. */
uint32_t descriptor_file(int descriptor);
/* The same, but 0 for one that has not been in use. */
uint32_t descriptor_known_file(int descriptor);
/* The same for one that has just been opened, with the flags of open(2) that the kernel does not keep. */
uint32_t descriptor_admit(int descriptor, int flags);
/* Spares the look-up of one that has just been opened by a path that is ignored. */
void descriptor_ignore(int descriptor);
/* Returns the descriptor, which may be negative. */
int descriptor_forget(int descriptor);

/* Whether the path belongs to the system, or is Python's code, and so is not the program's data. */
bool path_is_ignored(const char *path);
