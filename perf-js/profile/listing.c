#include "profile/listing.h"

static struct listing_row sampled_row(const GPtrArray *sampled, guint index)
{
    const struct annotation_row *sums = g_ptr_array_index(sampled, index);

    return (struct listing_row){sums->frame, sums};
}

GArray *listing_rows(const struct profile *profile, const struct annotation *annotation)
{
    const GArray *listing = annotation->function->listing;
    const GPtrArray *sampled = annotation->bytecodes;
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct listing_row));
    guint next = 0;

    for (guint i = 0; listing && i < listing->len; i++) {
        struct listing_row row = {.frame = listed_frame(profile, annotation->function, i)};

        for (; next < sampled->len; next++) {
            struct listing_row earlier = sampled_row(sampled, next);
            int order = compare_frames_by_bytecode(earlier.frame, row.frame);

            if (order > 0)
                break;
            if (order < 0)
                g_array_append_val(rows, earlier);
            else
                row.sums = earlier.sums;
        }
        g_array_append_val(rows, row);
    }

    for (; next < sampled->len; next++) {
        struct listing_row row = sampled_row(sampled, next);

        g_array_append_val(rows, row);
    }
    return rows;
}
