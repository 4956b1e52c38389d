/*
 * Where a journal's file cannot be mapped, its header and buffer are a file of the same name in the node's memory, in
 * the process's folder NODE_BUFFERS_PREFIX + HOST.PID.START. The process holds an exclusive flock on its process file
 * there for as long as it maps it. Until the buffers have been saved into the journals for the last time, the journal
 * folder has the marker HOST.PID.START + NODE_BUFFERS_MARKER_SUFFIX.
 */
#pragma once

#define NODE_BUFFERS_PARENT "/dev/shm"
#define NODE_BUFFERS_PREFIX "tracerec-"
#define NODE_BUFFERS_MARKER_SUFFIX ".buffers"

/* `tracerec OPTION JOURNAL_FOLDER/HOST.PID.START` leaves a process that saves the buffers when their writer ends. */
#define NODE_BUFFERS_HELPER_OPTION "--save-buffers"
