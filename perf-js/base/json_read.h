/* Reads JSON through json-c. A missing value, or one of another type, reads as NULL or empty. */
#pragma once

#include "base/error.h"
#include "base/reader.h"

#include <json-c/json_object.h>

/*
 * An array in the top object that is handed over an element at a time, and is empty in the result.
 * json-c takes about a kilobyte for each object that it holds.
 */
struct json_long_array {
    const char *key;
    void (*take_element)(void *context, json_object *element);
    void *context;
};

/* Skips a byte order mark. `array` may be NULL. Use json_object_put. */
json_object *json_parse(struct bytes text, int deepest_nesting, const struct json_long_array *array,
                        GError **error);

json_object *json_member(json_object *object, const char *key, json_type type);
double json_member_number(json_object *object, const char *key);

size_t json_length(json_object *array);
json_object *json_element(json_object *array, size_t index);

/* It lives as long as the value. */
struct bytes json_text(json_object *string);
