/*
 * The recorder's side of the spools, in which agents copy every script of their programs. Most of
 * that must not stay, so each spool is held open without a name and goes when the recorder does.
 */
#pragma once

#include "base/error.h"

struct spools;

/* Asks agents for spools. Warns and gives NULL if it cannot. */
struct spools *spools_new(const char *log_folder, struct warnings *warnings);

/* Takes over the spools that have appeared. Call it often. */
void spools_collect(struct spools *spools);

/* Asks for no more, and lets this process alone read them by their former names. */
void spools_finish(struct spools *spools);

void spools_free(struct spools *spools);

/* Removes a log folder's spool folder, such as one that a killed recorder has left. */
void spools_remove(const char *log_folder);
