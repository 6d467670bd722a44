/* Keeps signals from ending the recorder before its file is complete. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* From now on they go to `child`, or if that is 0, they ask the recorder to stop. */
void signals_catch(pid_t child);

bool signals_ask_to_stop(void);

/* Lets them end this process again. */
void signals_release(void);
