/*
 * A fuzz target is one file, NAME_fuzz.c, that defines fuzz_seed() and fuzz_run(). scripts/fuzz
 * makes small recordings, with their logs, in one folder: $PERFJS_FUZZ_FILES.
 *
 * An input can name any path. While it runs, each path stands for the file of that base name in
 * that folder, so a target opens nothing else on the machine.
 */
#pragma once

#include "base/text.h"

#include <glib.h>
#include <stdio.h>

/* Calls fuzz_add_seed() with good inputs. The largest sets the size limit for all inputs. */
void fuzz_seed(void);

void fuzz_run(struct bytes input);

void fuzz_add_seed(struct bytes seed);

typedef void (*fuzz_file_visitor)(const char *path, struct bytes content);

/* Visits the folder's files that match a shell pattern, of which there must be one. */
void fuzz_visit_files(const char *pattern, fuzz_file_visitor visit);

/* The path of a file that holds `content` until the next call. */
const char *fuzz_file(struct bytes content);

/* A stream that discards what is written. */
FILE *fuzz_sink(void);
