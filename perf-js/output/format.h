/* The output formats. Each reads only the profile. */
#pragma once

#include "profile/profile.h"

#include <stdio.h>

struct output_options {
    size_t top;                  /* rows in each table of a text report */
    size_t width;                /* of a text report, in columns */
    bool native;                 /* keep native frames where a format leaves them out by default */
    bool tree;                   /* a text report has call trees in place of its tables */
    bool omits_source;           /* from a format that shows source text */
    const struct thread *thread; /* for a format that holds only one */
};

struct format {
    const char *name;
    const char *extension;

    /* The caller checks the stream for errors. */
    void (*write)(const struct profile *profile, const struct output_options *options, FILE *out);

    bool is_binary;
    bool holds_one_thread;
    bool shows_source; /* so it needs a profile that was loaded with details */
};

/* The format with this name, or else the one for the path's extension, or else text. */
const struct format *format_choose(const char *name, const char *path, GError **error);

void write_text(const struct profile *profile, const struct output_options *options, FILE *out);
/* The few lines that end a recording. */
void write_brief_text(const struct profile *profile, const struct output_options *options,
                      FILE *out);

void write_json(const struct profile *profile, const struct output_options *options, FILE *out);
void write_html(const struct profile *profile, const struct output_options *options, FILE *out);
void write_folded(const struct profile *profile, const struct output_options *options, FILE *out);
void write_pprof(const struct profile *profile, const struct output_options *options, FILE *out);
void write_callgrind(const struct profile *profile, const struct output_options *options,
                     FILE *out);
void write_cpuprofile(const struct profile *profile, const struct output_options *options,
                      FILE *out);
