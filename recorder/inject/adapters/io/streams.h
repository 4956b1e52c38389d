/* Access to files through stdio's streams. */
#pragma once

void streams_intercept(void);
