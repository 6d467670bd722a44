/* The comments at the end of a script that tools leave for debuggers. */
#pragma once

#include "base/reader.h"

#define MAP_DIRECTIVE "sourceMappingURL"

/* The value in the last "//# KEY=value" that no code follows. Empty if there is none. */
struct bytes script_directive(struct bytes text, const char *key);
