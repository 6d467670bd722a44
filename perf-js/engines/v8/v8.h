/* V8, as in Node. This is the folder's only header for the outside. */
#pragma once

#include "engines/engine.h"

extern const struct engine v8_engine;
