/* Names the code of LLInt, the interpreter, which is part of the binary and has no symbols. */
#pragma once

#include <stdbool.h>

/* Whether the engine has filled in its table of labels. Ask on the thread that starts it. */
bool llint_is_ready(void);

/* Logs the code at each label, or a note that it cannot. It takes the log's lock. */
void llint_log(void);
