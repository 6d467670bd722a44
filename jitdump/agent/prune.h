/* Keeps the default folder under its total size, by deleting the oldest logs of dead processes. */
#pragma once

#include <stdint.h>

/*
 * Marks a side log as in use for as long as it is open or mapped. Unlike a pid, the mark means the
 * same in every namespace and is never reused. Call it before the log has its header.
 */
void prune_protect(int log);

/* Does nothing if some process has pruned the folder in the last few seconds. */
void prune_folder(int folder, uint64_t max_total_size);
