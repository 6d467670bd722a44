/* A table whose rows start with an annotation row's figures, and are coloured by them. */
#pragma once

#include "output/annotate.h"
#include "output/text_parts.h"

struct page {
    const struct profile *profile;
    const struct summary *summary;
    const struct annotation *annotation;
    struct annotate_options options;
    FILE *out;
};

struct sheet {
    const struct page *page;
    struct table *table;  /* the caller adds its own columns and cells after the figures */
    size_t figures_width; /* at most */
    GPtrArray *colours;   /* by row */
};

struct sheet sheet_new(const struct page *page);

/* Without a row the figures are blank. */
void sheet_start_row(struct sheet *sheet, const struct annotation_row *row);

/* Writes it under its title, and frees it. */
void sheet_finish(struct sheet *sheet, const char *title);

/*
 * How many to leave out of `count` cold rows in a stretch, and how many to show before them. The
 * rest are shown after them.
 */
struct fold {
    size_t shown_before;
    size_t hidden;
};

struct fold page_fold(const struct page *page, size_t count);

void page_write_title(const struct page *page, const char *title);

void page_write_source(const struct page *page);
void page_write_bytecode(const struct page *page);
