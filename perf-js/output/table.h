/* Lays out rows of text in columns for a terminal. Any text is safe to put in. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum column_style {
    COLUMN_NUMBER, /* aligned right and never cut */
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

/* Writes the table within `width` columns if it can, without empty columns, and frees it. */
void table_finish(struct table *table, size_t width, FILE *out);
