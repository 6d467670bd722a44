/* Lays out rows of text in columns for a terminal. Any text is safe to put in. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#define ELLIPSIS "…"

enum column_style {
    COLUMN_NUMBER, /* aligned right and never cut */
    COLUMN_DETAIL, /* a number that is left out, with all others, if a terminal has no room */
    COLUMN_LABEL,  /* never cut */
    COLUMN_NAME,   /* cut at its end if the table is too wide */
    COLUMN_PATH,   /* cut at its start */
};

struct table;

struct table *table_new(void);

/* All columns come before the first cell. Without any title there is no heading line. */
void table_add_column(struct table *table, const char *title, enum column_style style);

/* Cells fill each row from left to right. */
void table_add_cell(struct table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

bool table_is_empty(const struct table *table);

/*
 * Writes the table within `width` columns if it can, without empty columns, and frees it. What
 * would still run over the edge of a terminal is cut off.
 */
void table_finish(struct table *table, size_t width, FILE *out);

/* The same, for text that goes to `destination` by way of `out`. */
void table_finish_for(struct table *table, size_t width, FILE *destination, FILE *out);
