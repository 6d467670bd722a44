/* Tells a perf.data from the files that users give by mistake. */
#pragma once

#include "base/error.h"
#include "base/reader.h"

/* Fails, saying what the file looks like and what to do, unless `start` can begin a perf.data. */
bool file_kind_check(const char *name, struct bytes start, GError **error);

bool looks_like_json(struct bytes start);
