/*
 * A site is an offset in a piece of code: what an address means at a time. Each exists once, with
 * a dense number, so that what is worked out about it can be kept in an array.
 */
#pragma once

#include "code/image.h"

struct site {
    uint32_t number; /* from 0 */
    int64_t offset;
    struct code *code;
};

struct site_table;

struct site_table *site_table_new(void);
void site_table_free(struct site_table *table);

/* The site at `address` in the image as it is now, or NULL. The table owns it. */
const struct site *site_table_find(struct site_table *table, struct image *image, uint64_t address);
