/*
 * Under --budget a thread writes into two buffers in turn, its tail. The older one is folded into the journal only when
 * it is needed again. So the latest records are always whole, and those that are dropped are never written out.
 */
#pragma once

/* Once the process has its clock and its journal. It does nothing without a budget. */
void budget_start(void);
