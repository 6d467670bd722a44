/*
 * A subcommand's options and its --help. The manual pages and bash completion are made from that
 * text, so it keeps to the layout that help2man knows.
 */
#pragma once

#include "base/error.h"

struct command_help {
    const char *arguments;
    const char *summary;
    const char *examples;
    bool mixes_options; /* they may also follow the arguments */
};

/* Takes the options out of argv, by default up to the first other argument. --help exits. */
bool parse_options(const struct command_help *help, const GOptionEntry *entries, int *argc,
                   char ***argv, GError **error);
