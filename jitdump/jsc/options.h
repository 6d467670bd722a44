/*
 * Sets JavaScriptCore's options without showing them to the program or its children. The engine
 * reads them once, as it starts: call jsc_option_set() from start_engine() in attach.c.
 */
#pragma once

#include <stdbool.h>

#define JSC_LISTING_OPTION "dumpGeneratedBytecodes"

/*
 * Returns false, and sets nothing, if the user has set the option or the binary does not know it.
 * Both strings must last as long as the process.
 */
bool jsc_option_set(const char *name, const char *value);

/* Whether the user's environment has the option, with any value. */
bool jsc_option_is_users(const char *name);

/* Whether the environment or jsc's command line turns on an option with `word` in its name. */
bool jsc_option_like_is_on(const char *word);

/* The rest is for attach.c. */

/* Call it before main(), with the arguments that main() will get. */
void jsc_options_prepare(char *const *arguments);

/* The value that getenv() should give for a variable that the environment lacks, or NULL. */
char *jsc_options_answer(const char *variable);

/* Call it once the engine has read its options. */
void jsc_options_withdraw(void);
