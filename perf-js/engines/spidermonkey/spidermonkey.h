/* Tiers and function names in the jitdump of SpiderMonkey, the engine of Firefox. */
#pragma once

#include "engines/engine.h"

extern const struct engine spidermonkey_engine;
