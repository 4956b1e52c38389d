/* The variables by which Kokkos and NVTX load a tool. They name this library, and the user's own tool comes next. */
#pragma once

/* These open the user's tool, and return NULL if there is none. */
void *kokkos_tool_open(void);
void *nvtx_tool_open(void);
