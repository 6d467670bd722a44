/* Keeps a busy machine from starving the recorder while its rings fill up. */
#pragma once

/* Asks the scheduler for as much as it allows this thread. */
void priority_raise(void);
