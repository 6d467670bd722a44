/* JavaScriptCore, as in Bun and jsc. This is the folder's only header for the outside. */
#pragma once

#include "engines/engine.h"

extern const struct engine jsc_engine;
