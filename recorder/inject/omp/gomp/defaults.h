/* Where the standard leaves a default open, libomp is given libgomp's. */
#pragma once

/* Sets variables for libomp to read at its start. */
void gomp_defaults_lend(void);
/* Puts the environment back as it was. */
void gomp_defaults_withdraw(void);
