/* What is being run: the program's arguments, its OpenMP and binding settings, and the processor. */
#pragma once

/* Once the process file is there, on the recorder's large stack. */
void description_journal(void);
