/* Reads JSON through json-c. A value that is missing or of the wrong type reads as NULL, or empty.
 */
#pragma once

#include "base/error.h"
#include "base/reader.h"

#include <json-c/json_object.h>

/* Skips a byte order mark. Use json_object_put. */
json_object *json_parse(struct bytes text, int deepest_nesting, GError **error);

json_object *json_member(json_object *object, const char *key, json_type type);
double json_member_number(json_object *object, const char *key);

size_t json_length(json_object *array);
json_object *json_element(json_object *array, size_t index);

/* It lives as long as the value. */
struct bytes json_text(json_object *string);
