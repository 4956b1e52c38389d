/* The recording of CUDA in one process. Calls of these take turns, and run on the recorder's large stack. */
#pragma once

/* Returns NULL, or why CUDA cannot be recorded. */
const char *cuda_recording_start(void);
/* Journals what the GPUs have done so far, and leaves CUPTI free for another user. */
void cuda_recording_stop(void);
