/* Takes what the system allows the recorder. Call these after the fork, as a child inherits them.
 */
#pragma once

#include <stdint.h>

/* Keeps a busy machine from starving this thread while the rings fill up. */
void raise_priority(void);

/* Gives how many descriptors may now be open. */
uint64_t raise_descriptor_limit(void);
