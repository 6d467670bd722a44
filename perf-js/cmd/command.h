/*
 * The subcommands, and what they share. Each gets its own name in argv[0]. They leave a profile to
 * the end of the process, which frees it much sooner than profile_free() would.
 */
#pragma once

#include "base/error.h"
#include "cmd/options.h"

#include <stdio.h>

#define EXIT_USAGE 2
#define DEFAULT_RECORDING "perf.data"

int annotate_command(int argc, char **argv);
int diff_command(int argc, char **argv);
int record_command(int argc, char **argv);
int report_command(int argc, char **argv);
int script_command(int argc, char **argv);

/* Tells the user something on standard error. Any text is safe to put in. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
void say_warnings(const struct warnings *warnings);

/* These say the error's message and give the exit status for it. */
int report_failure(const GError *error);
int report_usage_error(const char *command, const GError *error);

/* Flushes it, says if writing failed, and gives the exit status. */
int finish_standard_output(void);

/* From now on, writing to a closed pipe ends the process, even if SIGPIPE came ignored. */
void end_on_closed_pipe(void);

/* How many columns a report on this stream may take. */
size_t output_width(FILE *stream);

/* The libperfjs.so that belongs to this program. Use g_free. */
char *agent_library_path(GError **error);
