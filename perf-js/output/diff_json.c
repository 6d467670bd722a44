#include "output/diff.h"
#include "output/json_parts.h"

#define JSON_DIFF_VERSION 1

static const char *const side_names[SIDE_COUNT] = {"before", "after"};

static void write_amount(struct json *json, struct amount amount)
{
    json_integer(json, "samples", (int64_t)amount.samples);
    json_integer(json, "weight", (int64_t)amount.weight);
}

static void write_change(struct json *json, const struct difference *difference)
{
    json_integer(json, "change",
                 (int64_t)(difference->amounts[AFTER].weight - difference->amounts[BEFORE].weight));
    json_string(json, "mark", trend_name(difference->trend));
}

static void write_difference(struct json *json, const char *key,
                             const struct difference *difference)
{
    json_open_object(json, key);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        json_open_object(json, side_names[side]);
        write_amount(json, difference->amounts[side]);
        json_close_object(json);
    }
    write_change(json, difference);
    json_close_object(json);
}

static void write_function_side(struct json *json, const char *key, const struct function_row *row)
{
    if (!row->function) {
        json_null(json, key);
        return;
    }

    json_open_object(json, key);
    write_json_position(json, row->function->url, row->function->position);
    write_amount(json, row->self);

    json_open_object(json, "tiers");
    for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
        if (row->tiers[tier].samples)
            json_integer(json, tier_name(tier), (int64_t)row->tiers[tier].weight);
    }
    json_close_object(json);
    json_close_object(json);
}

static void write_functions(struct json *json, const GArray *functions)
{
    json_open_array(json, "functions");
    for (guint i = 0; i < functions->len; i++) {
        const struct function_difference *row =
            &g_array_index(functions, struct function_difference, i);
        const struct function_row *rows = row->pair.rows;

        json_open_object(json, NULL);
        json_string(json, "name",
                    function_name(rows[rows[AFTER].function ? AFTER : BEFORE].function));
        for (enum side side = 0; side < SIDE_COUNT; side++)
            write_function_side(json, side_names[side], &rows[side]);
        write_change(json, &row->self);
        json_close_object(json);
    }
    json_close_array(json);
}

void write_diff_json(const struct comparison *comparison, const char *const *paths, FILE *out)
{
    struct json json = {.out = out, .break_depth = 2};

    json_open_object(&json, NULL);
    json_integer(&json, "version", JSON_DIFF_VERSION);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        json_open_object(&json, side_names[side]);
        json_string(&json, "path", paths[side]);
        json_string(&json, "event", comparison->profiles[side]->event);
        json_close_object(&json);
    }

    json_string(&json, "unit", comparison->profiles[BEFORE]->weight_is_time ? "ns" : "events");
    json_number(&json, "drift", comparison->drift);
    write_difference(&json, "total", &comparison->total);

    json_open_object(&json, "tiers");
    for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
        const struct difference *difference = &comparison->tiers[tier];

        if (difference->amounts[BEFORE].samples || difference->amounts[AFTER].samples)
            write_difference(&json, tier_name(tier), difference);
    }
    json_close_object(&json);

    write_functions(&json, comparison->functions);
    json_close_object(&json);
    fputc('\n', out);
}
