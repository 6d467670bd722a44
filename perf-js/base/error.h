/*
 * How problems reach the user. A function that can fail takes a GError ** last and returns false
 * or NULL. A problem that still leaves a result goes into a list of warnings.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Sets `error` to a message that names the cause and, if there is one, the way out. Is false. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Distinct messages, in the order in which they first arose. */
struct warnings {
    GPtrArray *messages; /* of char * */
    GPtrArray *kinds;    /* each message's format, which alike messages share */
    GHashTable *seen;
};

struct warnings *warnings_new(void);
void warnings_free(struct warnings *warnings);
void warnings_add(struct warnings *warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);
void warnings_add_all(struct warnings *warnings, const struct warnings *others);
